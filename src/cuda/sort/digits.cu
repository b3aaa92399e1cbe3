// Sorts keys of 8 or 16 bits, a byte at a time from the lowest. One or two exact passes move them less often
// than sampling would. Each block counts a contiguous chunk, so a scan of the counts tells it where its
// items go, and no block waits for another.
#include <algorithm>

#include "cuda/sort/routes.cuh"
#include "cuda/sort/stable_move.cuh"
#include "cuda/sort/tuning.cuh"
#include "lanewise/group/counting.hpp"

namespace lanewise::detail::gpu {
namespace {

constexpr uint32_t digit_values = 256;

struct digit_arguments {
  key_codec<uint32_t> codec;
  bool canonical = false;
  uint32_t shift = 0;
  value_format values;
  item_source source;  // keys travel as they are
  item_columns out;
  bool wide_indices = false;

  uint32_t count = 0;
  uint32_t tile_items = 0;
  uint32_t chunk_items = 0;
  uint32_t chunks = 0;
  uint32_t* counts =
      nullptr;  // a row for each chunk: each digit's count, and then the sum over earlier chunks
  uint32_t* totals = nullptr;  // of each digit
};

struct digit_pass {
  static constexpr tile_shape shape = digit_shape;
  using block_type = group::cuda_block<shape.threads>;
  using rows = group::tile_rows<block_type, shape.items>;
  using layout = shared_layout<digit_pass, code_stage<uint32_t>>;

  group::bin_counters<block_type, digit_values> counters;
  group::scan_storage<block_type> scan;
  uint32_t next_positions[digit_values];
  uint32_t shifts[digit_values];  // from the tile's order to the output's

  // Loads and counts each tile of this block's chunk, and calls `visit(tile, keys, tickets)`.
  template <bool WithValues, class Visit>
  LANEWISE_DEVICE void count_tiles(block_type block, const digit_arguments& arguments,
                                   const value_stage& values, Visit visit) {
    const key_codec<uint32_t>& codec = arguments.codec;
    const uint32_t end = lesser((blockIdx.x + 1) * arguments.chunk_items, arguments.count);
#pragma unroll 1
    for (uint32_t start = blockIdx.x * arguments.chunk_items; start < end; start += arguments.tile_items) {
      const rows tile(block, static_cast<int>(lesser(end - start, arguments.tile_items)));
      uint32_t keys[shape.items];
      load_items<WithValues>(tile, codec, arguments.source, keys, values,
                             by_index(tile, [&](int index) { return start + index; }));
      if (WithValues && block.warp_index() == 0) prefetch_tile(arguments, start + arguments.tile_items, end);

      uint32_t tickets[shape.items];
      group::discard(tickets);
      const auto count_by = [&](auto code_of) {
        tile.each_row([&](int row) {
          tickets[row] =
              counters.ticket((code_of(keys[row]) >> arguments.shift) % digit_values, tile.holds(row));
          counters.count(block, tickets[row]);
        });
      };
      if (!codec.changes_bits()) {
        count_by([](uint32_t key) { return key; });
      } else if (arguments.canonical) {
        count_by([&](uint32_t key) { return codec.order.canonical(codec.encode(key)); });
      } else {
        count_by([&](uint32_t key) { return codec.encode(key); });
      }
      visit(tile, keys, tickets);
    }
  }

  static LANEWISE_DEVICE void prefetch_tile(const digit_arguments& arguments, uint32_t start, uint32_t end) {
    const uint32_t share = arguments.tile_items / group::cuda_warp::size;
    const uint32_t first = lesser(start + group::cuda_warp::lane() * share, end);
    prefetch_items(arguments.source.columns, first, lesser(first + share, end));
  }
};

__global__ void __launch_bounds__(digit_shape.threads, digit_shape.blocks)
    count_digits(const __grid_constant__ digit_arguments arguments) {
  const digit_pass::block_type block;
  digit_pass& pass = digit_pass::layout::storage();
  pass.counters.clear(block);
  block.sync();
  release_next_kernel();
  wait_for_previous_kernel();
  pass.count_tiles<false>(block, arguments, {}, [](auto&... /*unused*/) {});
  block.sync();
  if (threadIdx.x < digit_values)
    arguments.counts[blockIdx.x * digit_values + threadIdx.x] = pass.counters.counter(threadIdx.x);
}

// A block takes a memory sector's worth of digits, and each of its threads a stretch of one digit's chunks.
constexpr uint32_t scanned_digits = 8;
constexpr uint32_t stretches = 128;
constexpr int scan_threads = scanned_digits * stretches;

__global__ void __launch_bounds__(scan_threads)
    scan_digits(const __grid_constant__ digit_arguments arguments) {
  auto& sums = shared_memory<uint32_t[scanned_digits][stretches]>();
  const uint32_t digit = blockIdx.x * scanned_digits + threadIdx.x % scanned_digits;
  const uint32_t stretch = threadIdx.x / scanned_digits;
  const uint32_t length = divide_up(arguments.chunks, stretches);
  const uint32_t end = lesser((stretch + 1) * length, arguments.chunks);
  release_next_kernel();
  wait_for_previous_kernel();

  // Sums the stretch, and optionally leaves each count replaced by the sum before it.
  const auto walk = [&](uint32_t sum, bool writes) {
    constexpr uint32_t batch = 16;
    for (uint32_t first = stretch * length; first < end; first += batch) {
      uint32_t* column = arguments.counts + (first * digit_values + digit);
      uint32_t counts[batch];
#pragma unroll
      for (size_t i = 0; i < batch; ++i) counts[i] = first + i < end ? column[i * digit_values] : 0;
#pragma unroll
      for (size_t i = 0; i < batch; ++i) {
        if (writes && first + i < end) column[i * digit_values] = sum;
        sum += counts[i];
      }
    }
    return sum;
  };
  uint32_t& mine = sums[threadIdx.x % scanned_digits][stretch];
  mine = walk(0, false);
  __syncthreads();
  using group::cuda_warp;
  if (const uint32_t row = threadIdx.x / cuda_warp::size; row < scanned_digits) {
    uint32_t total = 0;
    for (uint32_t i = cuda_warp::lane(); i < stretches; i += cuda_warp::size) {
      const uint32_t inclusive = total + group::warp_inclusive_sum(cuda_warp{}, sums[row][i]);
      sums[row][i] = inclusive - sums[row][i];
      total = cuda_warp::shuffle(inclusive, cuda_warp::size - 1);
    }
    if (cuda_warp::lane() == 0) arguments.totals[blockIdx.x * scanned_digits + row] = total;
  }
  __syncthreads();
  walk(mine, true);
}

__global__ void __launch_bounds__(digit_shape.threads, digit_shape.blocks)
    scatter_digits(const __grid_constant__ digit_arguments arguments) {
  const digit_pass::block_type block;
  digit_pass& pass = digit_pass::layout::storage();
  std::byte* stage_memory = digit_pass::layout::stage_memory();
  const value_stage values{digit_pass::layout::value_memory(static_cast<int>(arguments.tile_items)),
                           arguments.values};
  const uint32_t digit = threadIdx.x;
  const bool has_digit = digit < digit_values;
  pass.counters.clear(block);
  release_next_kernel();
  wait_for_previous_kernel();

  if (block.warp_index() == 0)
    pass.prefetch_tile(arguments, blockIdx.x * arguments.chunk_items, arguments.count);
  const uint32_t in_earlier_chunks = has_digit ? arguments.counts[blockIdx.x * digit_values + digit] : 0;
  const uint32_t lower =
      group::block_prefix_sum(block, has_digit ? arguments.totals[digit] : 0, pass.scan).before;
  if (has_digit) pass.next_positions[digit] = lower + in_earlier_chunks;

  pass.count_tiles<true>(block, arguments, values, [&](const auto& tile, const auto& keys, auto& tags) {
    block.sync();
    pass.counters.scan(block, bucket_label);
    block.sync();
    if (has_digit) {
      const uint32_t start = pass.counters.counter(digit) % bucket_label;
      const uint32_t end =
          digit + 1 < digit_values ? pass.counters.counter(digit + 1) % bucket_label : tile.count();
      pass.shifts[digit] = pass.next_positions[digit] - start;
      pass.next_positions[digit] += end - start;
    }
    block.sync();
    pass.counters.claim(block, tile, true, tags);
    find_origins(block, tile, stage_memory, tags);
    pass.counters.clear(block);
    write_by_tags(block, tile, arguments.codec, keys, stage_memory, values, tags, arguments.out,
                  arguments.wide_indices,
                  [&](int row) { return pass.shifts[tags[row] / bucket_label] + tile.index(row); });
    block.sync();
  });
}

__global__ void __launch_bounds__(digit_shape.threads)
    copy_tiles(const __grid_constant__ digit_arguments arguments) {
  const uint32_t start = blockIdx.x * arguments.tile_items;
  copy_items(digit_pass::block_type{}, arguments.codec, arguments.values,
             arguments.source.columns.from(start), arguments.out.from(start),
             static_cast<int>(lesser(arguments.count - start, arguments.tile_items)),
             [](int i) { return static_cast<uint32_t>(i); });
}

}  // namespace

void sort_by_digits(sort_run& run) {
  const column_job& job = run.job;
  const auto count = static_cast<uint32_t>(job.count);
  const uint32_t share = std::max(divide_up(count, run.resident_blocks<digit_pass>()), shortest_tile);
  const uint32_t tile_items = std::min(round_up(share, capacity_step), run.capacity_of<digit_pass>());
  // Neighbouring chunks fill each other's partial cache lines if they run at once, so chunks are as short as
  // the scratch for their counts allows.
  const auto tile_bytes = static_cast<uint32_t>(tile_items * (size_of(job.key) + job.value_bytes));
  const uint32_t chunk_items =
      tile_items *
      (count < 1 << 26 ? 1 : divide_up<uint32_t>(25 * digit_values * sizeof(uint32_t), tile_bytes));
  const uint32_t chunks = divide_up(count, chunk_items);

  digit_arguments arguments{
      .codec = {job.key, job.order},
      .canonical = run.canonical(),
      .values = run.values,
      .source = {job.in, true, job.numbered},
      .out = {},
      .count = count,
      .tile_items = tile_items,
      .chunk_items = chunk_items,
      .chunks = chunks,
      .counts = run.scratch.take<uint32_t>(uint64_t{digit_values} * chunks),
      .totals = run.scratch.take<uint32_t>(digit_values),
  };
  bool early = false;
  const auto pass = [&](item_columns out) {
    arguments.out = out;
    run.launch<count_digits>("count", {arguments.chunks, digit_shape.threads, sizeof(digit_pass), early},
                             arguments);
    run.launch<scan_digits>(
        "scan", {digit_values / scanned_digits, scan_threads, scan_threads * sizeof(uint32_t), true},
        arguments);
    run.launch<scatter_digits>("scatter", run.shape_of<digit_pass>(arguments.chunks, arguments.tile_items),
                               arguments);
    early = true;
  };

  run.take_spare(count);
  const item_columns between = run.travelling(run.spare);
  if (size_of(job.key) == 2) {
    pass(between);
    arguments.shift = 8;
    arguments.source = {between, true, false};
  } else if (job.in.keys.data == job.out.keys.data ||
             (!job.numbered && job.value_bytes > 0 && job.in.values.data == job.out.values.data)) {
    arguments.out = between;
    arguments.values.bytes = job.numbered ? 0 : job.value_bytes;
    run.launch<copy_tiles>("copy", {divide_up(count, arguments.tile_items), digit_shape.threads}, arguments);
    arguments.values = run.values;
    arguments.source.columns = {between.keys, job.numbered ? column{} : between.values};
  }
  arguments.wide_indices = job.numbered && job.value_bytes == sizeof(uint64_t);
  pass(job.out);
}

}  // namespace lanewise::detail::gpu

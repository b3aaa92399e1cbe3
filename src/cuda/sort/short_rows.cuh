// Sorts short equal rows by networks: a block is one warp, which holds some whole rows in its registers.
#pragma once

#include "cuda/sort/chip_sort.cuh"
#include "cuda/sort/cuts.cuh"
#include "cuda/sort/stable_move.cuh"
#include "lanewise/group/warp_sort.hpp"

namespace lanewise::detail::gpu {

template <class Code>
struct row_arguments {
  chip_job<Code> job;
  cut_list cuts;
  uint32_t padded_bits = 0;  // a row takes this power of two of registers
  uint32_t block_items = 0;
};

template <class Code, bool Stable, tile_shape Shape>
struct row_sorter {
  static_assert(Shape.threads == group::cuda_warp::size);
  using block_type = group::cuda_block<Shape.threads>;
  using rows = group::tile_rows<block_type, Shape.items>;
  using order = sort_stage<Code, Stable>;
  static constexpr tile_shape shape = Shape;
  static constexpr int item_bytes = sizeof(Code) + (Stable ? sizeof(uint16_t) : 0);
  using layout = shared_layout<row_sorter, row_sorter>;

  // A spare entry after every 128 bytes keeps both rows and a thread's own items clear of bank conflicts.
  static LANEWISE_DEVICE uint32_t skewed(uint32_t index) {
    return index + index / (128 / static_cast<uint32_t>(sizeof(Code)));
  }

  static LANEWISE_DEVICE void sort(block_type block, const row_arguments<Code>& arguments, uint32_t start,
                                   uint32_t count) {
    const chip_job<Code>& job = arguments.job;
    auto* staged = reinterpret_cast<Code*>(layout::stage_memory());
    auto* origins = reinterpret_cast<uint16_t*>(staged + rows::capacity + stage_back);
    const value_stage values{layout::value_memory(rows::capacity), job.values};

    const rows tile(block, static_cast<int>(count));
    Code codes[Shape.items];
    load_items<Stable>(tile, job.codec, job.source, codes, values,
                       by_index(tile, [&](int index) { return start + index; }));
    tile.each_batch([&](int first) {
      Code* to = staged + skewed(tile.index(first));
#pragma unroll
      for (int i = 0; i < rows::batch; ++i) to[skewed(i * rows::width)] = codes[first + i];
    });
    block.sync();

    // Rows are padded to a power of two with items that sort last. Whole rows need no arithmetic for that.
    const auto length = static_cast<uint32_t>(arguments.cuts.row_length);
    const uint32_t padded = 1U << arguments.padded_bits;
    const uint32_t first_slot = block.thread() * Shape.items;
    const auto each_slot = [&](auto visit) {
      if (length == padded && count == rows::capacity) {
#pragma unroll
        for (int i = 0; i < Shape.items; ++i) visit(i, first_slot + i, skewed(first_slot) + skewed(i), true);
        return;
      }
      const uint32_t first = fresh(first_slot);
#pragma unroll
      for (int i = 0; i < Shape.items; ++i) {
        const uint32_t index = first + i - ((first + i) >> arguments.padded_bits) * (padded - length);
        visit(i, index, skewed(index), (((first + i) & (padded - 1)) < length) & (index < count));
      }
    };

    decltype(order::item_of(0, 0)) items[Shape.items];
    each_slot([&](int i, uint32_t index, uint32_t at, bool present) {
      const Code code = Stable && job.canonical ? job.codec.order.canonical(staged[at]) : staged[at];
      items[i] = order::item_of(present ? code : ~Code{0}, present ? index : 0xffff);
    });
    group::warp_sort_runs(group::cuda_warp{}, items, static_cast<int>(padded));
    block.sync();
    each_slot([&](int i, uint32_t /*index*/, uint32_t at, bool present) {
      if (!present) return;
      if constexpr (Stable) {
        origins[at] = static_cast<uint16_t>(order::origin_of(items[i]));
      } else {
        staged[at] = items[i];
      }
    });
    finish_copies();
    block.sync();

    const item_columns out = job.out.from(start);
    const auto origin = [&](int i) -> uint32_t { return Stable ? origins[skewed(i)] : i; };
    if (job.keys_wanted)
      job.write_keys(block, tile.count(), out.keys, [&](int i) { return staged[skewed(origin(i))]; });
    if constexpr (Stable) values.write(block, tile.count(), out.values, job.indices, origin);
  }
};

template <class Sorter, class Code>
__global__ void __launch_bounds__(Sorter::shape.threads, Sorter::shape.blocks)
    sort_short_rows(const __grid_constant__ row_arguments<Code> arguments) {
  const uint32_t items = arguments.cuts.in_slab(arguments.cuts.live());
  const uint32_t start = blockIdx.x * arguments.block_items;
  if (start < items) Sorter::sort({}, arguments, start, lesser(items - start, arguments.block_items));
}

}  // namespace lanewise::detail::gpu

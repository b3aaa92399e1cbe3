// Prepares a level: a block for each parent draws a sample and chooses how its keys map to buckets.
#pragma once

#include "cuda/sort/block_sort.cuh"
#include "cuda/sort/gather.cuh"

namespace lanewise::detail::gpu {

template <class Code>
struct sample_arguments {
  key_codec<Code> codec;
  bool canonical = false;  // whether keys are compared as a stable sort does
  item_source source;
  level<Code> own;
  uint32_t bucket_items = 0;  // the mean that is aimed at
  uint32_t samples_per_bucket = 0;
  uint32_t seed = 0;  // differs from call to call, so that no input can hide from the sample
  int capacity = 0;   // in samples

  uint32_t count = 0;  // on the first level, whose one parent is the input
  sort_progress* progress = nullptr;

  level<Code> above;  // on the second, whose parents are the first's buckets
  piece* pieces = nullptr;
};

/// One random position in each stretch of `stride` items.
struct strata {
  uint32_t stride;
  uint32_t count;
  uint32_t seed;

  [[nodiscard]] LANEWISE_DEVICE uint32_t position(uint32_t stratum) const {
    uint32_t hash = (stratum ^ seed) * 0x9e3779b1U + seed;
    hash = (hash ^ hash >> 15) * 0x85ebca6bU;
    hash = (hash ^ hash >> 13) * 0xc2b2ae35U;
    return stratum * stride + __umulhi(hash, stride);
  }
};

template <class Code, block_shape Shape>
struct sampler {
  using sorter_type = block_sorter<Code, false, Shape>;
  using block_type = typename sorter_type::block_type;
  using rows = typename sorter_type::rows;
  using layout = shared_layout<sampler, code_stage<Code>>;
  static constexpr block_shape shape = Shape;
  static_assert(Shape.threads == most_buckets && sorter_type::bins == guide_cells,
                "a thread for each splitter, and a counter for each cell");

  sorter_type sorter;
  group::scan_storage<block_type> scan;

  /// Walks down one bucket of the level above, cutting it into pieces, which are this level's tiles, and
  /// noting in `sampled` where each sample lies. Ends with a barrier.
  LANEWISE_DEVICE void walk(block_type block, const sample_arguments<Code>& arguments,
                            const parent_range& parent, const strata& sample, uint32_t* sampled) {
    constexpr int batch = 4;
    const bucket_table& table = arguments.above.table;
    const uint32_t tile_items = arguments.own.table.tile_items;
    const uint32_t tiles = divide_up(arguments.count, table.tile_items);
    uint32_t found = 0;
    for (uint32_t first = batch * block.thread(); found < parent.count; first += batch * block.size) {
      bucket_table::run runs[batch] = {};
      uint32_t mine = 0;
#pragma unroll
      for (int i = 0; i < batch; ++i) {
        if (first + i < tiles) runs[i] = table.run_in(first + i, blockIdx.x, 1);
        mine += runs[i].length;
      }
      const group::prefix_sum sum = group::block_prefix_sum(block, mine, scan);

      uint32_t begin = found + sum.before;
      uint32_t stratum = begin / sample.stride;
      if (sample.position(stratum) < begin) ++stratum;
      uint32_t next_sample = sample.position(stratum);
      uint32_t next_piece = divide_up(begin, tile_items);
#pragma unroll
      for (int i = 0; i < batch; ++i) {
        const uint32_t end = begin + runs[i].length;
        const uint32_t source = (first + i) * table.tile_items;
        for (; next_sample < end && stratum < sample.count; next_sample = sample.position(++stratum)) {
          sampled[stratum] = source + runs[i].start + (next_sample - begin);
        }
        for (; next_piece * tile_items < end; ++next_piece) {
          const uint32_t offset = next_piece * tile_items;
          piece& part = arguments.pieces[parent.first_tile + next_piece];
          part.count = lesser(parent.count - offset, tile_items);
          part.skip = offset - begin;
          part.first_tile = first + i;
          part.source = source;
          part.target = parent.source + offset;
          part.first_bucket = part.parent = static_cast<uint16_t>(blockIdx.x);
          part.buckets = 1;
          // A piece ends no later than where the next begins.
          if (next_piece > 0) (&part)[-1].last_tile = first + i;
        }
        if (begin < end && end == parent.count)
          arguments.pieces[parent.first_tile + next_piece - 1].last_tile = first + i;
        begin = end;
      }
      found += sum.total;
      block.sync();
    }
  }

  /// Whether no bucket of the map gets many more samples than chance explains.
  LANEWISE_DEVICE bool is_even(block_type block, const rows& tile, const Code (&codes)[Shape.items],
                               const map_header<Code>& map, uint32_t buckets) {
    tile.each_row([&](int row) {
      sorter.counters.count(block, sorter.counters.ticket(map.line(codes[row]), tile.holds(row)));
    });
    block.sync();
    const uint32_t samples = sorter.counters.counter(block.thread());
    sorter.counters.counter(block.thread()) = 0;
    return !block.any(samples * buckets > tile.count() * 3 / 2 + 8 * buckets);
  }

  /// Takes splitters at the quantiles of the sorted sample. A code
  /// that fills a whole quantile gets a splitter on either side, and so a bucket of its own.
  LANEWISE_DEVICE void choose_splitters(block_type block, const code_stage<Code>& sorted, uint32_t samples,
                                        uint32_t buckets, bucket_map<Code>& map, map_header<Code>& header) {
    const auto splitter_at = [&](uint32_t cut) {
      const auto quantile = [&](uint32_t number) {
        return sorted.load(number * (samples - 1) / (buckets - 2));
      };
      const Code code = quantile(cut);
      const bool opens =
          cut + 2 < buckets && quantile(cut + 1) == code && (cut == 0 || quantile(cut - 1) != code);
      return opens && code != 0 ? code - 1 : code;
    };
    const uint32_t cut = block.thread();
    Code splitter = 0;
    bool distinct = false;
    if (cut + 1 < buckets) {
      splitter = splitter_at(cut);
      distinct = cut == 0 || splitter_at(cut - 1) != splitter;
    }
    sorter.counters.clear(block);
    const group::prefix_sum rank = group::block_prefix_sum(block, distinct ? 1 : 0, scan);
    sorter.counters.count(block, sorter.counters.ticket(header.cell(splitter), distinct));
    if (distinct) map.tables.splitters[rank.before] = splitter;
    if (cut >= rank.total) map.tables.splitters[cut] = ~Code{0};
    block.sync();

    // Splitters in earlier cells are below a cell's codes, so the search covers the fullest cell's only.
    const uint32_t fullest = sorter.counters.scan(block);
    header.steps = 0;
    while (block.any(fullest >> header.steps != 0)) ++header.steps;
    for (uint32_t cell = block.thread(); cell < guide_cells; cell += block.size) {
      map.tables.guide[cell] =
          static_cast<uint16_t>(lesser(sorter.counters.counter(cell), most_buckets - (1U << header.steps)));
    }
  }
};

/// This block's parent. On the second level, also empties the slots between its tiles and the next one's.
template <class Block, class Code>
LANEWISE_DEVICE parent_range open_parent(Block block, const sample_arguments<Code>& arguments) {
  parent_range parent{};
  if (arguments.pieces == nullptr) {
    if (block.thread() == 0) *arguments.progress = {};
    parent.count = arguments.count;
    return parent;
  }
  const uint32_t bucket = blockIdx.x;
  const uint32_t tile_items = arguments.own.table.tile_items;
  const uint32_t end = arguments.above.table.parent_starts[bucket + 1];
  parent.start = arguments.above.table.parent_starts[bucket];
  parent.count = end - parent.start;
  parent.first_tile = parent.start / tile_items + bucket;
  parent.source = parent.start / tile_alignment * tile_alignment + bucket * tile_alignment;
  parent.constant = arguments.above.maps[0].is_constant(bucket) ? 1 : 0;
  if (block.thread() == 0) {
    for (uint32_t slot = parent.first_tile + divide_up(parent.count, tile_items);
         slot <= end / tile_items + bucket; ++slot) {
      arguments.pieces[slot].count = 0;
    }
  }
  return parent;
}

template <class Sampler, class Code>
__global__ void __launch_bounds__(Sampler::shape.threads, Sampler::shape.blocks)
    choose_buckets(const __grid_constant__ sample_arguments<Code> arguments) {
  const typename Sampler::block_type block;
  Sampler& sampler = Sampler::layout::storage();
  const bucket_table& table = arguments.own.table;
  const bool first_level = arguments.pieces == nullptr;
  wait_for_previous_kernel();
  release_next_kernel();

  parent_range parent = open_parent(block, arguments);
  parent.buckets =
      parent.constant != 0 ? 1 : lesser(divide_up(parent.count, arguments.bucket_items), table.row - 1);
  const uint32_t wanted = lesser<uint32_t>(parent.buckets * arguments.samples_per_bucket, arguments.capacity);
  strata sample{.stride = parent.count + 1, .count = 0, .seed = arguments.seed + blockIdx.x * 0x632be5abU};
  if (parent.buckets >= fewest_buckets) {
    sample.stride = divide_up(parent.count, wanted);
    sample.count = parent.count / sample.stride;
  } else {
    parent.buckets = 1;
  }
  auto* sampled = reinterpret_cast<uint32_t*>(Sampler::layout::stage_memory());
  if (!first_level) sampler.walk(block, arguments, parent, sample, sampled);
  for (uint32_t i = block.thread(); i <= parent.buckets; i += block.size)
    table.parent_starts[blockIdx.x * table.row + i] = 0;

  bucket_map<Code>& map = arguments.own.maps[blockIdx.x];
  map_header<Code> header{};  // sends every key to bucket 0
  if (sample.count > 0) {
    const typename Sampler::rows tile(block, static_cast<int>(sample.count));
    Code codes[Sampler::shape.items];
    load_items<false>(tile, arguments.codec, arguments.source, codes, {}, by_index(tile, [&](int stratum) {
                        return first_level ? sample.position(stratum) : sampled[stratum];
                      }));
    if (arguments.canonical)
      tile.each_row([&](int row) { codes[row] = arguments.codec.order.canonical(codes[row]); });

    const group::extremes<Code> range = sampler.sorter.measure(block, tile, codes);
    header.high = range.high;
    header.line = linear_bins<Code>::over(range.low, range.high, parent.buckets);
    if (!sampler.is_even(block, tile, codes, header, parent.buckets)) {
      const code_stage<Code> stage(Sampler::layout::stage_memory(), arguments.capacity);
      sampler.sorter.sort(block, tile, codes, range, stage);
      header.searched = 1;
      header.line = linear_bins<Code>::over(range.low, range.high, guide_cells);
      sampler.choose_splitters(block, stage, sample.count, parent.buckets, map, header);
    }
  }
  if (block.thread() == 0) {
    map.header = header;
    arguments.own.parents[blockIdx.x] = parent;
  }
}

}  // namespace lanewise::detail::gpu

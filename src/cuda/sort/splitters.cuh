// Turns a block's sample of a parent into the map from its keys to its buckets.
#pragma once

#include "cuda/sort/block_sort.cuh"
#include "cuda/sort/level.cuh"

namespace lanewise::detail::gpu {

/// Needs a thread for each of the parent's slots, and a bin for each of its cells.
template <class Code, block_shape Shape>
class map_chooser {
 public:
  using sorter_type = block_sorter<Code, code_stage<Code>, Shape>;
  using block_type = typename sorter_type::block_type;
  using rows = typename sorter_type::rows;

  LANEWISE_DEVICE bucket_map<Code> choose(block_type block, const rows& tile,
                                          const Code (&codes)[Shape.items], const code_stage<Code>& stage,
                                          const parent_range& parent, const level_memory<Code>& memory) {
    const group::extremes<Code> range = sorter_.measure(block, tile, codes);
    bucket_map<Code> map{linear_bins<Code>::over(range.low, range.high, parent.buckets), range.high, 0, 0};
    if (is_even(block, tile, codes, map, parent.buckets)) return map;

    sorter_.sort(block, tile, codes, range, stage);
    map.searched = 1;
    map.line = linear_bins<Code>::over(range.low, range.high, parent.cells);
    place_splitters(block, stage, tile.count(), parent, map, memory.splitters(parent));
    map.steps = write_guide(block, parent, memory.guide(parent));
    return map;
  }

 private:
  // Whether no bucket gets many more samples than chance explains. Leaves the counters clear.
  LANEWISE_DEVICE bool is_even(block_type block, const rows& tile, const Code (&codes)[Shape.items],
                               const bucket_map<Code>& map, uint32_t buckets) {
    auto& counters = sorter_.counters;
    tile.each_row(
        [&](int row) { counters.count(block, counters.ticket(map.line(codes[row]), tile.holds(row))); });
    block.sync();
    const uint32_t samples = counters.counter(block.thread());
    counters.counter(block.thread()) = 0;
    return !block.any(samples * buckets > tile.count() * 3 / 2 + 8 * buckets);
  }

  // Takes splitters at the quantiles of the sorted sample, and counts them by cell. A code that fills a whole
  // quantile gets a splitter on either side, and so a bucket of its own.
  LANEWISE_DEVICE void place_splitters(block_type block, const code_stage<Code>& sorted, uint32_t samples,
                                       const parent_range& parent, const bucket_map<Code>& map,
                                       Code* splitters) {
    const uint32_t buckets = parent.buckets;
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
    sorter_.counters.clear(block);
    const group::prefix_sum rank = group::block_prefix_sum(block, distinct ? 1 : 0, scan_);
    sorter_.counters.count(block, sorter_.counters.ticket(map.cell(splitter), distinct));
    if (distinct) splitters[rank.before] = splitter;
    if (cut >= rank.total && cut < parent.slots) splitters[cut] = ~Code{0};
    block.sync();
  }

  // Splitters in earlier cells are below a cell's codes, so a search need only cover the fullest cell's.
  // Returns how many steps that takes.
  LANEWISE_DEVICE uint32_t write_guide(block_type block, const parent_range& parent, uint16_t* guide) {
    const uint32_t mine = sorter_.counters.scan(block);
    const uint32_t steps =
        32 -
        leading_zeros(group::block_extremes(block, group::extremes<uint32_t>{mine, mine}, fullest_).high);
    for (uint32_t cell = block.thread(); cell < parent.cells; cell += block.size) {
      guide[cell] =
          static_cast<uint16_t>(lesser(sorter_.counters.counter(cell), parent.slots - (1U << steps)));
    }
    return steps;
  }

  sorter_type sorter_;
  group::scan_storage<block_type> scan_;
  group::extremes_storage<block_type, uint32_t> fullest_;
};

}  // namespace lanewise::detail::gpu

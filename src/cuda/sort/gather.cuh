// Finds where each item of a piece lies.
#pragma once

#include "cuda/sort/level.cuh"
#include "cuda/sort/run_map.cuh"
#include "cuda/sort/transfer.cuh"
#include "lanewise/group/scan.hpp"

namespace lanewise::detail::gpu {

/// A run's word says how far it lies from its place in the piece.
template <class Block, int Items>
struct piece_locator {
  using rows = group::tile_rows<Block, Items>;

  run_map<Block, Items> runs;
  group::scan_storage<Block> scan;

  /// `shifts` is shared memory for an entry an item. Ends with a barrier.
  template <class Code>
  LANEWISE_DEVICE void build(Block block, const piece& part, const level_memory<Code>& memory,
                             item_columns source, uint32_t* shifts) {
    runs.clear(block);
    const int count = part.count;
    int found = -static_cast<int>(part.skip);
    for (uint32_t tile = block.thread(); found < count; tile += Block::size) {
      const uint32_t entry = part.first_entry + tile * part.tile_stride;
      uint32_t start = 0;
      uint32_t length = 0;
      if (entry <= part.last_entry) {
        start = memory.entries[entry];
        length = memory.entries[entry + part.run_entries] - start;
      }
      const group::prefix_sum sum = group::block_prefix_sum(block, length, scan);

      const int place = found + static_cast<int>(sum.before);
      const int begin = greater(place, 0);
      const int end = lesser(place + static_cast<int>(length), count);
      if (begin < end) {
        const uint32_t shift = part.source + tile * memory.rules.tile_items + start - place;
        // All of the piece is requested at once; the loads could keep only an L1 cache's worth in flight.
        prefetch_items(source, shift + begin, shift + end);
        runs.mark(shifts, begin, end, shift);
      }
      found += static_cast<int>(sum.total);
      block.sync();
    }
  }

  /// The positions of the batch of rows from `first`. A lane with no item gets the piece's first.
  LANEWISE_DEVICE void locate(const rows& tile, const uint32_t* shifts, int first,
                              typename rows::batch_words& positions) const {
    const uint32_t first_item = shifts[0];
    runs.look_up(tile, shifts, first, [&](int i, uint32_t shift) {
      positions[i] = tile.holds(first + i) ? shift + tile.index(first + i) : first_item;
    });
  }
};

}  // namespace lanewise::detail::gpu

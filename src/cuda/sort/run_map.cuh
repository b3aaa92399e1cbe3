// Tells each item of a tile which run it belongs to, in constant time however long or short the runs are.
#pragma once

#include "cuda/hardware.cuh"
#include "lanewise/group/rows.hpp"

namespace lanewise::detail::gpu {

/// A bit marks the first item of each run, and that item's entry in `words` holds the run's word. A run also
/// leaves its word at the start of every row that it reaches into. `words` is shared memory for an entry an
/// item, and the caller puts a barrier between clearing, marking and looking up.
template <class Block, int Items>
class run_map {
  using rows = group::tile_rows<Block, Items>;

 public:
  LANEWISE_DEVICE void clear(Block block) {
#pragma unroll
    for (int first = 0; first < head_words; first += Block::size) {
      if (first + block.thread() < head_words) heads_[first + block.thread()] = 0;
    }
  }

  /// The run must not be empty.
  LANEWISE_DEVICE void mark(uint32_t* words, uint32_t begin, uint32_t end, uint32_t word) {
    atomicOr(&heads_[begin / rows::width], 1U << begin % rows::width);
    for (uint32_t at = begin; at < end; at = (at | (rows::width - 1)) + 1) words[at] = word;
  }

  /// Calls `use(i, word)` for each row of the batch from `first`. A lane with no item gets any word.
  template <class Use>
  LANEWISE_DEVICE void look_up(const rows& tile, const uint32_t* words, int first, Use use) const {
    const typename Block::warp warp;
    const uint32_t up_to_me = warp.lanes_below() * 2 + 1;
    const uint32_t first_row = static_cast<uint32_t>(tile.index(first)) / rows::width;
    uint4 four{};
#pragma unroll
    for (int i = 0; i < rows::batch; ++i) {
      if (i % 4 == 0) four = reinterpret_cast<const uint4*>(heads_ + first_row)[i / 4];
      const uint32_t marks = i % 4 == 0 ? four.x : i % 4 == 1 ? four.y : i % 4 == 2 ? four.z : four.w;
      const uint32_t* head = words + first_row * rows::width + warp.highest((marks & up_to_me) | 1);
      use(i, head[i * rows::width]);
    }
  }

 private:
  static constexpr int head_words = rows::capacity / rows::width;

  alignas(16) uint32_t heads_[head_words];
};

}  // namespace lanewise::detail::gpu

// A tile of any length up to a block's registers, in warp-striped arrangement.
#pragma once

#include "lanewise/group/cuda.hpp"

namespace lanewise::group {

/// Each warp holds a contiguous part of the tile as rows of one item a lane. A short tile has fewer rows,
/// not fewer warps, so its work stays spread over the block.
template <class Block, int Items>
class tile_rows {
 public:
  static constexpr int width = Block::warp::size;
  static constexpr int capacity = Block::size * Items;
  /// Rows are skipped this many at a time, which leaves straight code whose loads overlap.
  static constexpr int batch = Items % 4 == 0 ? 4 : Items % 5 == 0 ? 5 : Items % 3 == 0 ? 3 : Items;
  /// `index` stays below the count rounded up to whole blocks, plus this.
  static constexpr int overshoot = batch * width;

  LANEWISE_DEVICE tile_rows(Block block, int count)
      : count_(count),
        rows_(static_cast<int>(static_cast<unsigned>(count + Block::size - 1) / Block::size)),
        first_(block.warp_index() * rows_ * width + Block::warp::lane()) {
    const int remaining = (count - first_ + width - 1) >> 5;
    mine_ = remaining < rows_ ? remaining : rows_;
    static_assert(width == 1 << 5);
  }

  [[nodiscard]] LANEWISE_DEVICE int count() const { return count_; }
  [[nodiscard]] LANEWISE_DEVICE int index(int row) const { return first_ + row * width; }
  /// Always an item of the tile, so that loads need no guard.
  [[nodiscard]] LANEWISE_DEVICE int index_or_last(int row) const { return index(row) < count_ ? index(row) : count_ - 1; }
  [[nodiscard]] LANEWISE_DEVICE bool holds(int row) const { return row < mine_; }

  /// Visits the rows in use and a few more, the same ones in every thread.
  template <class Visit>
  LANEWISE_DEVICE void each_row(Visit visit) const {
#pragma unroll
    for (int start = 0; start < Items; start += batch) {
      if (start > 0 && start >= rows_) return;
#pragma unroll
      for (int row = start; row < start + batch; ++row) visit(row);
    }
  }

  /// Visits the rows in which this thread holds an item.
  template <class Visit>
  LANEWISE_DEVICE void each_item(Visit visit) const {
    each_row([&](int row) {
      if (holds(row)) visit(row);
    });
  }

 private:
  int count_;
  int rows_;
  int first_;
  int mine_;
};

}  // namespace lanewise::group

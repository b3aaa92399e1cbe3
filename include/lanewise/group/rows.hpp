// A tile of any length up to a block's registers, in warp-striped arrangement.
#pragma once

#include <cstdint>

#include "lanewise/group/cuda.hpp"

namespace lanewise::group {

/// Each warp holds a contiguous part of the tile as rows of one item a lane. Rows are taken a batch at a
/// time, which leaves straight code whose loads overlap; a short tile has fewer batches in each warp. A
/// warp's last batch always takes the last rows, so only those can lack an item and need a guard.
template <class Block, int Items>
class tile_rows {
  static_assert(Items % 4 == 0, "a thread holds a multiple of 4 items");

 public:
  static constexpr int width = Block::warp::size;
  static constexpr int capacity = Block::size * Items;
  static constexpr int batch = Items % 8 == 0 ? 8 : 4;
  using batch_words = std::uint32_t[batch];
  /// `index` stays below the count rounded up to this.
  static constexpr int granule = batch * width;
  static constexpr int last_batch = Items - batch;

  LANEWISE_DEVICE tile_rows(Block block, int count) : count_(count) {
    const int span = static_cast<int>(static_cast<unsigned>(count + granule * Block::warps - 1) /
                                      (granule * Block::warps)) *
                     granule;
    const int start = block.uniform_warp_index() * span;
    whole_ = ((count - start < span ? count - start : span) - 1) & -granule;
    first_ = start + Block::warp::lane();
  }

  [[nodiscard]] LANEWISE_DEVICE int count() const { return count_; }
  [[nodiscard]] LANEWISE_DEVICE int index(int row) const {
    return row < last_batch ? first_ + row * width : first_ + whole_ + (row - last_batch) * width;
  }
  [[nodiscard]] LANEWISE_DEVICE bool holds(int row) const { return row < last_batch || index(row) < count_; }
  /// Always an item of the tile, so that loads need no guard.
  [[nodiscard]] LANEWISE_DEVICE int index_or_last(int row) const {
    return holds(row) ? index(row) : count_ - 1;
  }

  /// Visits the first row of each batch in which this warp holds an item, in the order of their indices.
  template <class Visit>
  LANEWISE_DEVICE void each_batch(Visit visit) const {
#pragma unroll
    for (int first = 0; first < last_batch; first += batch) {
      if (first * width >= whole_) break;
      visit(first);
    }
    if (whole_ >= 0) visit(last_batch);
  }

  /// Visits every row of those batches.
  template <class Visit>
  LANEWISE_DEVICE void each_row(Visit visit) const {
    each_batch([&](int first) {
#pragma unroll
      for (int row = first; row < first + batch; ++row) visit(row);
    });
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
  int whole_;  // this warp's items before its last batch; negative if it has none at all
  int first_;  // this thread's first item
};

/// A 16-bit number for each row, two to a register. They are set in the order of the rows.
template <int Items>
class half_words {
 public:
  LANEWISE_DEVICE half_words() { discard(words_); }

  [[nodiscard]] LANEWISE_DEVICE std::uint32_t operator[](int row) const {
    return row % 2 == 0 ? words_[row / 2] & 0xffff : words_[row / 2] >> 16;
  }

  LANEWISE_DEVICE void set(int row, std::uint32_t number) {
    words_[row / 2] = row % 2 == 0 ? number : opaque(words_[row / 2] + (number << 16));
  }

 private:
  std::uint32_t words_[Items / 2];
};

}  // namespace lanewise::group

// Sorts items in shared memory at a cost that falls as they start closer to their places. Each thread works
// on windows of `Window` consecutive items, in its registers. None of this is stable.
//
// `items` has `load(i)` and `store(i, item)`. A window's length of least items lies before index 0, and of
// greatest items from `count`; twice that may be read. Every function ends with a barrier.
#pragma once

#include <utility>

#include "lanewise/group/network.hpp"

namespace lanewise::group {
namespace detail {

template <int Window, class Sequence, class Network>
LANEWISE_DEVICE void rearrange(Sequence items, int start, Network network) {
  static_assert(Window % 2 == 1, "an odd window keeps the lanes of a warp on different banks");
  decltype(items.load(0)) window[Window];
#pragma unroll
  for (int i = 0; i < Window; ++i) window[i] = items.load(start + i);
  network(window);
#pragma unroll
  for (int i = 0; i < Window; ++i) items.store(start + i, window[i]);
}

}  // namespace detail

template <class Block, class Sequence>
LANEWISE_DEVICE bool is_sorted(Block block, Sequence items, int count) {
  bool falls = false;
#pragma unroll 4
  for (int i = block.thread(); i < count; i += Block::size) falls |= items.load(i) < items.load(i - 1);
  return !block.any(falls);
}

/// The first step of `slide_windows` and of `merge_windows`.
template <int Window, class Block, class Sequence>
LANEWISE_DEVICE void sort_windows(Block block, Sequence items, int count) {
#pragma unroll 1
  for (int start = block.thread() * Window; start < count; start += Block::size * Window) {
    detail::rearrange<Window>(items, start, [](auto& window) { thread_sort(window); });
  }
  block.sync();
}

/// Round after round the windows slide by half, and those that straddle a step down merge their halves. An
/// item travels half a window in a round, so this suits items that are all within a few windows of sorted.
template <int Window, class Block, class Sequence>
LANEWISE_DEVICE void slide_windows(Block block, Sequence items, int count) {
  constexpr int slide = Window / 2;
  constexpr int left = Window - slide;
  int first_seam = Window;  // where two sorted windows first meet
#pragma unroll 1
  for (;;) {
    bool merged = false;
#pragma unroll 1
    for (int seam = first_seam + block.thread() * Window; seam < count; seam += Block::size * Window) {
      if (!(items.load(seam) < items.load(seam - 1))) continue;
      detail::rearrange<Window>(items, seam - left, [](auto& window) { thread_merge<left>(window); });
      merged = true;
    }
    if (!block.any(merged)) return;
    first_seam += first_seam > left ? -left : slide;
  }
}

/// Walks through the merge of two neighbouring sorted runs, from any position. Ties go to the left run.
template <class Sequence>
class merge_cursor {
 public:
  using item = decltype(std::declval<Sequence>().load(0));

  LANEWISE_DEVICE merge_cursor(Sequence items, int begin, int middle, int end, int position)
      : items_(items), middle_(middle), end_(end) {
    // The left run's next item and the right run's always add up to this.
    const int sum = position + middle;
    left_ = sum - end > begin ? sum - end : begin;
    for (int high = position < middle ? position : middle; left_ < high;) {
      const int guess = (left_ + high) >> 1;
      const bool taken = !(items.load(sum - 1 - guess) < items.load(guess));
      left_ = taken ? guess + 1 : left_;
      high = taken ? high : guess;
    }
    right_ = sum - left_;
    left_item_ = items.load(left_);
    right_item_ = items.load(right_);
  }

  struct step {
    item value;
    int index;
  };

  LANEWISE_DEVICE step next() {
    const bool from_right = (left_ >= middle_) | ((right_ < end_) & (right_item_ < left_item_));
    const step taken{from_right ? right_item_ : left_item_, from_right ? right_ : left_};
    const item following = items_.load(taken.index + 1);
    left_ += from_right ? 0 : 1;
    right_ += from_right ? 1 : 0;
    left_item_ = from_right ? left_item_ : following;
    right_item_ = from_right ? following : right_item_;
    return taken;
  }

 private:
  Sequence items_;
  int middle_;
  int end_;
  int left_;
  int right_;
  item left_item_;
  item right_item_;
};

/// A merge sort, for any input of up to `Items` a thread. Items that a merge would not move are left alone.
template <int Window, int Items, class Block, class Sequence>
LANEWISE_DEVICE void merge_windows(Block block, Sequence items, int count) {
  static_assert(Items <= 2 * Window, "a thread merges at most two windows");
  constexpr int windows = Items <= Window ? 1 : 2;
  constexpr int stretch = windows * Window;
  const int first = block.thread() * stretch;
  const int last = (first + stretch < count ? first + stretch : count) - 1;

#pragma unroll 1
  for (int run = 1; run * Window < count; run *= 2) {
    const int begin = (block.thread() * windows & -2 * run) * Window;
    const int middle = begin + run * Window;
    const int end = middle + run * Window < count ? middle + run * Window : count;
    // Nothing crosses this stretch unless the later of it and the seam holds less than the earlier.
    const bool moves =
        first < count && middle < count &&
        items.load(first > middle ? first : middle) < items.load(last < middle ? last : middle - 1);
    decltype(items.load(0)) merged[stretch] = {};
    if (moves) {
      merge_cursor cursor(items, begin, middle, end, first);
#pragma unroll
      for (auto& item : merged) item = cursor.next().value;
    }
    if (!block.any(moves)) continue;
    if (moves) {
#pragma unroll
      for (int i = 0; i < stretch; ++i) {
        if (first + i <= last) items.store(first + i, merged[i]);
      }
    }
    block.sync();
  }
}

}  // namespace lanewise::group

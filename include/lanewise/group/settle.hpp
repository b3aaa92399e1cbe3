// Finishes sorting items in shared memory that are already close to their places.
#pragma once

#include "lanewise/group/network.hpp"

namespace lanewise::group {

inline constexpr int until_sorted = 1 << 30;

/// Threads sort windows of `Window` items in registers. Then, round after round, the windows slide by half
/// and those that straddle a step down merge their halves: an item travels half a window in each round.
/// Returns whether the items are sorted, after at most `rounds` rounds, and ends with a barrier.
///
/// `items` has `load(i)` and `store(i, item)`, with a window's length of least items before index 0 and of
/// greatest items from `count`.
template <int Window, class Block, class Sequence>
LANEWISE_DEVICE bool settle(Block block, Sequence items, int count, int rounds) {
  static_assert(Window % 2 == 1, "an odd window keeps the lanes of a warp on different banks");
  constexpr int slide = Window / 2;
  constexpr int left = Window - slide;

  const auto rearrange = [&](int start, auto network) {
    decltype(items.load(0)) window[Window];
#pragma unroll
    for (int i = 0; i < Window; ++i) window[i] = items.load(start + i);
    network(window);
#pragma unroll
    for (int i = 0; i < Window; ++i) items.store(start + i, window[i]);
  };

#pragma unroll 1
  for (int start = block.thread() * Window; start < count; start += Block::size * Window) {
    rearrange(start, [](auto& window) { thread_sort(window); });
  }
  block.sync();

  int first_seam = Window;  // where two sorted windows first meet
#pragma unroll 1
  for (int round = 0; round < rounds; ++round) {
    bool merged = false;
#pragma unroll 1
    for (int seam = first_seam + block.thread() * Window; seam < count; seam += Block::size * Window) {
      if (!(items.load(seam) < items.load(seam - 1))) continue;
      rearrange(seam - left, [](auto& window) { thread_merge<left>(window); });
      merged = true;
    }
    if (!block.any(merged)) return true;
    first_seam += first_seam > left ? -left : slide;
  }
  return false;
}

}  // namespace lanewise::group

// Sorts equal runs of items in a warp's registers.
#pragma once

#include <type_traits>

#include "lanewise/group/network.hpp"

namespace lanewise::group {
namespace detail {

// Items that are not numbers say how to shuffle their parts.
template <class Warp, class T>
LANEWISE_DEVICE T swap_with_lane(Warp warp, const T& item, int lane_bits) {
  if constexpr (std::is_arithmetic_v<T>) {
    return warp.shuffle_xor(item, lane_bits);
  } else {
    return item.by_parts([&](auto part) { return warp.shuffle_xor(part, lane_bits); });
  }
}

template <class T>
LANEWISE_DEVICE void keep(T& mine, const T& other, bool the_lesser) {
  if ((other < mine) == the_lesser) mine = other;
}

template <int Run, class T, int Items>
LANEWISE_DEVICE void merge_within_thread(T (&items)[Items], int length) {
  if constexpr (Run < Items) {
    if (Run >= length) return;
    thread_merge_runs<Run>(items);
    merge_within_thread<2 * Run>(items, length);
  }
}

}  // namespace detail

/// The warp's items are in blocked arrangement, and each run of `length`, a power of two, is sorted on its
/// own: by odd-even merges within a thread, and by bitonic ones across lanes. Not stable.
template <class Warp, class T, int Items>
LANEWISE_DEVICE void warp_sort_runs(Warp warp, T (&items)[Items], int length) {
  static_assert(Items >= 2 && (Items & (Items - 1)) == 0, "a thread holds a power of two of items");
  detail::merge_within_thread<1>(items, length);
#pragma unroll 1
  for (int lanes = 1; lanes * Items < length; lanes *= 2) {
    // Each item meets its mirror image in the other run.
    const bool in_left_run = (warp.lane() & lanes) == 0;
#pragma unroll
    for (int i = 0; i < Items / 2; ++i) {
      const T front = detail::swap_with_lane(warp, items[i], 2 * lanes - 1);
      const T back = detail::swap_with_lane(warp, items[Items - 1 - i], 2 * lanes - 1);
      detail::keep(items[i], back, in_left_run);
      detail::keep(items[Items - 1 - i], front, in_left_run);
    }
#pragma unroll 1
    for (int gap = lanes / 2; gap > 0; gap /= 2) {
#pragma unroll
      for (T& item : items)
        detail::keep(item, detail::swap_with_lane(warp, item, gap), (warp.lane() & gap) == 0);
    }
#pragma unroll
    for (int gap = Items / 2; gap > 0; gap /= 2) {
#pragma unroll
      for (int i = 0; i < Items; ++i) {
        if ((i & gap) == 0) compare_exchange(items[i], items[i + gap]);
      }
    }
  }
}

}  // namespace lanewise::group

// Prefix sums over a warp and over a block.
#pragma once

#include <cstdint>

#include "lanewise/group/reduce.hpp"

namespace lanewise::group {

template <class Warp, class T>
LANEWISE_DEVICE T warp_inclusive_sum(Warp warp, T value) {
#pragma unroll
  for (int distance = 1; distance < Warp::size; distance *= 2) {
    const T earlier = warp.shuffle_up(value, distance);
    if (warp.lane() >= distance) value += earlier;
  }
  return value;
}

struct prefix_sum {
  std::uint32_t before;  // over the threads below this one
  std::uint32_t total;
};

template <class Block>
struct scan_storage {
  std::uint32_t warp_totals[Block::warps];
};

/// Contains one barrier. The storage is free again after the caller's next one.
template <class Block>
LANEWISE_DEVICE prefix_sum block_prefix_sum(Block block, std::uint32_t value, scan_storage<Block>& storage) {
  const typename Block::warp warp;
  const std::uint32_t inclusive = warp_inclusive_sum(warp, value);
  if (warp.lane() == warp.size - 1) storage.warp_totals[block.warp_index()] = inclusive;
  block.sync();
  const std::uint32_t other = warp.lane() < Block::warps ? storage.warp_totals[warp.lane()] : 0;
  return {warp_sum(warp, warp.lane() < block.warp_index() ? other : 0) + inclusive - value,
          warp_sum(warp, other)};
}

}  // namespace lanewise::group

// Reductions over a warp and over a block. Every thread receives the result.
#pragma once

#include <cstdint>

#include "lanewise/group/cuda.hpp"

namespace lanewise::group {

/// The operator must be associative and commutative.
template <class Warp, class T, class Operator>
LANEWISE_DEVICE T warp_reduce(Warp warp, T value, Operator combine) {
#pragma unroll
  for (int bit = 1; bit < Warp::size; bit *= 2) value = combine(value, warp.shuffle_xor(value, bit));
  return value;
}

template <class Warp>
LANEWISE_DEVICE std::uint32_t warp_sum(Warp warp, std::uint32_t value) {
  if constexpr (requires { warp.sum(value); }) {
    return warp.sum(value);
  } else {
    return warp_reduce(warp, value, [](auto a, auto b) { return a + b; });
  }
}

template <class Warp>
LANEWISE_DEVICE std::uint32_t warp_min(Warp warp, std::uint32_t value) {
  if constexpr (requires { warp.min(value); }) {
    return warp.min(value);
  } else {
    return warp_reduce(warp, value, [](auto a, auto b) { return a < b ? a : b; });
  }
}

template <class Warp>
LANEWISE_DEVICE std::uint64_t warp_min(Warp warp, std::uint64_t value) {
  const auto upper = static_cast<std::uint32_t>(value >> 32);
  const std::uint32_t least_upper = warp_min(warp, upper);
  const std::uint32_t lower = upper == least_upper ? static_cast<std::uint32_t>(value) : ~std::uint32_t{0};
  return std::uint64_t{least_upper} << 32 | warp_min(warp, lower);
}

/// The least and the greatest of some unsigned integers; of none, to begin with.
template <class T>
struct extremes {
  T low = ~T{0};
  T high = 0;

  LANEWISE_DEVICE void include(T value) {
    low = value < low ? value : low;
    high = value > high ? value : high;
  }
};

template <class Warp, class T>
LANEWISE_DEVICE extremes<T> warp_extremes(Warp warp, extremes<T> mine) {
  return {warp_min(warp, mine.low), static_cast<T>(~warp_min(warp, static_cast<T>(~mine.high)))};
}

template <class Block, class T>
struct extremes_storage {
  T low[Block::warps];
  T high[Block::warps];
};

/// Contains one barrier. The storage is free again after the caller's next one.
template <class Block, class T>
LANEWISE_DEVICE extremes<T> block_extremes(Block block, extremes<T> mine,
                                           extremes_storage<Block, T>& storage) {
  const typename Block::warp warp;
  const extremes<T> ours = warp_extremes(warp, mine);
  if (warp.lane() == 0) {
    storage.low[block.warp_index()] = ours.low;
    storage.high[block.warp_index()] = ours.high;
  }
  block.sync();
  const int other = warp.lane() % Block::warps;
  return warp_extremes(warp, extremes<T>{storage.low[other], storage.high[other]});
}

}  // namespace lanewise::group

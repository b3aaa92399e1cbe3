// A bitonic network for 32-bit numbers, whose cost does not depend on them. Every comparison puts the lower
// number first, so those with a partner past the end are skipped, and any count will do. Included by
// kernels.cpp once per target, after code_sort-inl.hpp.

#include <hwy/highway.h>

#include <cstddef>
#include <cstdint>

HWY_BEFORE_NAMESPACE();
namespace lanewise::detail::cpu::HWY_NAMESPACE {

// Wider vectors would be mostly padding for the shortest segments. Scalable ones promise only four lanes.
using network_tag = hn::CappedTag<std::uint32_t, HWY_HAVE_SCALABLE ? 4 : 8>;
using network_vector = hn::Vec<network_tag>;
constexpr std::size_t network_lanes = hn::MaxLanes(network_tag{});

// Two vectors are sorted in registers. That halves the passes over memory, and spares most short segments a
// mispredicted branch.
constexpr std::size_t network_block = 2 * network_lanes;

/// Compares lane i with lane i ^ Partner.
template <std::size_t Partner, class Vector>
HWY_INLINE Vector exchange_lanes(Vector own) {
  if constexpr (Partner >= network_lanes) {
    return own;
  } else {
    const hn::DFromV<Vector> tag;
    const hn::Repartition<std::uint64_t, decltype(tag)> pair_tag;
    Vector other;
    if constexpr (Partner == 1) other = hn::Reverse2(tag, own);
    if constexpr (Partner == 2) other = hn::BitCast(tag, hn::Reverse2(pair_tag, hn::BitCast(pair_tag, own)));
    if constexpr (Partner == 3) other = hn::Reverse4(tag, own);
    if constexpr (Partner == 4) other = hn::SwapAdjacentBlocks(own);
    if constexpr (Partner == 7) other = hn::Reverse(tag, own);
    const Vector low = hn::Min(own, other);
    const Vector high = hn::Max(own, other);
    if constexpr (Partner == 1) return hn::OddEven(high, low);
    if constexpr (Partner >= 4) return hn::OddEvenBlocks(high, low);
    return hn::BitCast(tag, hn::OddEven(hn::BitCast(pair_tag, high), hn::BitCast(pair_tag, low)));
  }
}

HWY_INLINE network_vector sort_lanes(network_vector lanes) {
  const network_vector fours = exchange_lanes<1>(exchange_lanes<3>(exchange_lanes<1>(lanes)));
  return network_lanes < 8 ? fours : exchange_lanes<1>(exchange_lanes<2>(exchange_lanes<7>(fours)));
}

HWY_INLINE network_vector sort_bitonic_lanes(network_vector lanes) {
  return exchange_lanes<1>(exchange_lanes<2>(exchange_lanes<4>(lanes)));
}

/// Sorts a block whose two halves together are bitonic.
HWY_INLINE void store_merged(network_vector first, network_vector second, std::uint32_t* block) {
  hn::StoreU(sort_bitonic_lanes(hn::Min(first, second)), network_tag{}, block);
  hn::StoreU(sort_bitonic_lanes(hn::Max(first, second)), network_tag{}, block + network_lanes);
}

HWY_INLINE void store_sorted(network_vector first, network_vector second, std::uint32_t* block) {
  store_merged(sort_lanes(first), hn::Reverse(network_tag{}, sort_lanes(second)), block);
}

/// Merges sorted blocks. `size` is a whole number of them.
inline void merge_blocks(std::uint32_t* numbers, std::size_t size) {
  const network_tag tag;
  const auto load = [=](std::size_t i) HWY_ATTR { return hn::LoadU(tag, numbers + i); };
  const auto store = [=](network_vector lanes, std::size_t i)
                         HWY_ATTR { hn::StoreU(lanes, tag, numbers + i); };
  const auto exchange_mirrored = [=](std::size_t lower, std::size_t upper) HWY_ATTR {
    const network_vector first = load(lower);
    const network_vector second = hn::Reverse(tag, load(upper));
    store(hn::Min(first, second), lower);
    store(hn::Reverse(tag, hn::Max(first, second)), upper);
  };
  const auto exchange = [=](std::size_t lower, std::size_t upper) HWY_ATTR {
    const network_vector first = load(lower);
    const network_vector second = load(upper);
    store(hn::Min(first, second), lower);
    store(hn::Max(first, second), upper);
  };

  // `upper` visits the blocks in whose position the bit `run`, or `half`, is set.
  for (std::size_t run = network_block; run < size; run *= 2) {
    for (std::size_t upper = run; upper < size; upper = (upper + network_block) | run) {
      const std::size_t mirror = upper ^ (2 * run - network_block);
      exchange_mirrored(mirror + network_lanes, upper);
      exchange_mirrored(mirror, upper + network_lanes);
    }
    for (std::size_t half = run / 2; half >= network_block; half /= 2) {
      for (std::size_t upper = half; upper < size; upper = (upper + network_block) | half) {
        exchange(upper - half, upper);
        exchange(upper - half + network_lanes, upper + network_lanes);
      }
    }
    for (std::size_t i = 0; i < size; i += network_block)
      store_merged(load(i), load(i + network_lanes), numbers + i);
  }
}

/// The vector at `first`, with the highest number in every place from `count` on.
HWY_INLINE network_vector load_padded(const std::uint32_t* numbers, std::size_t first, std::size_t count) {
  const hn::RebindToSigned<network_tag> tag;
  const auto last_real = hn::Set(tag, static_cast<std::int32_t>(count - first - 1));  // may be negative
  const auto padding = hn::VecFromMask(tag, hn::Gt(hn::Iota(tag, 0), last_real));
  return hn::Or(hn::LoadU(network_tag{}, numbers + first), hn::BitCast(network_tag{}, padding));
}

/// Reads and writes up to a block past `count`, which is at least 1. The arrays do not overlap.
HWY_INLINE void network_sort(const std::uint32_t* numbers, std::size_t count, std::uint32_t* sorted) {
  const network_tag tag;
  std::size_t last = 0;
  for (; last + network_block < count; last += network_block) {
    store_sorted(hn::LoadU(tag, numbers + last), hn::LoadU(tag, numbers + last + network_lanes),
                 sorted + last);
  }
  store_sorted(load_padded(numbers, last, count), load_padded(numbers, last + network_lanes, count),
               sorted + last);
  if (last != 0) merge_blocks(sorted, last + network_block);
}

}  // namespace lanewise::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

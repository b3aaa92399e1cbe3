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

/// Merges sorted vectors. `size` is a multiple of the lanes.
inline void merge_vectors(std::uint32_t* numbers, std::size_t size) {
  const network_tag tag;
  const auto load = [=](std::size_t i) HWY_ATTR { return hn::LoadU(tag, numbers + i); };
  const auto store = [=](network_vector lanes, std::size_t i)
                         HWY_ATTR { hn::StoreU(lanes, tag, numbers + i); };
  // The place after `i` in which the bit `half` is set.
  const auto next_upper = [](std::size_t i, std::size_t half) { return (i + network_lanes) | half; };

  for (std::size_t run = network_lanes; run < size; run *= 2) {
    // Each run meets the mirror image of the next.
    for (std::size_t upper = run; upper < size; upper = next_upper(upper, run)) {
      const std::size_t lower = upper ^ (2 * run - network_lanes);
      const network_vector first = load(lower);
      const network_vector second = hn::Reverse(tag, load(upper));
      store(hn::Min(first, second), lower);
      store(hn::Reverse(tag, hn::Max(first, second)), upper);
    }
    for (std::size_t half = run / 2; half >= network_lanes; half /= 2) {
      for (std::size_t upper = half; upper < size; upper = next_upper(upper, half)) {
        const network_vector first = load(upper - half);
        const network_vector second = load(upper);
        store(hn::Min(first, second), upper - half);
        store(hn::Max(first, second), upper);
      }
    }
    for (std::size_t i = 0; i < size; i += network_lanes) store(sort_bitonic_lanes(load(i)), i);
  }
}

/// Reads and writes up to a vector past `count`, which is at least 1. The arrays do not overlap.
HWY_INLINE void network_sort(const std::uint32_t* numbers, std::size_t count, std::uint32_t* sorted) {
  const network_tag tag;
  std::size_t last = 0;
  for (; last + network_lanes < count; last += network_lanes) {
    hn::StoreU(sort_lanes(hn::LoadU(tag, numbers + last)), tag, sorted + last);
  }
  const auto padded =
      hn::IfThenElse(hn::FirstN(tag, count - last), hn::LoadU(tag, numbers + last), hn::Set(tag, ~0U));
  hn::StoreU(sort_lanes(padded), tag, sorted + last);
  if (last != 0) merge_vectors(sorted, last + network_lanes);
}

}  // namespace lanewise::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

// Sorts unsigned integers that fit in cache. Two radix passes order them by just enough leading bits that
// few are left tied, so the cost hardly depends on their width. Included by kernels.cpp once per target.

#include <hwy/contrib/sort/vqsort.h>
#include <hwy/highway.h>

#include <algorithm>
#include <array>
#include <bit>
#include <bitset>
#include <cstdint>
#include <functional>
#include <utility>

#include "cpu/kernels.hpp"
#include "cpu/scatter_loop.hpp"

HWY_BEFORE_NAMESPACE();
namespace lanewise::detail::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

constexpr int max_digit_bits = 11;  // two tables of counters take half of the first cache
constexpr std::size_t max_digits = std::size_t{1} << max_digit_bits;
constexpr int surplus_bits = 7;  // beyond log2(count); about one uniform code in 2^7 is left tied
constexpr std::size_t max_insertion_items = 24;

inline std::size_t vector_bytes() { return hn::Lanes(hn::ScalableTag<std::uint8_t>{}); }

template <class Code>
struct code_bounds {
  Code low;
  Code high;

  [[nodiscard]] int span_bits() const { return static_cast<int>(std::bit_width(high - low)); }
};

template <class Code>
code_bounds<Code> bounds_of(const Code* codes, std::size_t count) {
  Code low = codes[0];
  Code high = codes[0];
  for (std::size_t i = 0; i < count; ++i) {
    low = codes[i] < low ? codes[i] : low;
    high = codes[i] > high ? codes[i] : high;
  }
  return {low, high};
}

/// The first position from `start` (at least 1) whose code is below the one before it; else `count`.
template <class Code>
std::size_t find_descent(const Code* codes, std::size_t start, std::size_t count) {
  const hn::ScalableTag<Code> tag;
  std::size_t i = start;
  for (; i + hn::Lanes(tag) <= count; i += hn::Lanes(tag)) {
    const auto falls = hn::Lt(hn::LoadU(tag, codes + i), hn::LoadU(tag, codes + i - 1));
    if (!hn::AllFalse(tag, falls)) return i + static_cast<std::size_t>(hn::FindFirstTrue(tag, falls));
  }
  while (i < count && codes[i - 1] <= codes[i]) ++i;
  return std::min(i, count);
}

/// Always walks the whole way down: at these sizes the extra steps cost less than a mispredicted exit.
template <class Code>
void insertion_sort(Code* codes, std::size_t count) {
  for (std::size_t i = 1; i < count; ++i) {
    Code sinking = codes[i];
    for (std::size_t j = i; j > 0; --j) {
      const Code other = codes[j - 1];
      codes[j] = other ^ sinking ^ std::min(other, sinking);
      sinking = std::min(other, sinking);
    }
    codes[0] = sinking;
  }
}

template <class Integer>
void vqsort(Integer* numbers, std::size_t count, sort_order order = ascending) {
  static thread_local const hwy::Sorter sorter;  // the one interface that every version of Highway has
  if (order == ascending) return sorter(numbers, count, hwy::SortAscending{});
  sorter(numbers, count, hwy::SortDescending{});
}

/// Whether a few probes find the leading digits crowded, as a float's exponents are. Radix passes would then
/// stall on repeated counters and leave many ties.
template <class Code>
bool is_clustered(const Code* codes, std::size_t count, code_bounds<Code> bounds) {
  constexpr std::size_t probes = 64;
  constexpr std::size_t min_distinct = 44;  // what about 80 equally likely digits would give
  const int shift = std::max(0, bounds.span_bits() - max_digit_bits);
  std::bitset<max_digits> seen;
  for (std::size_t i = 0; i < probes; ++i) seen[(codes[i * count / probes] - bounds.low) >> shift] = true;
  return seen.count() < min_distinct;
}

/// A stable sort by `(code - low) >> shift`, which has at most two digits. It is not inlined, to keep its
/// counters out of the frames of its caller's recursion.
template <class Code>
HWY_NOINLINE void radix_sort(Code* codes, std::size_t count, Code* spare, Code low, int digit_bits,
                             int shift) {
  std::array<std::uint32_t, max_digits> minor;
  std::array<std::uint32_t, max_digits> major;
  const std::size_t digits = std::size_t{1} << digit_bits;
  std::fill_n(minor.begin(), digits, 0);
  std::fill_n(major.begin(), digits, 0);
  const auto minor_digit = [=](Code code) { return (code - low) >> shift & (digits - 1); };
  const auto major_digit = [=](Code code) { return (code - low) >> (shift + digit_bits); };

  scatter_loop(codes, count, [&](std::size_t, Code code) {
    ++minor[minor_digit(code)];
    ++major[major_digit(code)];
  });
  std::uint32_t minor_total = 0;
  std::uint32_t major_total = 0;
  for (std::size_t digit = 0; digit < digits; ++digit) {
    minor_total += std::exchange(minor[digit], minor_total);
    major_total += std::exchange(major[digit], major_total);
  }
  scatter_loop(codes, count, [&](std::size_t, Code code) { spare[minor[minor_digit(code)]++] = code; });
  scatter_loop(spare, count, [&](std::size_t, Code code) { codes[major[major_digit(code)]++] = code; });
}

/// Codes that differ only in their `ordered_bits` lowest bits must already be in order among themselves.
template <class Code>
void sort_in_cache(Code* codes, std::size_t count, Code* spare, int ordered_bits = 0) {
  if (count <= max_insertion_items) return insertion_sort(codes, count);
  if (find_descent(codes, 1, count) == count) return;
  if (std::is_sorted(codes, codes + count, std::greater{})) return std::reverse(codes, codes + count);
  // Wide vectors beat the radix passes for 32-bit codes, and draw level for 64-bit ones.
  const bool is_long = count >= min_quicksort_items;
  if (is_long && sizeof(Code) == sizeof(std::uint32_t) && vector_bytes() >= wide_vector_bytes)
    return vqsort(codes, count);
  code_bounds<Code> bounds = bounds_of(codes, count);
  if (is_long && is_clustered(codes, count, bounds)) return vqsort(codes, count);

  bounds.low = bounds.low >> ordered_bits << ordered_bits;
  const int open_bits = bounds.span_bits() - ordered_bits;
  const int wanted_bits = static_cast<int>(std::bit_width(count - 1)) + surplus_bits;
  const int digit_bits = std::min(max_digit_bits, (std::min(open_bits, wanted_bits) + 1) / 2);
  const int shift = ordered_bits + std::max(0, open_bits - 2 * digit_bits);
  radix_sort(codes, count, spare, bounds.low, digit_bits, shift);
  if (shift == ordered_bits) return;

  // Whatever is still out of order lies in a run of tied codes, whose span is two digits narrower.
  for (std::size_t end = 0; (end = find_descent(codes, end + 1, count)) < count;) {
    const Code prefix = (codes[end] - bounds.low) >> shift;
    std::size_t begin = end - 1;
    while (begin > 0 && (codes[begin - 1] - bounds.low) >> shift == prefix) --begin;
    while (end < count && (codes[end] - bounds.low) >> shift == prefix) ++end;
    sort_in_cache(codes + begin, end - begin, spare, ordered_bits);
  }
}

}  // namespace lanewise::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

// Sorts unsigned integers that fit in cache. Two radix passes order them by just enough leading bits that
// few are left tied, so the cost hardly depends on their width. Included by kernels.cpp once per target.

#include <hwy/contrib/sort/vqsort.h>
#include <hwy/highway.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <functional>
#include <utility>

#include "cpu/kernels.hpp"
#include "cpu/scatter_loop.hpp"

HWY_BEFORE_NAMESPACE();
namespace lanewise::detail::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

constexpr int max_digit_bits = 11;          // two tables of counters take half of the first cache
constexpr int surplus_bits = 7;             // beyond log2(count); about one uniform code in 2^7 is left tied
constexpr float max_ties_per_item = 0.25F;  // settling more, run by run, costs more than two passes
constexpr std::size_t max_insertion_items = 24;
constexpr std::size_t min_quicksort_items = 512;  // below this vqsort's set-up shows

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

/// Turns counts into starts. Returns the chance that two of the `count` items have the same digit.
inline float scan_counts(std::uint32_t* counts, std::size_t digits, std::size_t count) {
  std::uint32_t pairs = 0;  // cannot overflow, since a leaf has at most 2^16 items
  for (std::size_t digit = 0; digit < digits; ++digit) pairs += counts[digit] * (counts[digit] - 1);
  std::uint32_t total = 0;
  for (std::size_t digit = 0; digit < digits; ++digit) total += std::exchange(counts[digit], total);
  return static_cast<float>(pairs) / static_cast<float>(count * count);
}

/// A stable sort by the two digits of `code - low` that start at bit `shift`. If their counts foretell many
/// ties, as for clustered keys, it sorts by the two digits from `finer_shift` as well. Returns the lowest bit
/// it sorted by. It is not inlined, to keep its counters out of the frames of its caller's recursion.
template <class Code>
HWY_NOINLINE int radix_sort(Code* codes, std::size_t count, Code* spare, Code low, int digit_bits, int shift,
                            int finer_shift) {
  std::array<std::uint32_t, std::size_t{1} << max_digit_bits> minor;
  std::array<std::uint32_t, std::size_t{1} << max_digit_bits> major;
  const std::size_t digits = std::size_t{1} << digit_bits;
  std::fill_n(minor.begin(), digits, 0);
  std::fill_n(major.begin(), digits, 0);
  const auto minor_digit = [=](Code offset) { return offset >> shift & (digits - 1); };
  const auto major_digit = [=](Code offset) { return offset >> (shift + digit_bits) & (digits - 1); };

  scatter_loop(codes, count, [&](std::size_t, Code code) {
    ++minor[minor_digit(code - low)];
    ++major[major_digit(code - low)];
  });
  const float ties_per_item = static_cast<float>(count) * scan_counts(minor.data(), digits, count) *
                              scan_counts(major.data(), digits, count);
  const bool refines = finer_shift < shift && ties_per_item > max_ties_per_item;
  if (refines) radix_sort(codes, count, spare, low, digit_bits, finer_shift, finer_shift);

  scatter_loop(codes, count, [&](std::size_t, Code code) { spare[minor[minor_digit(code - low)]++] = code; });
  scatter_loop(spare, count, [&](std::size_t, Code code) { codes[major[major_digit(code - low)]++] = code; });
  return refines ? finer_shift : shift;
}

/// Codes that differ only in their `ordered_bits` lowest bits must already be in order among themselves.
template <class Code>
void sort_in_cache(Code* codes, std::size_t count, Code* spare, int ordered_bits = 0) {
  if (count <= max_insertion_items) return insertion_sort(codes, count);
  if (find_descent(codes, 1, count) == count) return;
  if (std::is_sorted(codes, codes + count, std::greater{})) return std::reverse(codes, codes + count);
  if (sizeof(Code) == sizeof(std::uint32_t) && vector_bytes() >= wide_vector_bytes &&
      count >= min_quicksort_items) {
    return vqsort(codes, count);  // for 64-bit codes it is no quicker
  }

  code_bounds<Code> bounds = bounds_of(codes, count);
  bounds.low = bounds.low >> ordered_bits << ordered_bits;
  const int open_bits = bounds.span_bits() - ordered_bits;
  const int wanted_bits = static_cast<int>(std::bit_width(count - 1)) + surplus_bits;
  const int digit_bits = std::min(max_digit_bits, (std::min(open_bits, wanted_bits) + 1) / 2);
  const auto shift_below = [&](int top_digits) {
    return ordered_bits + std::max(0, open_bits - top_digits * digit_bits);
  };
  const int shift = radix_sort(codes, count, spare, bounds.low, digit_bits, shift_below(2), shift_below(4));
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

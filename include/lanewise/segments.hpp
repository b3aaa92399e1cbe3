// The ways to cut an array into ranges that are sorted independently.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "lanewise/span.hpp"

namespace lanewise {

/// A borrowed array of 32 or 64-bit integers, signed or not, which remembers their type.
struct integer_span {
  constexpr integer_span() = default;

  constexpr integer_span(span<const void> items, std::size_t item_bytes, bool is_signed)
      : items(items), item_bytes(item_bytes), is_signed(is_signed) {}

  template <array Array>
  constexpr integer_span(const Array& integers)
      : integer_span(integers, sizeof(value_t<Array>), std::is_signed_v<value_t<Array>>) {
    static_assert(
        std::integral<value_t<Array>> && (sizeof(value_t<Array>) == 4 || sizeof(value_t<Array>) == 8),
        "Offsets, heads and counts must be integers of 32 or 64 bits.");
  }

  span<const void> items{};
  std::size_t item_bytes = 0;  // 0 means that there is no array
  bool is_signed = false;
};

enum class segment_kind : std::uint8_t { none, offsets, heads, rows };

struct sort_options;

/// Made by `offsets`, `heads` or `rows`. By default the whole array is one segment.
struct segmentation {
  segment_kind kind = segment_kind::none;
  integer_span positions{};
  std::size_t row_length = 0;

  /// So that it can be a call's last argument when no other option is needed.
  constexpr operator sort_options() const;
};

/// Non-decreasing positions, k + 1 for k segments, as in CSR. Items outside first..last keep their places.
[[nodiscard]] constexpr segmentation offsets(integer_span positions) {
  return {.kind = segment_kind::offsets, .positions = positions};
}

/// Non-decreasing cut points. The items before the first and from the last on are segments too.
[[nodiscard]] constexpr segmentation heads(integer_span positions) {
  return {.kind = segment_kind::heads, .positions = positions};
}

/// Runs of one length, of which the last may be short. `argsort` counts within the row.
[[nodiscard]] constexpr segmentation rows(std::size_t length) {
  return {.kind = segment_kind::rows, .row_length = length};
}

}  // namespace lanewise

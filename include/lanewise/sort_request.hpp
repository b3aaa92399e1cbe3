// Sorting with types chosen at run time. The templates in sort.hpp are thin covers over these two functions.
#pragma once

#include <cstddef>
#include <cstdint>

#include "lanewise/context.hpp"
#include "lanewise/keys.hpp"
#include "lanewise/segments.hpp"
#include "lanewise/span.hpp"

namespace lanewise {

struct sort_types {
  sort_kind kind = sort_kind::keys;
  key_type key = key_type::u32;
  std::size_t value_bytes = 0;  // of one value, index (4 or 8) or whole record
  bool signed_indices = false;  // halves the count that an index can reach
};

/// Spans count items, not bytes; those that the kind does not name stay empty. Each output is either
/// exactly its input or overlaps nothing.
struct sort_request {
  sort_types types{};
  span<const void> keys_in{};
  span<void> keys_out{};
  span<const void> values_in{};
  span<void> values_out{};
};

struct sort_options {
  sort_order order = ascending;
  span<std::byte> scratch{};  // in the context's memory, at any alignment; if null, the pool is used
  segmentation segments{};

  /// One integer, read when the sort runs: only that many leading items take part, and the arrays' size is
  /// their capacity. The rest are neither read nor written.
  integer_span count{};
};

constexpr segmentation::operator sort_options() const { return {.segments = *this}; }

/// Checks the whole request before anything is written. On device memory it only enqueues work; if any
/// array is in host memory, the result is complete when it returns.
void run_sort(const context& where, const sort_request& request, const sort_options& options = {});

/// The size of `sort_options::scratch` for `count` items, in either direction, in place or not. Of the
/// options, only the kind of segments, the length of rows and the presence of a count matter.
[[nodiscard]] std::size_t scratch_bytes(const context& where, const sort_types& types, std::size_t count,
                                        const sort_options& options = {});

}  // namespace lanewise

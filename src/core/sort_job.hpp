// A validated sort, as every back end receives it.
#pragma once

#include <cstddef>
#include <cstdint>

#include "lanewise/keys.hpp"

namespace lanewise::detail {

using lanewise::sort_kind;

// All pointers are in the back end's own memory; those that the kind does not name are null. Each output
// is either exactly its input or overlaps nothing. Keys and indices are aligned to their size, records to
// their key's size, and other values to nothing. The count is at least 1.
struct sort_job {
  sort_kind kind = sort_kind::keys;
  key_type key = key_type::u32;
  sort_order order = ascending;
  std::uint64_t count = 0;
  std::size_t value_bytes = 0;  // of one value, index (4 or 8) or whole record
  const void* keys_in = nullptr;
  void* keys_out = nullptr;
  const void* values_in = nullptr;
  void* values_out = nullptr;
};

}  // namespace lanewise::detail

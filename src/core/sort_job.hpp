// A validated sort, as every back end receives it.
#pragma once

#include <cstddef>
#include <cstdint>

#include "lanewise/keys.hpp"
#include "lanewise/segments.hpp"

namespace lanewise::detail {

using lanewise::segment_kind;
using lanewise::sort_kind;

/// Aligned integers of 4 or 8 bytes.
struct integer_array {
  const void* data = nullptr;
  std::uint8_t bytes = 0;
  bool is_signed = false;
};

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

  // Positions and counts that came from host memory have been checked. The device must check its own.
  segment_kind segments = segment_kind::none;
  integer_array positions{};         // offsets or heads
  std::uint64_t position_count = 0;  // may be 0; the size of scratch never depends on it
  std::uint64_t row_length = 0;      // for rows: from 1 to `count`

  // If its `bytes` is not 0, one integer says how many items there are, and `count` is their capacity.
  // The items past it are neither read nor written.
  integer_array live_count{};

  std::uint32_t* faults = nullptr;  // on a device: one word for each `fault`
};

}  // namespace lanewise::detail

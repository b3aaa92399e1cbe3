// The routes that a sort can take. Templates are instantiated for 32 and 64-bit codes in units of their own.
#pragma once

#include "cuda/sort/cut_index.cuh"
#include "cuda/sort/sort_run.cuh"

namespace lanewise::detail::gpu {

struct long_range_list;

template <class Code, bool Stable>
struct plain_routes {
  /// Returns false, having done nothing, if the input is too long for a few tiles.
  static bool sort_in_tiles(sort_run& run);
  /// For any input, with segments or without.
  static void sort_by_samples(sort_run& run);
};

template <class Code>
struct segment_routes {
  /// Returns false, having done nothing, unless the segments are rows that fit in a block.
  static bool sort_short_rows(const sort_run& run);

  /// The longest segment that `sort_spans` sorts. It lists the others.
  static uint32_t span_capacity(const sort_run& run);
  static void sort_spans(const sort_run& run, const cut_index& index, const long_range_list& long_ranges);
};

/// For at most 2^31 keys of 8 or 16 bits, with no segments.
void sort_by_digits(sort_run& run);

}  // namespace lanewise::detail::gpu

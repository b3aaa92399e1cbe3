// Segments as kernels see them: a rising list of cuts, each pair of neighbours bounding one segment.
#pragma once

#include "core/fault.hpp"
#include "core/sort_job.hpp"
#include "cuda/hardware.cuh"

namespace lanewise::detail::gpu {

struct cut_list {
  segment_kind kind = segment_kind::none;
  integer_array positions;
  uint64_t position_count = 0;
  uint64_t row_length = 0;
  integer_array live_count;
  uint64_t capacity = 0;
  uint32_t* faults = nullptr;

  // The kernels work on one slab at a time, and see every cut moved to its nearest place in the slab.
  uint64_t slab_start = 0;
  uint32_t slab_items = 0;

  /// A sort with a live count and no segments is one row.
  static cut_list of(const sort_job& job) {
    const bool one_row = job.segments == segment_kind::none && job.live_count.bytes != 0;
    return {one_row ? segment_kind::rows : job.segments,
            job.positions,
            job.position_count,
            one_row ? job.count : job.row_length,
            job.live_count,
            job.count,
            job.faults};
  }

  /// Negative numbers come out as very large ones.
  static LANEWISE_DEVICE uint64_t read(const integer_array& array, uint64_t i) {
    // In halves, so that there is no branch to keep several reads from overlapping.
    const auto* halves =
        reinterpret_cast<const uint32_t*>(static_cast<const std::byte*>(array.data) + i * array.bytes);
    const uint32_t low = halves[0];
    const uint32_t high = halves[array.bytes / 8];
    const uint32_t sign = array.is_signed ? static_cast<uint32_t>(static_cast<int32_t>(low) >> 31) : 0;
    return uint64_t{array.bytes == 8 ? high : sign} << 32 | low;
  }

  LANEWISE_DEVICE void report(fault kind_of_fault) const { faults[static_cast<int>(kind_of_fault)] = 1; }

  /// How many items there are.
  [[nodiscard]] LANEWISE_DEVICE uint64_t live() const {
    if (live_count.bytes == 0) return capacity;
    const uint64_t count = read(live_count, 0);
    if (count <= capacity) return count;
    if (blockIdx.x == 0 && threadIdx.x == 0) report(fault::count_past_capacity);
    return live_count.is_signed && static_cast<int64_t>(count) < 0 ? 0 : capacity;
  }

  /// The number of the last cut, for offsets and heads.
  [[nodiscard]] constexpr uint64_t last() const {
    return kind == segment_kind::heads ? position_count + 1 : greater<uint64_t>(position_count, 1) - 1;
  }

  /// Unchecked. Rows have cuts without end, which come to rest on the last item.
  [[nodiscard]] LANEWISE_DEVICE uint64_t at(uint64_t cut, uint64_t items) const {
    if (kind == segment_kind::rows) return lesser(cut * row_length, items);
    if (position_count == 0) return cut == 0 ? 0 : items;
    return listed(cut, items);
  }

  /// The same, where there are positions.
  [[nodiscard]] LANEWISE_DEVICE uint64_t listed(uint64_t cut, uint64_t items) const {
    const uint64_t entry = cut - (kind == segment_kind::heads ? 1 : 0);
    const uint64_t position = read(positions, lesser(entry, position_count - 1));
    return entry < position_count ? position : cut == 0 ? 0 : items;
  }

  [[nodiscard]] LANEWISE_DEVICE uint32_t in_slab(uint64_t position) const {
    return static_cast<uint32_t>(lesser<uint64_t>(position - lesser(position, slab_start), slab_items));
  }

  /// The last cut from `low` up to before `high` that is at or before a position; `low` must be.
  [[nodiscard]] LANEWISE_DEVICE uint64_t segment_of(uint64_t position, uint64_t low, uint64_t high,
                                                    uint64_t items) const {
    while (high - low > 1) {
      const uint64_t middle = low + (high - low) / 2;
      (at(middle, items) <= position ? low : high) = middle;
    }
    return low;
  }
};

}  // namespace lanewise::detail::gpu

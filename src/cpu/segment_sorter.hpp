// Shares a job's segments among threads, and hands each to the engine in the way that suits its length.
#pragma once

#include <cstddef>

#include "cpu/range_sorter.hpp"
#include "cpu/segment_list.hpp"

namespace lanewise::detail::cpu {

/// It needs no scratch beyond the engine's. A job without segments goes straight to the engine.
class segment_sorter {
 public:
  /// With `indices_within_rows`, the indices of a job in rows count from the start of their row.
  segment_sorter(const sort_job& job, std::size_t threads, scratch_cursor& scratch,
                 bool indices_within_rows = true);

  [[nodiscard]] std::size_t team_size() const { return engine_.team_size(); }

  /// `live` starts at 0, and is not empty.
  void sort(range live, const team& available) const;

 private:
  void keep_in_place(range items, const team& available) const;
  void sort_long_segment(range items, const team& workers) const;
  void sort_short_segments(const segment_list& segments, range chunk, std::size_t member) const;
  void count_from_row(range items, std::size_t row_start) const;

  sort_job job_;
  item_format format_;
  bool rebases_indices_;
  range_sorter engine_;
};

}  // namespace lanewise::detail::cpu

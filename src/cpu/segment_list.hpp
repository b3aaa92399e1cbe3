// Every form of segments as one rising list of boundaries, read where it lies.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "cpu/items.hpp"

namespace lanewise::detail::cpu {

class segment_list {
 public:
  /// The job's positions must have been checked against `count`, the number of live items.
  segment_list(const sort_job& job, std::size_t count)
      : positions_(job.positions),
        row_length_(job.segments == segment_kind::rows ? job.row_length : 0),
        cuts_(row_length_ != 0 ? (count - 1) / row_length_ : job.position_count),
        count_(count),
        covered_{0, count} {
    if (job.segments == segment_kind::offsets)
      covered_ = cuts_ == 0 ? range{} : range{start(1), start(cuts_)};
  }

  /// The items to sort. The others keep their places.
  [[nodiscard]] range covered() const { return covered_; }

  /// Segment 0 lies before the first cut. Those past the last one are empty, and start at the count.
  [[nodiscard]] std::size_t start(std::size_t segment) const {
    if (segment == 0) return 0;
    if (segment > cuts_) return count_;
    if (row_length_ != 0) return segment * row_length_;
    if (positions_.bytes == sizeof(std::uint32_t))
      return static_cast<const std::uint32_t*>(positions_.data)[segment - 1];
    return static_cast<const std::uint64_t*>(positions_.data)[segment - 1];
  }

  [[nodiscard]] range operator[](std::size_t segment) const { return {start(segment), start(segment + 1)}; }

  /// The segment that holds an item, which is `earliest` or a later one. The search gallops, so a run of
  /// empty segments costs only the logarithm of its length.
  [[nodiscard]] std::size_t holding(std::size_t item, std::size_t earliest = 0) const {
    std::size_t step = 1;
    for (; start(earliest + step) <= item; step *= 2) earliest += step;
    while ((step /= 2) != 0) earliest += start(earliest + step) <= item ? step : 0;
    return earliest;
  }

 private:
  integer_array positions_;
  std::size_t row_length_;
  std::size_t cuts_;
  std::size_t count_;
  range covered_;
};

}  // namespace lanewise::detail::cpu

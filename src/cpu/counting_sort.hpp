// Sorts bare 8 and 16-bit keys by counting each value: one read and one write, whatever the distribution.
#pragma once

#include <cstddef>

#include "core/sort_job.hpp"
#include "cpu/scratch_cursor.hpp"
#include "cpu/team.hpp"

namespace lanewise::detail::cpu {

class counting_sorter {
 public:
  /// Whether the job has such keys, no segments, and enough keys to pay for visiting every counter.
  static bool suits(const sort_job& job);

  counting_sorter(const sort_job& job, std::size_t threads, scratch_cursor& scratch);

  [[nodiscard]] std::size_t team_size() const { return team_size_; }

  void sort(range items, const team& workers) const;

 private:
  template <class Bits>
  void sort_as(range items, const team& workers) const;

  sort_job job_;
  std::size_t team_size_;
  std::size_t* counts_;  // a table per member, indexed by the key's bits
};

}  // namespace lanewise::detail::cpu

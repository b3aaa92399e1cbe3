// One table and its queries, with right results that are worked out from the contract's words.
#pragma once

#include <gtest/gtest.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "sort_case.hpp"

namespace lanewise::test {

class search_case {
 public:
  /// Queries are the table's keys, their neighbours, others of the same shape, and special values.
  search_case(key_type type, std::string_view shape, std::size_t count, std::size_t queries,
              placement place = placement::misaligned);

  /// Sorts the queries, then swaps a few so that some rows of them are out of order.
  search_case& with_rising_queries();

  /// Likewise, but the first of them are all alike and the last are a hundred times as far apart as before.
  search_case& with_thinning_queries();

  /// Both bounds, with no index.
  void check_array(const context& where, bool own_scratch = false) const;
  void check_index(const context& where, search_layout layout) const;

  /// Values and buckets, from the table's keys in their first order, with those that are not finite replaced.
  void check_cdf(const context& where) const;

 private:
  using words = std::vector<std::uint64_t>;
  using search = std::function<void(const search_request&)>;

  void find_bounds();
  [[nodiscard]] guarded_array place(const context& where, const words& keys) const;
  [[nodiscard]] guarded_array place(const context& where, std::size_t count, std::size_t item_bytes) const;
  [[nodiscard]] span<void> keys_in(guarded_array& keys) const;
  [[nodiscard]] words results_of(const context& where, search_request request, const search& run) const;
  void check_bounds(const context& where, const search& run) const;

  std::string name_;
  key_type type_;
  placement place_;
  words unsorted_;
  words sorted_;
  words queries_;
  words lower_;
  words upper_;
};

}  // namespace lanewise::test

// Measures one table and one batch of queries, by every way of searching.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "key_file.hpp"
#include "measure.hpp"
#include "rig.hpp"

namespace lanewise::bench {

/// The table and the queries are drawn from the same distribution, or from the same file.
struct search_workload {
  key_type type = key_type::u64;
  std::uint64_t count = 0;
  std::uint64_t queries = 0;
  distribution shape = distribution::uniform;
  const key_file* file = nullptr;
  bool sorted_queries = false;
};

/// In the order of `search_layout`.
inline constexpr auto layout_names =
    std::to_array<std::string_view>({"sorted", "eytzinger", "tree_32", "tree_64"});

/// Median microseconds. What does not apply to the keys is left out.
struct search_times {
  std::optional<double> peer;
  double no_index = 0;
  std::array<double, layout_names.size()> search{};
  std::array<double, layout_names.size()> build{};
  std::optional<double> cdf;
  std::optional<double> bucket;
  std::optional<double> cdf_build;
  bool correct = true;

  /// Of the default layout over the peer, which must have run.
  [[nodiscard]] double speedup() const {
    return peer.value_or(0) / search[static_cast<std::size_t>(index_options{}.layout)];
  }
};

search_times measure_search(rig& device, const search_workload& work, const method& settings);

}  // namespace lanewise::bench

// The benchmark's command line.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "measure.hpp"
#include "workload.hpp"

namespace lanewise::bench {

enum class suite : std::uint8_t { table, sweep, host, cpu, segmented, segment_sweep };
enum class backend_kind : std::uint8_t { cuda, cpu };

/// An empty list leaves the choice to the suite, or to the defaults.
struct options {
  std::vector<suite> suites;
  std::vector<operation> operations;
  std::vector<key_type> types;
  std::vector<std::size_t> value_sizes;
  std::vector<std::uint64_t> counts;
  std::vector<distribution> shapes;
  std::vector<std::string> key_paths;
  std::optional<key_format> format;
  std::vector<segment_plan> segments;
  std::string offsets_path;
  std::optional<key_type> offsets_type;
  std::optional<key_format> offsets_format;
  std::string garden_folder;

  bool search = false;  // runs the search rows in place of the sorts
  std::vector<std::uint64_t> table_counts;
  std::vector<std::uint64_t> query_counts;
  bool sorted_queries = false;

  std::vector<backend_kind> backends;
  std::vector<int> threads;
  std::size_t shared_memory_limit = 0;

  method timing_method;
  std::string json_path;
};

template <class T>
std::vector<T> chosen_or(const std::vector<T>& chosen, const std::vector<T>& usual) {
  return chosen.empty() ? usual : chosen;
}

/// "1000003", "2^20", "2^20+1", or a range such as "2^0..2^28", which doubles from its first size.
std::vector<std::uint64_t> parse_sizes(std::string_view text);

/// The options, or an exit status once help or a complaint has been printed.
std::variant<options, int> parse_command_line(int argument_count, const char* const* arguments);

}  // namespace lanewise::bench

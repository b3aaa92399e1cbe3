// With no sizes given, the rows are the four by which the search is judged.
#include "search_rows.hpp"

#include <fmt/core.h>

#include <cmath>
#include <cstdio>
#include <string>
#include <vector>

#include "search_measure.hpp"

namespace lanewise::bench {
namespace {

struct row_size {
  std::uint64_t count;
  std::uint64_t queries;
};

std::vector<row_size> sizes_of(const options& chosen, bool on_gpu) {
  const row_size usual{1 << 20, on_gpu ? 1U << 26 : 1U << 24};
  if (on_gpu && chosen.table_counts.empty() && chosen.query_counts.empty()) {
    return {{65'535, 32'768}, {65'535, usual.queries}, usual, {1 << 26, usual.queries}};
  }
  std::vector<row_size> sizes;
  for (const std::uint64_t count : chosen_or(chosen.table_counts, {usual.count})) {
    for (const std::uint64_t queries : chosen_or(chosen.query_counts, {usual.queries})) {
      sizes.push_back({count, queries});
    }
  }
  return sizes;
}

std::string cell(std::optional<double> microseconds) {
  if (!microseconds) return fmt::format(" {:>9}", "-");
  return fmt::format(" {:>9.{}f}", *microseconds, *microseconds < 100 ? 1 : 0);
}

void print_heading(std::string_view input, const search_workload& work, bool on_gpu) {
  fmt::print("\n{} {}, {} queries\n{:>10} {:>10} {:>9} {:>9}", name_of(work.type), input,
             work.sorted_queries ? "sorted" : "random", "table", "queries", on_gpu ? "Thrust" : "std",
             "no index");
  for (const std::string_view name : layout_names) fmt::print(" {:>9}", name);
  fmt::print(" {:>9} {:>9}\n", "cdf", "bucket");
}

void print_row(const search_workload& work, const search_times& times, bool with_build) {
  fmt::print("{:>10} {:>10}{}{}", work.count, work.queries, cell(times.peer), cell(times.no_index));
  for (const double microseconds : times.search) fmt::print("{}", cell(microseconds));
  fmt::print("{}{}", cell(times.cdf), cell(times.bucket));
  if (times.peer) fmt::print(" {:5.2f}x", times.speedup());
  const bool lost = times.peer && times.no_index > std::max(1.03 * *times.peer, *times.peer + 1);
  fmt::print("{}{}\n", lost ? " LOST" : "", times.correct ? "" : " WRONG");
  if (with_build) {
    fmt::print("{:>10} {:>10}{:20}", "", "build", "");
    for (const double microseconds : times.build) fmt::print("{}", cell(microseconds));
    fmt::print("{}\n", cell(times.cdf_build));
  }
  std::fflush(stdout);
}

bool run_input(rig& device, const options& chosen, search_workload work) {
  const bool on_gpu = device.entrants().front().where.memory() == memory_kind::cuda;
  work.sorted_queries = chosen.sorted_queries;
  print_heading(work.file != nullptr ? work.file->name : name_of(work.shape), work, on_gpu);
  bool correct = true;
  std::vector<double> speedups;
  for (const row_size size : sizes_of(chosen, on_gpu)) {
    const bool new_table = size.count != work.count;
    work.count = size.count;
    work.queries = size.queries;
    const search_times times = measure_search(device, work, chosen.timing_method);
    print_row(work, times, new_table);
    correct &= times.correct;
    if (times.peer) speedups.push_back(times.speedup());
  }
  double mean = 1;
  for (const double speedup : speedups) mean *= std::pow(speedup, 1.0 / double(speedups.size()));
  if (speedups.size() > 1) fmt::print("Geometric mean of the default layout over the peer: {:.2f}x\n", mean);
  return correct;
}

}  // namespace

bool run_search_rows(rig& device, const options& chosen) {
  fmt::print("Search on {}, in microseconds\n", device.entrants().front().where.device_name());
  bool correct = true;
  for (const std::string& path : chosen.key_paths) {
    const key_file file = read_key_file(
        path, chosen.types.empty() ? std::nullopt : std::optional(chosen.types.front()), chosen.format);
    correct &= run_input(device, chosen, {.type = file.type, .file = &file});
  }
  if (!chosen.key_paths.empty()) return correct;
  for (const key_type type : chosen_or(chosen.types, {key_type::u64})) {
    for (const distribution shape : chosen_or(chosen.shapes, {distribution::uniform})) {
      correct &= run_input(device, chosen, {.type = type, .shape = shape});
    }
  }
  return correct;
}

}  // namespace lanewise::bench

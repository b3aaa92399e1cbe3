// From options to the list of rows, and the named suites.
#include "suites.hpp"

#include <algorithm>
#include <filesystem>
#include <iterator>
#include <memory>
#include <stdexcept>
#include <utility>

namespace lanewise::bench {
namespace {

using enum distribution;
using enum key_type;
using enum operation;
using counts = std::vector<std::uint64_t>;
using plans = std::vector<segment_plan>;

constexpr std::uint64_t two_to(int exponent) { return std::uint64_t{1} << exponent; }

template <class T>
bool allows(const std::vector<T>& chosen, const T& value) {
  return chosen.empty() || std::ranges::count(chosen, value) != 0;
}

workload with_file(workload work, std::shared_ptr<const key_file> file) {
  work.type = file->type;
  work.count = file->count();
  work.file = std::move(file);
  return work;
}

// Distributions vary fastest, so that consecutive rows share a warm-up.
std::vector<workload> grid(const std::vector<workload>& jobs, const counts& sizes,
                           const std::vector<distribution>& shapes) {
  std::vector<workload> rows;
  for (workload work : jobs) {
    for (const std::uint64_t count : sizes) {
      for (const distribution shape : shapes) {
        work.count = count;
        work.shape = shape;
        rows.push_back(work);
      }
    }
  }
  return rows;
}

// Segments vary slowest, so that consecutive rows share their offsets.
std::vector<workload> in_segments(const std::vector<workload>& jobs, const plans& segments) {
  std::vector<workload> rows;
  for (const segment_plan& plan : segments) {
    for (const workload& work : jobs) rows.emplace_back(work).segments = plan;
  }
  return rows;
}

plans with_means(const counts& lengths) {
  plans segments;
  for (const std::uint64_t length : lengths) segments.push_back({segment_shape::mean, length});
  return segments;
}

workload garden_row(const options& chosen, const char* name, h100_figures h100) {
  auto file = std::make_shared<key_file>(read_key_file(std::filesystem::path(chosen.garden_folder) / name));
  return with_file({.task = sort_by_key, .value_bytes = 4, .h100 = h100}, std::move(file));
}

std::vector<workload> table_suite(const options& chosen) {
  std::vector<workload> rows;
  const auto add = [&](operation task, key_type type, distribution shape, int exponent, h100_figures h100) {
    rows.push_back({task, type, has_values(task) ? 4U : 0U, two_to(exponent), shape, nullptr, h100});
  };
  // The best peer is the fastest of CUB 3.0.1 and later, libcusort, moderngpu, PyTorch and CuPy.
  add(sort, u32, uniform, 10, {10.9, 6});
  add(sort, u32, uniform, 13, {20.1, 10});
  add(sort, u32, uniform, 16, {40.7, 18});
  add(sort, u32, uniform, 20, {64, 30});
  add(sort, u32, uniform, 24, {384, 220});
  add(sort, u32, uniform, 28, {5430, 3150});
  add(sort, f32, normal, 28, {5467, 3200});
  add(sort, u64, uniform, 20, {131, 42});
  add(sort, u64, uniform, 24, {1176, 420});
  add(sort, u64, uniform, 28, {16897, 6000});
  add(sort, f64, normal, 28, {16956, 6600});
  add(sort_by_key, u32, uniform, 20, {75, 37});
  add(sort_by_key, u32, uniform, 28, {8708, 5600});
  add(sort_by_key, u64, uniform, 28, {24880, 9500});

  if (!chosen.garden_folder.empty()) {
    rows.push_back(garden_row(chosen, "morton.u64", {587, 280}));
    rows.push_back(garden_row(chosen, "tile_depth.u64", {1017, 500}));
  }
  return rows;
}

std::vector<workload> sweep_suite(const options& chosen) {
  // One past a power of two is the worst fit for most tiles; 4,607 nearly fills the largest single tile of
  // CUB.
  counts sizes{1, 7, 101, 511, 1025, 2049, 4607};
  for (int exponent = 13; exponent <= 26; ++exponent) sizes.push_back(two_to(exponent) + 1);
  sizes.push_back(two_to(28) - 1);
  return grid(
      {{sort, u32}, {sort, f32}, {sort, u64}, {sort, f64}, {sort_by_key, u32, 4}, {sort_by_key, u64, 4}},
      chosen_or(chosen.counts, sizes), {all_distributions.begin(), all_distributions.end()});
}

std::vector<workload> segmented_suite(const options& chosen) {
  using enum segment_shape;
  std::vector<workload> table;
  const auto add = [&](const segment_plan& segments, std::uint64_t count, h100_figures h100) {
    table.push_back({sort_by_key, u32, 4, count, uniform, nullptr, h100, segments});
  };
  // The best peer is the fastest of CUB's routes, bb_segsort (which is not stable) and moderngpu.
  add({mean, 100}, 2'000'000, {127, 35});
  add({mean, 100}, 12'000'000, {307, 120});
  add({mean, 8}, two_to(26), {1269, 550});
  add({mean, 100}, two_to(26), {1241, 550});
  add({mean, 1000}, two_to(26), {2254, 750});
  add({mean, 10'000}, two_to(26), {3568, 1400});
  add({mean, 1'000'000}, two_to(26), {3569, 1700});
  add({pareto}, two_to(26), {4117, 1700});
  add({rows, 128'256}, 64 * 128'256, {531, 230});
  add({rows, 4096}, two_to(26), {1931, 700});
  if (!chosen.garden_folder.empty()) {
    workload& tiles = table.emplace_back(garden_row(chosen, "depth_by_tile.f32", {686, 250}));
    tiles.segments =
        read_offset_file(std::filesystem::path(chosen.garden_folder) / "tile_offsets.u32", tiles.count);
  }

  // Memory bandwidth limits these, so no sort can be much faster than their peer.
  const auto add_runs = [&](int exponent, h100_figures h100) {
    table.push_back({.count = two_to(exponent), .h100 = h100, .segments = {rows, 32}, .in_means = false});
  };
  add_runs(22, {16.2, 13});
  add_runs(28, {748, 740});
  return table;
}

std::vector<workload> segment_sweep_suite(const options& chosen) {
  counts lengths;
  for (std::uint64_t decade = 1; decade < 10'000'000; decade *= 10)
    lengths.insert(lengths.end(), {decade, 3 * decade});
  lengths.push_back(10'000'000);
  return in_segments(grid({{sort_by_key, u16, 4}, {sort_by_key, u32, 4}, {sort_by_key, u64, 4}},
                          chosen_or(chosen.counts, {two_to(24)}),
                          chosen_or(chosen.shapes, {uniform, normal, distinct_256, sorted})),
                     chosen_or(chosen.segments, with_means(lengths)));
}

std::vector<workload> cpu_suite(const options& chosen) {
  const auto of_jobs = [&](const std::vector<workload>& jobs) {
    return grid(jobs, chosen_or(chosen.counts, {two_to(24)}), chosen_or(chosen.shapes, {uniform}));
  };
  std::vector<workload> rows =
      of_jobs({{sort, u32}, {sort, f32}, {sort, u64}, {sort, f64}, {argsort, u32, 8}, {argsort, u64, 8}});
  std::ranges::copy(in_segments(of_jobs({{sort_by_key, u32, 4}, {sort_by_key, u64, 4}}),
                                chosen_or(chosen.segments, with_means({8, 100, 1000, 10'000, 1'000'000}))),
                    std::back_inserter(rows));
  return rows;
}

std::vector<workload> suite_rows(suite name, const options& chosen) {
  const std::vector<distribution> shapes = chosen_or(chosen.shapes, {uniform});
  switch (name) {
    case suite::table:
      return table_suite(chosen);
    case suite::sweep:
      return sweep_suite(chosen);
    case suite::host:
      return grid({{host_sort, f32}}, chosen_or(chosen.counts, parse_sizes("2^0..2^28")), shapes);
    case suite::cpu:
      return cpu_suite(chosen);
    case suite::segmented:
      return segmented_suite(chosen);
    case suite::segment_sweep:
      return segment_sweep_suite(chosen);
  }
  return {};
}

std::vector<workload> filtered(std::vector<workload> rows, const options& chosen) {
  std::erase_if(rows, [&](const workload& work) {
    return !(allows(chosen.operations, work.task) && allows(chosen.types, work.type) &&
             allows(chosen.counts, work.count) && allows(chosen.segments, work.segments) &&
             (work.file ? chosen.shapes.empty() : allows(chosen.shapes, work.shape)) &&
             (!has_values(work.task) || allows(chosen.value_sizes, work.value_bytes)));
  });
  if (rows.empty()) throw std::runtime_error("the filters match no row of the suite");
  return rows;
}

std::vector<workload> chosen_jobs(const options& chosen) {
  std::vector<workload> jobs;
  for (const operation task : chosen_or(chosen.operations, {sort})) {
    for (const key_type type : chosen_or(chosen.types, {task == host_sort ? f32 : u32})) {
      for (const std::size_t bytes : has_values(task) ? chosen_or(chosen.value_sizes, {4}) : counts{0}) {
        jobs.push_back({task, type, bytes});
      }
    }
  }
  return jobs;
}

std::vector<workload> custom_rows(const options& chosen) {
  const std::vector<workload> jobs = chosen_jobs(chosen);
  plans segments = chosen_or(chosen.segments, plans(1));
  if (chosen.key_paths.empty()) {
    return in_segments(grid(jobs, chosen_or(chosen.counts, {two_to(10), two_to(16), two_to(20), two_to(24)}),
                            chosen_or(chosen.shapes, {uniform})),
                       segments);
  }
  std::vector<workload> rows;
  const auto type = chosen.types.empty() ? std::nullopt : std::optional(chosen.types.front());
  for (const std::string& path : chosen.key_paths) {
    const auto file = std::make_shared<key_file>(read_key_file(path, type, chosen.format));
    if (!chosen.offsets_path.empty()) {
      segments = {
          read_offset_file(chosen.offsets_path, file->count(), chosen.offsets_type, chosen.offsets_format)};
    }
    for (const workload& work : in_segments(jobs, segments)) rows.push_back(with_file(work, file));
  }
  return rows;
}

}  // namespace

std::vector<row_group> plan_rows(const options& chosen, backend_kind best) {
  std::vector<row_group> groups;
  const auto add = [&](const std::vector<workload>& rows, backend_kind usual,
                       const std::vector<int>& threads) {
    for (const backend_kind backend : chosen_or(chosen.backends, {usual})) {
      // Rows with segments have another column and other peers, so they get a table of their own.
      for (const bool segmented : {false, true}) {
        row_group group{backend, chosen_or(chosen.threads, threads), rows};
        std::erase_if(group.rows, [&](const workload& work) { return bool(work.segments) != segmented; });
        if (!group.rows.empty()) groups.push_back(std::move(group));
      }
    }
  };
  if (chosen.suites.empty()) add(custom_rows(chosen), chosen.threads.empty() ? best : backend_kind::cpu, {0});
  for (const suite name : chosen.suites) {
    const std::vector<workload> rows = filtered(suite_rows(name, chosen), chosen);
    if (name == suite::cpu) {
      add(rows, backend_kind::cpu, {1, 2, 0});
    } else {
      add(rows, backend_kind::cuda, {0});
    }
  }
  return groups;
}

}  // namespace lanewise::bench

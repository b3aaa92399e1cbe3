// What one row of the benchmark measures, and what it finds.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "distributions.hpp"
#include "key_file.hpp"
#include "lanewise/context.hpp"
#include "segment_plan.hpp"

namespace lanewise::bench {

enum class operation : std::uint8_t { sort, sort_by_key, argsort, records, host_sort };

inline constexpr auto operation_names =
    std::to_array<std::string_view>({"sort", "sort_by_key", "argsort", "records", "host-sort"});

constexpr std::string_view name_of(operation task) { return operation_names[static_cast<std::size_t>(task)]; }
constexpr bool has_values(operation task) { return task != operation::sort && task != operation::host_sort; }

/// Microseconds on an H100 80GB HBM3. They are recorded figures, and say nothing about another device.
struct h100_figures {
  double best_peer = 0;
  double target = 0;
};

struct workload {
  operation task = operation::sort;
  key_type type = key_type::u32;
  std::size_t value_bytes = 0;  // of a value or an index
  std::uint64_t count = 0;
  distribution shape = distribution::uniform;
  std::shared_ptr<const key_file> file{};  // if set, its keys replace the distribution
  std::optional<h100_figures> h100{};
  segment_plan segments{};
  bool in_means = true;  // whether it counts towards the geometric means

  [[nodiscard]] std::string_view input_name() const { return file ? file->name : name_of(shape); }
  [[nodiscard]] int key_bits() const { return file ? file->key_bits : width_of(type); }
  [[nodiscard]] bool has_nan() const { return file && file->has_nan; }
};

struct timing {
  std::string name;
  double microseconds = 0;  // the median run
  int runs = 0;
  bool correct = true;  // in every run
};

struct result {
  workload work;
  std::string backend;
  int threads = 0;      // on the CPU
  std::string failure;  // why there are no timings, if there are none
  timing lanewise;
  std::vector<timing> peers;  // fastest first
  std::optional<timing> copy;
  std::vector<phase_time> phases;

  /// How many times faster Lanewise is than the fastest peer.
  [[nodiscard]] std::optional<double> speedup() const;

  [[nodiscard]] std::optional<double> speedup_over_h100_best() const;

  /// Whether a peer wins by more than noise: both 3% and 1 microsecond.
  [[nodiscard]] bool lost() const;

  /// Whether it ran, and every contender's every result was right.
  [[nodiscard]] bool passed() const;
};

/// The geometric mean of one kind of speedup, over the rows that have it.
std::optional<double> geometric_mean(const std::vector<result>& rows,
                                     std::optional<double> (result::*speedup)() const);

}  // namespace lanewise::bench

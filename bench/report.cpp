// Results as a table of one-line rows.
#include "report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <functional>
#include <iterator>
#include <string_view>

namespace lanewise::bench {
namespace {

constexpr std::size_t screenful = 30;
constexpr std::size_t worst_rows = 10;

std::string format_count(std::uint64_t count) {
  const bool as_power = count >= 1024 && std::has_single_bit(count);
  return as_power ? fmt::format("2^{}", std::countr_zero(count)) : std::to_string(count);
}

std::string format_time(double microseconds) {
  return fmt::format("{:.{}f}", microseconds, microseconds < 1 ? 2 : microseconds < 1000 ? 1 : 0);
}

std::string format_peer(const timing& peer, const timing& lanewise) {
  return fmt::format("{:>8} {:5.2f}x {:<9}", format_time(peer.microseconds),
                     peer.microseconds / lanewise.microseconds, peer.name);
}

// On the CPU every peer is another library. On the GPU they are CUB's routes, and only the fastest matters.
std::string format_peers(const result& row) {
  if (row.peers.empty()) return "  no peer";
  std::string text = ' ' + format_peer(row.peers.front(), row.lanewise);
  if (row.backend == "cpu") {
    for (std::size_t index = 1; index < row.peers.size(); ++index) {
      text += ' ' + format_peer(row.peers[index], row.lanewise);
    }
  } else if (row.work.key_bits() < width_of(row.work.type)) {
    text += fmt::format(" told {} bits", row.work.key_bits());
  }
  return text;
}

std::string format_marks(const result& row) {
  std::string text = row.lost() ? "  SLOWER" : "";
  std::vector<timing> all = row.peers;
  all.push_back(row.lanewise);
  if (row.copy) all.push_back(*row.copy);
  for (const timing& contender : all) {
    if (!contender.correct) text += "  WRONG RESULT: " + contender.name;
  }
  return text;
}

template <class Predicate>
std::vector<result> rows_where(const std::vector<result>& rows, Predicate predicate) {
  std::vector<result> matches;
  std::ranges::copy_if(rows, std::back_inserter(matches), predicate);
  std::ranges::stable_sort(matches, {}, &result::speedup);
  return matches;
}

std::string format_list(std::string_view title, const std::vector<result>& rows, std::size_t limit) {
  if (rows.empty()) return {};
  std::string text = fmt::format("\n{}:\n", title);
  for (std::size_t index = 0; index < std::min(limit, rows.size()); ++index) {
    text += format_row(rows[index]) + '\n';
  }
  return text;
}

}  // namespace

std::string format_workload(const workload& work) {
  std::string types(name_of(work.type));
  if (work.value_bytes != 0) types += fmt::format("+u{}", 8 * work.value_bytes);
  return fmt::format("{:<11} {:<8} {:>9} {:<14}{}", name_of(work.task), types, format_count(work.count),
                     work.input_name(), work.segments ? fmt::format(" {:<16}", work.segments.name()) : "");
}

std::string format_heading(const section& results) {
  return fmt::format(
      "{} on {}. Median microseconds; a ratio above 1 means Lanewise is faster.\n"
      "operation   types        count input          {}{}Lanewise     copy     peer  ratio\n",
      results.backend, results.device, results.segmented ? "segments         " : "",
      results.backend == "cpu" ? "threads " : "");
}

std::string format_row(const result& row) {
  std::string text = format_workload(row.work);
  if (row.threads != 0) text += fmt::format(" {:>7}", row.threads);
  if (!row.failure.empty()) return text + " FAILED: " + row.failure;

  text += fmt::format(" {:>8} {:>8}", format_time(row.lanewise.microseconds),
                      row.copy ? format_time(row.copy->microseconds) : "-");
  text += format_peers(row);
  if (const auto ratio = row.speedup_over_h100_best(); ratio && row.work.h100) {
    text += fmt::format("  H100: best {} ({:.2f}x), target {}", row.work.h100->best_peer, *ratio,
                        row.work.h100->target);
  }
  text.erase(text.find_last_not_of(' ') + 1);
  text += format_marks(row);
  if (!row.phases.empty()) text += "  |";
  for (const phase_time& phase : row.phases) {
    text += fmt::format(" {} {}", phase.name, format_time(phase.microseconds));
  }
  return text;
}

std::string format_summary(const std::vector<result>& rows) {
  const auto lost = rows_where(rows, &result::lost);
  const auto failed = rows_where(rows, std::not_fn(&result::passed));
  std::string text;
  if (rows.size() > screenful) {
    const auto others = rows_where(rows, [](const result& row) { return row.speedup() && !row.lost(); });
    text += format_list("Lowest ratios of the rows that no peer wins", others, worst_rows);
    text += format_list("Worst of the rows that a peer wins", lost, screenful);
    text += format_list("First of the wrong or failed rows", failed, screenful);
  }
  text += fmt::format("\nRows: {}. Wrong or failed: {}. Won by a peer beyond 3% and 1 us: {}.\n", rows.size(),
                      failed.size(), lost.size());
  if (const auto mean = geometric_mean(rows, &result::speedup)) {
    text += fmt::format("Geometric mean over the fastest peer in this run: {:.2f}x\n", *mean);
  }
  if (const auto mean = geometric_mean(rows, &result::speedup_over_h100_best)) {
    text += fmt::format("Geometric mean over the best peer's recorded H100 figures: {:.2f}x\n", *mean);
  }
  return text;
}

}  // namespace lanewise::bench

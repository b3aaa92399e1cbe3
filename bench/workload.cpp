// The figures that follow from a row's timings.
#include "workload.hpp"

#include <algorithm>
#include <cmath>

namespace lanewise::bench {

std::optional<double> result::speedup() const {
  if (peers.empty()) return std::nullopt;
  return peers.front().microseconds / lanewise.microseconds;
}

std::optional<double> result::speedup_over_h100_best() const {
  if (!work.h100 || backend != "cuda" || !failure.empty()) return std::nullopt;
  return work.h100->best_peer / lanewise.microseconds;
}

bool result::lost() const {
  if (peers.empty()) return false;
  const double peer = peers.front().microseconds;
  return lanewise.microseconds > std::max(peer * 1.03, peer + 1);
}

bool result::passed() const {
  return failure.empty() && lanewise.correct && std::ranges::all_of(peers, &timing::correct) &&
         (!copy || copy->correct);
}

std::optional<double> geometric_mean(const std::vector<result>& rows,
                                     std::optional<double> (result::*speedup)() const) {
  double logarithms = 0;
  int count = 0;
  for (const result& row : rows) {
    if (const auto ratio = (row.*speedup)(); ratio && row.work.in_means) {
      logarithms += std::log(*ratio);
      ++count;
    }
  }
  if (count == 0) return std::nullopt;
  return std::exp(logarithms / count);
}

}  // namespace lanewise::bench

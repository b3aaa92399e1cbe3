// Gives each key its rank among all keys of its type, then sorts (rank, position) pairs by comparison.
#include "reference.hpp"

#include <tbb/parallel_sort.h>

#include <utility>

#include "distributions.hpp"

namespace lanewise::test {
namespace {

std::uint64_t rank_of(std::uint64_t key, key_type type, bool stable) {
  if (bench::is_unsigned(type)) return key;
  const std::uint64_t sign = std::uint64_t{1} << (bench::width_of(type) - 1);
  const bool negative = key >= sign;
  if (!bench::is_float(type)) return negative ? key - sign : key + sign;

  // From the lowest: -infinity to -0, +0 to +infinity, positive NaNs rising, negative NaNs falling.
  const std::uint64_t infinity = bench::infinity_bits(type);
  const std::uint64_t magnitude = key & (sign - 1);
  const std::uint64_t positive_zero = infinity + 1;
  const bool is_nan = magnitude > infinity;
  if (stable && is_nan) return positive_zero + infinity + 1;
  if (!negative || (stable && magnitude == 0)) return positive_zero + magnitude;
  return is_nan ? positive_zero + sign + (sign - 1 - magnitude) : infinity - magnitude;
}

}  // namespace

std::vector<std::uint64_t> reference_order(const std::vector<std::uint64_t>& keys, key_type type,
                                           sort_kind kind, sort_order order,
                                           const std::vector<std::uint64_t>& bounds) {
  std::vector<std::pair<std::uint64_t, std::uint64_t>> ranked(keys.size());
  for (std::size_t position = 0; position < keys.size(); ++position) {
    const std::uint64_t rank = rank_of(keys[position], type, kind != sort_kind::keys);
    ranked[position] = {order == descending ? ~rank : rank, position};
  }
  for (std::size_t end = 1; end < bounds.size(); ++end) {
    tbb::parallel_sort(ranked.data() + bounds[end - 1], ranked.data() + bounds[end]);
  }
  std::vector<std::uint64_t> sources(keys.size());
  for (std::size_t position = 0; position < keys.size(); ++position)
    sources[position] = ranked[position].second;
  return sources;
}

std::vector<std::uint64_t> reference_bounds(segment_kind kind, const std::vector<std::uint64_t>& positions,
                                            std::uint64_t row_length, std::uint64_t items) {
  if (kind == segment_kind::offsets) return positions;
  std::vector<std::uint64_t> bounds{0};
  if (kind == segment_kind::heads) bounds.insert(bounds.end(), positions.begin(), positions.end());
  while (kind == segment_kind::rows && items - bounds.back() > row_length)
    bounds.push_back(bounds.back() + row_length);
  bounds.push_back(items);
  return bounds;
}

}  // namespace lanewise::test

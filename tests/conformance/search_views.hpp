// A kernel such as a user would write, which calls the views of an index and a CDF.
#pragma once

#include <cstdint>

#include "lanewise/search_view.hpp"

namespace lanewise::test {

struct view_answer {
  std::uint64_t lower;
  std::uint64_t upper;
  double cdf;
  std::uint64_t bucket;
};

inline constexpr std::uint64_t view_buckets = 100;

/// Enqueues on the default stream.
void ask_views(search_view<float> index, cdf_view<float> cdf, const float* queries, unsigned count,
               view_answer* answers);

}  // namespace lanewise::test

// One thread a query, in blocks that end in a partial warp.
#include "search_views.hpp"

namespace lanewise::test {
namespace {

__global__ void answer(search_view<float> index, cdf_view<float> cdf, const float* queries, unsigned count,
                       view_answer* answers) {
  const unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;
  if (thread >= count) return;
  const float key = queries[thread];
  answers[thread] = {index.lower_bound(key), index.upper_bound(key), cdf.evaluate(key),
                     cdf.bucket(key, view_buckets)};
}

}  // namespace

void ask_views(search_view<float> index, cdf_view<float> cdf, const float* queries, unsigned count,
               view_answer* answers) {
  constexpr unsigned threads = 77;
  answer<<<count / threads + 1, threads>>>(index, cdf, queries, count, answers);
}

}  // namespace lanewise::test

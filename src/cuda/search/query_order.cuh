// Sorted queries do not repay a temporary index, but only the device can see them. So both ways are enqueued,
// and every warp of their kernels makes the same test of whether its way is the one.
#pragma once

#include "cuda/search/code_array.cuh"

namespace lanewise::detail::gpu {

enum class query_order : uint8_t { any, rising, mixed };

template <class Code>
LANEWISE_DEVICE bool rises_across_warp(Code code) {
  const group::cuda_warp warp;
  return warp.ballot(code < warp.shuffle_up(code, 1)) == 0;
}

/// Judges by 32 queries. That decides only the speed: either way is right for any order.
template <class Code>
LANEWISE_DEVICE bool has_order(const code_array<Code>& queries, query_order wanted) {
  if (wanted == query_order::any) return true;
  const Code sample = queries[queries.count / warp_lanes * (threadIdx.x % warp_lanes)];
  return rises_across_warp(sample) == (wanted == query_order::rising);
}

}  // namespace lanewise::detail::gpu

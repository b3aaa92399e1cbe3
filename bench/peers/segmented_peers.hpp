// CUB's ways to sort many segments, behind plain functions.
#pragma once

#include "gpu_peers.hpp"

namespace lanewise::bench {

struct segmented_call {
  cub_call items;
  const std::uint32_t* offsets = nullptr;  // one more than there are segments
  std::uint64_t segment_count = 0;
};

struct segmented_route {
  std::string_view name;
  std::string_view key_name;
  std::size_t value_bytes = 0;
  bool accepts_nan = false;
  // As in CUB, a null scratch asks for its size.
  cudaError_t (*run)(void* scratch, std::size_t& scratch_bytes, const segmented_call& call) = nullptr;
};

/// These count items and segments in an `int`.
std::vector<segmented_route> cub_segmented_routes();

/// Radix sorts of "u96" keys: three 32-bit words, the lowest first.
std::vector<cub_route> cub_wide_radix_routes();

inline constexpr std::uint64_t warp_merge_run = 32;

/// Sorts each run of that many u32 keys. The count is a multiple of it.
cudaError_t cub_warp_merge(const cub_call& call);

}  // namespace lanewise::bench

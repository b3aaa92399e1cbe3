// The shapes of the sort's kernels, measured on an H100. On a GPU with less shared memory the same kernels
// run with fewer items a block.
#pragma once

#include "cuda/sort/block_sort.cuh"
#include "cuda/sort/partition.cuh"

namespace lanewise::detail::gpu {

struct sort_tuning {
  tile_shape tile;
  block_shape piece;
};

constexpr sort_tuning tuning_for(std::size_t code_bytes, bool stable) {
  if (code_bytes == 4 && !stable) return {{512, 24, 2}, {512, 15, 2, 12, 15}};
  if (code_bytes == 4) return {{512, 20, 2}, {512, 15, 2, 12, 15}};
  if (!stable) return {{512, 16, 2}, {512, 15, 2, 12, 15}};
  return {{512, 12, 2}, {512, 12, 2, 12, 13}};
}

// One block on its own is bound by latency, so these have many threads and little code.
inline constexpr block_shape tiny_shape{256, 4, 1, 10, 7};
inline constexpr block_shape short_shape{1024, 8, 1, 12, 9};
inline constexpr block_shape sample_shape{1024, 8, 1, 12, 9};

/// A piece holds about this many buckets, so a bucket may be as many times its mean length...
inline constexpr uint32_t buckets_per_piece = 4;
/// ...which one in ten million exceeds with this many samples for each.
inline constexpr uint32_t samples_per_bucket = 8;
/// The first of two levels is sampled more closely, because its buckets set the length of the second's rows.
inline constexpr uint32_t samples_per_parent = 16;

}  // namespace lanewise::detail::gpu

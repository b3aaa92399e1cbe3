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
  if (code_bytes == 4 && !stable) return {{256, 40, 3}, {256, 28, 4, 12, 15}};
  if (code_bytes == 4) return {{512, 16, 2}, {256, 20, 3, 12, 11}};
  if (!stable) return {{512, 16, 2}, {256, 24, 3, 12, 13}};
  return {{512, 12, 2}, {256, 16, 3, 12, 9}};
}

// One block on its own is bound by latency, so these have many threads and little code.
inline constexpr block_shape tiny_shape{256, 4, 1, 10, 5};
inline constexpr block_shape small_shape{512, 8, 1, 12, 9};
inline constexpr block_shape short_shape{512, 16, 1, 12, 17};
inline constexpr block_shape sample_shape{1024, 8, 1, 12, 9};

/// Three buckets of the mean length fit in a piece, with a little to spare...
constexpr uint32_t longest_mean_bucket(uint32_t piece_items) { return piece_items * 8 / 25; }
/// ...so only one in several million is longer than a piece, with this many samples for each.
inline constexpr uint32_t samples_per_bucket = 12;
/// The first of two levels is sampled more closely, because its buckets set the length of the second's rows.
inline constexpr uint32_t samples_per_parent = 32;

}  // namespace lanewise::detail::gpu

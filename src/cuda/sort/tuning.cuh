// The shapes of the sort's kernels, measured on an H100. On a GPU with less shared memory the same kernels
// run with fewer items a block.
#pragma once

#include "cuda/sort/block_sort.cuh"
#include "cuda/sort/stable_move.cuh"

namespace lanewise::detail::gpu {

struct sort_tuning {
  tile_shape tile;
  block_shape piece;
};

constexpr sort_tuning tuning_for(std::size_t code_bytes, bool stable) {
  if (code_bytes == 4 && !stable) return {{256, 40, 3}, {256, 28, 4, 11, 15}};
  if (code_bytes == 4) return {{512, 16, 2}, {256, 20, 3, 12, 11, 1}};
  if (!stable) return {{512, 16, 2}, {256, 24, 3, 11, 13}};
  return {{512, 12, 2}, {256, 16, 3, 12, 9}};
}

// One block on its own is bound by latency, so these have many threads and little code.
inline constexpr block_shape tiny_shape{256, 4, 1, 10, 5, 1};
inline constexpr block_shape small_shape{512, 8, 1, 12, 9};
inline constexpr block_shape sample_shape{1024, 8, 1, 12, 9, 1};
// For segments of up to 85 buckets, which may come in thousands, and for both levels of an input that has few
// children.
inline constexpr block_shape small_sample_shape{256, 4, 4, 10, 5};

inline constexpr uint32_t most_small_samples = small_sample_shape.threads * small_sample_shape.items;

inline constexpr tile_shape digit_shape{512, 16, 2};
inline constexpr int merge_blocks = 5;  // on one multiprocessor

// Shorter tiles and buckets would save less latency than their tables add.
inline constexpr uint32_t shortest_tile = 2048;
inline constexpr uint32_t shortest_bucket = 512;

constexpr block_shape span_shape(std::size_t code_bytes) {
  return code_bytes == 4 ? block_shape{256, 20, 3, 11, 11} : block_shape{256, 20, 2, 12, 11};
}

/// A window leaves room in its block for most last segments to run past its end.
constexpr uint32_t widest_window(uint32_t span_items, uint64_t mean_segment) {
  return span_items - static_cast<uint32_t>(lesser<uint64_t>(3 * mean_segment, span_items / 8));
}

constexpr uint32_t narrowest_window(uint32_t span_items) { return span_items / 4; }

constexpr tile_shape row_shape(std::size_t code_bytes, bool stable) {
  return {32, code_bytes == 4 && !stable ? 32 : 16, code_bytes == 4 && !stable ? 32 : 24};
}

/// A network's work for each item grows as its padding and as the square of its levels. Rows that would need
/// more than this go faster through bins.
constexpr uint32_t most_network_work(std::size_t code_bytes, bool stable) {
  if (code_bytes == 4) return stable ? 65 : 160;
  return stable ? 50 : 92;
}

/// Narrow keys go by digits from these counts on.
constexpr uint64_t fewest_keys_by_digits(std::size_t key_bytes) { return key_bytes == 1 ? 16'385 : 65'537; }

}  // namespace lanewise::detail::gpu

// The shapes of the image kernels, as measured on an H100.
#pragma once

#include "lanewise/group/cuda.hpp"

namespace lanewise::detail::gpu {

#ifndef T_THREADS
#define T_THREADS 512
#define T_BATCH 4
#define T_BLOCKS 2
#define T_DRY 1
#endif
using image_block = group::cuda_block<T_THREADS>;
using conclusion_block = group::cuda_block<256>;

inline constexpr int image_blocks_per_multiprocessor = T_BLOCKS;

/// Loads that a thread has in flight.
inline constexpr int vectors_per_batch = T_BATCH;
inline constexpr int texels_per_batch = 8;

}  // namespace lanewise::detail::gpu

// The shapes of the image kernels, as measured on an H100.
#pragma once

#include "lanewise/group/cuda.hpp"

namespace lanewise::detail::gpu {

using image_block = group::cuda_block<512>;
using conclusion_block = group::cuda_block<256>;

/// A second block would halve the registers, and the float and sRGB kernels would spill.
inline constexpr int image_blocks_per_multiprocessor = 1;

/// Loads that a thread has in flight.
inline constexpr int vectors_per_batch = 8;
inline constexpr int texels_per_batch = 8;

}  // namespace lanewise::detail::gpu

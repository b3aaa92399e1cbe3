// What image statistics are timed beside: a plain read of the same bytes, and CUB's sum. Also CUDA arrays.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>

#include "lanewise/image.hpp"

namespace lanewise::bench {

/// Reads every byte with `threads` threads and keeps nothing.
void read_on_host(span<const std::byte> bytes, int threads);

// The rest is defined only in a build with CUDA.

/// The same on the device. It only enqueues.
void read_on_device(span<const std::byte> bytes, cuda_stream stream);

/// Enqueues `cub::DeviceReduce` for the per-channel sum alone, over an image without padding. It adds codes:
/// signs, scales and the sRGB curve are not on its clock.
std::function<void()> cub_sum(const context& where, const image_view& source, cuda_stream stream);

/// A copy of the image in a CUDA array.
std::shared_ptr<cudaArray> make_array(const image_view& source);

}  // namespace lanewise::bench

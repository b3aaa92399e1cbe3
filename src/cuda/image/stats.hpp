// Image statistics on CUDA, as the back end calls them.
#pragma once

#include <cstddef>

#include "core/image_job.hpp"
#include "cuda/sort/engine.hpp"

namespace lanewise::detail::gpu {

struct device;

std::size_t image_scratch_bytes(const device_limits& device);

/// Enqueues kernels and nothing else. The device can reach every address in the job, and scratch may hold
/// anything.
void enqueue_image_stats(const image_job& job, const device_limits& device, void* scratch,
                         const launch_queue& queue);

/// Also stages what is on the host, and takes scratch from the pool if it is null.
void run_image_job(const image_job& job, void* scratch, device& gpu, const launch_queue& queue);

}  // namespace lanewise::detail::gpu

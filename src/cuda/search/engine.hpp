// The CUDA search. These functions enqueue kernels and nothing else; all of a job's arrays are on the device.
#pragma once

#include <cstdint>

#include "core/search_job.hpp"
#include "cuda/sort/engine.hpp"

namespace lanewise::detail::gpu {

void enqueue_sampling(const sample_job& job, const device_limits& device, const launch_queue& queue);

/// Only an index of samples needs `faults`.
void enqueue_index(const index_job& job, std::uint32_t* faults, const device_limits& device,
                   const launch_queue& queue);

/// `scratch` has the job's `scratch_bytes`.
void enqueue_search(search_job job, void* scratch, const device_limits& device, const launch_queue& queue);

}  // namespace lanewise::detail::gpu

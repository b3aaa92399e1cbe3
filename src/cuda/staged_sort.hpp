// A CUDA sort with some or all of its arrays in host memory.
#pragma once

#include "core/backend.hpp"
#include "core/sort_job.hpp"
#include "cuda/device.hpp"
#include "cuda/sort/engine.hpp"

namespace lanewise::detail::gpu {

/// Returns when the result is complete. Null scratch asks for the pool's.
void staged_sort(const sort_job& job, host_arrays on_host, void* scratch, device& gpu,
                 const launch_queue& queue);

}  // namespace lanewise::detail::gpu

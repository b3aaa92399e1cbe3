// The CUDA sort, as the back end calls it.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>

#include "core/sort_job.hpp"
#include "cuda/sort/handicap.hpp"

namespace lanewise::detail::gpu {

struct device_limits {
  int multiprocessors = 0;
  int compute_capability = 0;    // 90 for sm_90
  std::size_t shared_bytes = 0;  // the most that one block may use
  sort_handicap handicap;
};

// Where kernels are enqueued. `before_phase`, if set, is told the name of each phase before its launch.
struct launch_queue {
  cudaStream_t stream = nullptr;
  void (*before_phase)(void* observer, const char* name) = nullptr;
  void* observer = nullptr;
};

/// A pure function of the job's shape: its pointers are not read.
std::size_t sort_scratch_bytes(const sort_job& job, const device_limits& device);

/// Enqueues kernels and nothing else. Scratch is aligned to 256 bytes and may hold anything.
void enqueue_sort(const sort_job& job, const device_limits& device, void* scratch, const launch_queue& queue);

}  // namespace lanewise::detail::gpu

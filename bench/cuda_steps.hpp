// The kernels that prepare and check a run on the GPU. These functions only enqueue.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>

#include "composite.hpp"
#include "items.hpp"
#include "search_steps.hpp"

namespace lanewise::bench {

struct step_queue {
  cudaStream_t stream = nullptr;
  int multiprocessors = 0;
};

/// Runs a step on every item, and adds the tallies to `total` in device memory.
cudaError_t enqueue_sum(const draw_step& step, tally* total, const step_queue& queue);
cudaError_t enqueue_sum(const answer_step& step, tally* total, const step_queue& queue);
cudaError_t enqueue_sum(const fill_step& step, tally* total, const step_queue& queue);
cudaError_t enqueue_sum(const check_step& step, tally* total, const step_queue& queue);

/// Runs a step on every item.
cudaError_t enqueue_each(const pack_step& step, const step_queue& queue);
cudaError_t enqueue_each(const unpack_step& step, const step_queue& queue);

/// Reads a block of zeros. If it is larger than the L2 cache, only its clean lines are left there.
cudaError_t enqueue_cache_refill(std::byte* zeros, std::size_t bytes, const step_queue& queue);

}  // namespace lanewise::bench

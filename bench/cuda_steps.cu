// The kernels that prepare and check a run on the GPU.
#include <algorithm>
#include <cstdint>
#include <cuda/atomic>

#include "cuda_steps.hpp"

namespace lanewise::bench {
namespace {

constexpr unsigned warp_size = 32;
constexpr unsigned block_threads = 256;
constexpr unsigned blocks_per_multiprocessor = 8;

unsigned blocks_for(std::uint64_t count, const step_queue& queue) {
  const std::uint64_t resident = std::uint64_t{blocks_per_multiprocessor} * queue.multiprocessors;
  return static_cast<unsigned>(std::min(count / block_threads + 1, resident));
}

__device__ std::uint64_t first_index() { return blockIdx.x * block_threads + threadIdx.x; }
__device__ std::uint64_t grid_threads() { return gridDim.x * block_threads; }

// Called by whole warps.
__device__ void add_across_grid(std::uint64_t& total, std::uint64_t share) {
  for (unsigned distance = warp_size / 2; distance > 0; distance /= 2) {
    share += __shfl_down_sync(~0U, share, distance);
  }
  if (threadIdx.x % warp_size == 0 && share != 0) {
    ::cuda::atomic_ref<std::uint64_t, ::cuda::thread_scope_device>(total).fetch_add(
        share, ::cuda::memory_order_relaxed);
  }
}

template <class Step>
__global__ void __launch_bounds__(block_threads) sum_kernel(const Step step, tally* total) {
  tally share;
  for (std::uint64_t index = first_index(); index < step.items.count; index += grid_threads()) {
    share = share + step(index);
  }
  if (total == nullptr) return;
  add_across_grid(total->fingerprint, share.fingerprint);
  add_across_grid(total->negative_zeros, share.negative_zeros);
  add_across_grid(total->misplaced, share.misplaced);
}

__global__ void __launch_bounds__(block_threads) refill_kernel(uint4* zeros, std::uint64_t count) {
  unsigned seen = 0;
  for (std::uint64_t index = first_index(); index < count; index += grid_threads()) {
    const uint4 words = __ldcg(zeros + index);
    seen |= words.x | words.y | words.z | words.w;
  }
  if (seen != 0) zeros->x = seen;  // never true, but the compiler must keep the loads
}

template <class Step>
cudaError_t launch_sum(const Step& step, tally* total, const step_queue& queue) {
  sum_kernel<<<blocks_for(step.items.count, queue), block_threads, 0, queue.stream>>>(step, total);
  return cudaGetLastError();
}

}  // namespace

cudaError_t enqueue_sum(const draw_step& step, tally* total, const step_queue& queue) {
  return launch_sum(step, total, queue);
}

cudaError_t enqueue_sum(const answer_step& step, tally* total, const step_queue& queue) {
  return launch_sum(step, total, queue);
}

cudaError_t enqueue_sum(const fill_step& step, tally* total, const step_queue& queue) {
  return launch_sum(step, total, queue);
}

cudaError_t enqueue_sum(const check_step& step, tally* total, const step_queue& queue) {
  return launch_sum(step, total, queue);
}

// These steps tally nothing, so no total is touched.
cudaError_t enqueue_each(const pack_step& step, const step_queue& queue) {
  return launch_sum(step, nullptr, queue);
}

cudaError_t enqueue_each(const unpack_step& step, const step_queue& queue) {
  return launch_sum(step, nullptr, queue);
}

cudaError_t enqueue_cache_refill(std::byte* zeros, std::size_t bytes, const step_queue& queue) {
  const std::uint64_t count = bytes / sizeof(uint4);
  refill_kernel<<<blocks_for(count, queue), block_threads, 0, queue.stream>>>(reinterpret_cast<uint4*>(zeros),
                                                                              count);
  return cudaGetLastError();
}

}  // namespace lanewise::bench

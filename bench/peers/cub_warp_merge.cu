// Runs of 32 keys, sorted by cub::WarpMergeSort with four threads to a run.
#include <cstdint>
#include <cub/warp/warp_merge_sort.cuh>
#include <cuda/std/functional>

#include "segmented_peers.hpp"

namespace lanewise::bench {
namespace {

constexpr int block_threads = 256;
constexpr int thread_items = 8;
constexpr int run_threads = warp_merge_run / thread_items;

// The threads of a run leave together, and CUB's barriers span only those.
__global__ void __launch_bounds__(block_threads)
    warp_merge_kernel(const uint4* __restrict__ in, uint4* __restrict__ out, std::uint64_t threads) {
  using run_sort = cub::WarpMergeSort<std::uint32_t, thread_items, run_threads>;
  __shared__ run_sort::TempStorage storage[block_threads / run_threads];
  const std::uint64_t thread = std::uint64_t{blockIdx.x} * block_threads + threadIdx.x;
  if (thread >= threads) return;

  const uint4 front = in[2 * thread];
  const uint4 back = in[2 * thread + 1];
  std::uint32_t keys[thread_items] = {front.x, front.y, front.z, front.w, back.x, back.y, back.z, back.w};
  run_sort(storage[threadIdx.x / run_threads]).Sort(keys, ::cuda::std::less<std::uint32_t>());
  out[2 * thread] = {keys[0], keys[1], keys[2], keys[3]};
  out[2 * thread + 1] = {keys[4], keys[5], keys[6], keys[7]};
}

}  // namespace

cudaError_t cub_warp_merge(const cub_call& call) {
  const std::uint64_t threads = call.count / thread_items;
  const auto blocks = static_cast<unsigned>((threads + block_threads - 1) / block_threads);
  warp_merge_kernel<<<blocks, block_threads, 0, call.stream>>>(static_cast<const uint4*>(call.keys_in),
                                                               static_cast<uint4*>(call.keys_out), threads);
  return cudaGetLastError();
}

}  // namespace lanewise::bench

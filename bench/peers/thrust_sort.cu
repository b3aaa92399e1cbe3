// Thrust sorting a host array. Its memory is allocated beforehand, as Lanewise's pool is after one call.
#include <thrust/sort.h>
#include <thrust/system/cuda/error.h>
#include <thrust/system/cuda/execution_policy.h>
#include <thrust/system_error.h>

#include <new>

#include "gpu_peers.hpp"

namespace lanewise::bench {
namespace {

// thrust::sort makes one allocation.
struct single_block_allocator {
  using value_type = char;

  char* block;
  std::size_t block_bytes;

  char* allocate(std::ptrdiff_t bytes) {
    if (static_cast<std::size_t>(bytes) > block_bytes) throw std::bad_alloc();
    block_bytes = 0;
    return block;
  }

  void deallocate(char* /*pointer*/, std::size_t /*bytes*/) {}
};

}  // namespace

// A second copy of the keys, and ample room for the radix sort's counters.
std::size_t thrust_scratch_bytes(std::size_t count) { return count * sizeof(float) * 5 / 4 + (16 << 20); }

void thrust_sort_host(float* host, float* device, std::size_t count, void* scratch, cudaStream_t stream) {
  const auto check = [](cudaError_t status) {
    if (status != cudaSuccess) throw thrust::system_error(status, thrust::cuda_category());
  };
  single_block_allocator allocator{static_cast<char*>(scratch), thrust_scratch_bytes(count)};
  check(cudaMemcpyAsync(device, host, count * sizeof(float), cudaMemcpyHostToDevice, stream));
  thrust::sort(thrust::cuda::par_nosync(allocator).on(stream), device, device + count);
  check(cudaMemcpyAsync(host, device, count * sizeof(float), cudaMemcpyDeviceToHost, stream));
  check(cudaStreamSynchronize(stream));
}

}  // namespace lanewise::bench

// Allocation on the device, and what happens when it is full.
#include "cuda/memory_pool.hpp"

#include <cstdint>
#include <limits>

#include "core/validation.hpp"
#include "cuda/check.hpp"
#include "cuda/stream.hpp"

namespace lanewise::detail::gpu {

memory_pool::memory_pool(int device) {
  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location.type = cudaMemLocationTypeDevice;
  properties.location.id = device;
  cudaMemPool_t handle = nullptr;
  check(cudaMemPoolCreate(&handle, &properties), "creating the scratch pool");
  pool_.reset(handle);

  // By default a pool empties itself at every wait, and mapping the memory again costs more than a sort.
  std::uint64_t keep_bytes = std::numeric_limits<std::uint64_t>::max();
  check(cudaMemPoolSetAttribute(handle, cudaMemPoolAttrReleaseThreshold, &keep_bytes),
        "configuring the scratch pool");
}

template <class Allocate>
void* memory_pool::allocate_or_trim(std::size_t bytes, cudaStream_t stream, const Allocate& allocate) const {
  // The first trim may make room. The second returns what the pool gathered during a failed attempt.
  for (int attempt = 0; attempt < 2; ++attempt) {
    void* data = nullptr;
    const cudaError_t status = allocate(&data);
    if (status == cudaSuccess) return data;
    if (status != cudaErrorMemoryAllocation || is_capturing(stream)) {
      throw_status(status, "allocating device memory");
    }
    cudaGetLastError();
    trim(stream);
  }
  std::size_t free_bytes = 0;
  std::size_t device_bytes = 0;
  check(cudaMemGetInfo(&free_bytes, &device_bytes), "querying device memory");
  fail(error_code::out_of_memory, "out of GPU memory: ", bytes, " bytes are needed, and ", free_bytes, " of ",
       device_bytes, " are free");
}

memory_pool::block memory_pool::borrow(std::size_t bytes, cudaStream_t stream) const {
  const auto allocate = [&](void** data) {
    return cudaMallocFromPoolAsync(data, bytes, pool_.get(), stream);
  };
  return {bytes == 0 ? nullptr : static_cast<std::byte*>(allocate_or_trim(bytes, stream, allocate)),
          {stream}};
}

void* memory_pool::allocate_lasting(std::size_t bytes, cudaStream_t stream) const {
  return allocate_or_trim(bytes, stream, [&](void** data) { return cudaMalloc(data, bytes); });
}

void memory_pool::trim(cudaStream_t stream) const {
  synchronize(stream);
  check(cudaMemPoolTrimTo(pool_.get(), 0), "trimming the scratch pool");
}

}  // namespace lanewise::detail::gpu

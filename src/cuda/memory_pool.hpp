// Scratch in stream order. CUDA's allocator knows when one stream may reuse what another has freed, and
// during a capture it gives the graph allocation nodes of its own, so a graph never refers to the pool.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <memory>

#include "cuda/handles.hpp"

namespace lanewise::detail::gpu {

class memory_pool {
 public:
  struct free_in_stream_order {
    cudaStream_t stream;
    void operator()(std::byte* data) const noexcept { cudaFreeAsync(data, stream); }
  };

  /// Valid for the work that is enqueued on its stream before it is destroyed.
  using block = std::unique_ptr<std::byte, free_in_stream_order>;

  explicit memory_pool(int device);

  /// Asks nothing of CUDA for 0 bytes.
  [[nodiscard]] block borrow(std::size_t bytes, cudaStream_t stream) const;

  /// Memory from outside the pool, for `cudaFree`: a buffer may outlive any stream.
  [[nodiscard]] void* allocate_lasting(std::size_t bytes, cudaStream_t stream) const;

  /// Waits for the stream, so that its blocks are idle, and gives idle memory back to the device.
  void trim(cudaStream_t stream) const;

 private:
  template <class Allocate>
  void* allocate_or_trim(std::size_t bytes, cudaStream_t stream, const Allocate& allocate) const;

  owned<cudaMemPool_t, cudaMemPoolDestroy> pool_;
};

}  // namespace lanewise::detail::gpu

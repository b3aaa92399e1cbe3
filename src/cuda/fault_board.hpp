// Where kernels report faults. The words are in mapped host memory, so looking for one costs the host a few
// loads and no CUDA call. They belong to a stream and last as long as its device, because both captured
// graphs and work in flight outlive the contexts that `with_stream` makes.
#pragma once

#include <cuda_runtime_api.h>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <map>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "cuda/handles.hpp"

namespace lanewise::detail::gpu {

/// Safe to use from any thread.
class fault_board {
 public:
  /// One stream's words. Null until a call needs them, so that other programs pin no memory.
  using slot = std::atomic<std::uint32_t*>;

  /// Makes no CUDA call.
  [[nodiscard]] slot& slot_of(cudaStream_t stream);

  /// One word for each `fault`, for a kernel. The device must be current. It may be called during a capture.
  [[nodiscard]] std::uint32_t* words_of(slot& owner);

  [[nodiscard]] static bool has_fault(const slot& owner);

  /// Clears the words, and throws if any was set. The work that set them must have finished.
  static void throw_faults(const slot& owner);

 private:
  std::mutex mutex_;
  std::map<std::pair<cudaStream_t, std::thread::id>, slot> slots_;
  std::vector<owned<std::uint32_t*, cudaFreeHost>> pages_;
  std::size_t slots_filled_ = 0;
};

}  // namespace lanewise::detail::gpu

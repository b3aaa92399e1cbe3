// Moves ordinary host memory to and from the device through a ring of pinned slots: threads fill or drain
// one slot while the copy engine works on the others.
#pragma once

#include <cuda_runtime_api.h>

#include <array>
#include <cstddef>
#include <list>
#include <mutex>

#include "cuda/handles.hpp"

namespace lanewise::detail::gpu {

struct pinned_ring {
  static constexpr std::size_t slots = 4;

  owned<std::byte*, cudaFreeHost> memory;
  std::size_t slot_bytes = 0;
  std::array<event, slots> copied;  // each follows the latest copy to or from its slot
};

/// Pinning takes milliseconds, so rings are kept. Contexts that share a pool each take one for a call.
class idle_rings {
 public:
  /// One ring in a list node of its own, so that giving it back cannot fail.
  using lease = std::list<pinned_ring>;

  [[nodiscard]] lease take(std::size_t slot_bytes);
  void put(lease ring) noexcept;
  void clear();

 private:
  std::mutex mutex_;
  std::list<pinned_ring> rings_;
};

enum class host_memory : bool { pageable, pinned };

/// Refuses device memory, which a `std::span` or a forgotten `cuda_span` would pass off as the host's.
host_memory classify_host_memory(const void* data, std::size_t bytes);

/// The use of one ring for one call. Everything that can run out is acquired by the constructor.
class host_transfer {
 public:
  /// Every slot holds at least this much.
  static constexpr std::size_t smallest_slot_bytes = std::size_t{256} << 10;

  /// `array_bytes` is the size of the largest array to be moved.
  host_transfer(idle_rings& rings, cudaStream_t stream, std::size_t array_bytes);
  host_transfer(const host_transfer&) = delete;
  host_transfer& operator=(const host_transfer&) = delete;
  ~host_transfer();

  /// Kernels can use a slot directly, at this same address.
  [[nodiscard]] std::byte* slot(std::size_t index) const;

  void upload(const std::byte* host, host_memory kind, std::byte* device, std::size_t bytes);
  void download(const std::byte* device, std::byte* host, host_memory kind, std::size_t bytes);

  /// Waits for the stream. Transfers are complete only after this.
  void finish();

 private:
  void enqueue_copy(const std::byte* from, std::byte* to, std::size_t bytes) const;
  void mark_slot(std::size_t index) const;
  void await_slot(std::size_t index) const;

  idle_rings& rings_;
  cudaStream_t stream_;
  idle_rings::lease ring_;
  std::size_t chunks_uploaded_ = 0;
  bool finished_ = false;
};

}  // namespace lanewise::detail::gpu

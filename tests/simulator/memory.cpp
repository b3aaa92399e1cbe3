// The stand-in runtime's memory: poisoned, guarded, and limited, so that running out can be tested.
#include <cstring>
#include <map>
#include <memory>
#include <utility>

#include "guarded_memory.hpp"
#include "runtime.hpp"
#include "simulator.hpp"

namespace lanewise::simulator {
namespace {

struct heap {
  std::size_t capacity = 0;
  std::size_t used = 0;
  std::map<const void*, std::unique_ptr<guarded_memory>> allocations{};

  cudaError_t allocate(void** data, std::size_t bytes) {
    const std::scoped_lock lock(device_mutex);
    *data = nullptr;
    if (bytes > free_bytes()) return report(cudaErrorMemoryAllocation);
    if (bytes == 0) return cudaSuccess;
    auto memory = std::make_unique<guarded_memory>(bytes);
    *data = memory->place(bytes, 256);
    allocations.emplace(*data, std::move(memory));
    used += bytes;
    return cudaSuccess;
  }

  cudaError_t release(void* data) {
    const std::scoped_lock lock(device_mutex);
    if (data == nullptr) return cudaSuccess;
    const auto removed = allocations.extract(data);
    if (removed.empty()) return report(cudaErrorInvalidValue);
    used -= removed.mapped()->placed().size();
    return cudaSuccess;
  }

  [[nodiscard]] std::size_t free_bytes() const { return capacity > used ? capacity - used : 0; }

  /// The bytes from `data` to the end of its allocation, or 0 if it is in none.
  [[nodiscard]] std::size_t room_at(const void* data) const {
    const auto above = allocations.upper_bound(data);
    if (above == allocations.begin()) return 0;
    const std::span<const std::byte> bytes = std::prev(above)->second->placed();
    const std::byte* end = bytes.data() + bytes.size();
    return data < end ? static_cast<std::size_t>(end - static_cast<const std::byte*>(data)) : 0;
  }
};

// Never destroyed, because static objects elsewhere may free their memory later.
heap& device_heap = *new heap{.capacity = std::size_t{4} << 30};
heap& pinned_heap = *new heap{.capacity = std::size_t{4} << 30};

bool runs_past_allocation(const void* data, std::size_t bytes) {
  const std::size_t room = device_heap.room_at(data) + pinned_heap.room_at(data);
  return room != 0 && bytes > room;
}

}  // namespace

std::size_t set_memory_capacity(std::size_t bytes) {
  const std::scoped_lock lock(device_mutex);
  return std::exchange(device_heap.capacity, bytes);
}

bool check_allocation_guards() {
  bool intact = true;
  for (const auto& [data, memory] : device_heap.allocations) intact &= memory->check_guards();
  return intact;
}

}  // namespace lanewise::simulator

using namespace lanewise::simulator;

cudaError_t cudaMalloc(void** data, std::size_t bytes) { return device_heap.allocate(data, bytes); }

cudaError_t cudaFree(void* data) { return device_heap.release(data); }

cudaError_t cudaHostAlloc(void** data, std::size_t bytes, unsigned /*flags*/) {
  return pinned_heap.allocate(data, bytes);
}

cudaError_t cudaFreeHost(void* data) { return pinned_heap.release(data); }

cudaError_t cudaMemGetInfo(std::size_t* free_bytes, std::size_t* total_bytes) {
  const std::scoped_lock lock(device_mutex);
  *free_bytes = device_heap.free_bytes();
  *total_bytes = device_heap.capacity;
  return cudaSuccess;
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind /*kind*/,
                            cudaStream_t /*stream*/) {
  if (bytes == 0) return cudaSuccess;
  const std::scoped_lock lock(device_mutex);
  if (runs_past_allocation(to, bytes) || runs_past_allocation(from, bytes))
    return report(cudaErrorInvalidValue);
  std::memcpy(to, from, bytes);
  return cudaSuccess;
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* address) {
  const std::scoped_lock lock(device_mutex);
  attributes->type = cudaMemoryTypeUnregistered;
  if (pinned_heap.room_at(address) != 0) attributes->type = cudaMemoryTypeHost;
  if (device_heap.room_at(address) != 0) attributes->type = cudaMemoryTypeDevice;
  return cudaSuccess;
}

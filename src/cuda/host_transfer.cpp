// The two pipelines, and the size of their chunks.
#include "cuda/host_transfer.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "core/parallel_copy.hpp"
#include "core/validation.hpp"
#include "cuda/check.hpp"
#include "cuda/stream.hpp"

namespace lanewise::detail::gpu {
namespace {

// Nothing overlaps the first chunk, so there should be several. Small ones are dominated by the calls
// that move them, and large ones push the ring out of the host's cache.
std::size_t chunk_bytes_for(std::size_t bytes) {
  constexpr std::size_t largest_slot_bytes = std::size_t{8} << 20;
  return std::clamp(std::bit_ceil(bytes / pinned_ring::slots), host_transfer::smallest_slot_bytes,
                    largest_slot_bytes);
}

pinned_ring make_ring(std::size_t slot_bytes) {
  pinned_ring ring;
  void* memory = nullptr;
  check(cudaHostAlloc(&memory, pinned_ring::slots * slot_bytes, cudaHostAllocMapped), "pinning host memory");
  ring.memory.reset(static_cast<std::byte*>(memory));
  ring.slot_bytes = slot_bytes;
  for (event& copied : ring.copied) copied = make_event(cudaEventDisableTiming);
  return ring;
}

cudaMemoryType type_of(const void* address) {
  cudaPointerAttributes attributes{};
  check(cudaPointerGetAttributes(&attributes, address), "inspecting a host pointer");
  return attributes.type;
}

}  // namespace

idle_rings::lease idle_rings::take(std::size_t slot_bytes) {
  lease ring;
  if (const std::scoped_lock lock(mutex_); !rings_.empty()) ring.splice(ring.end(), rings_, rings_.begin());
  if (ring.empty() || ring.front().slot_bytes < slot_bytes) {
    ring.clear();
    ring.push_back(make_ring(slot_bytes));
  }
  return ring;
}

void idle_rings::put(lease ring) noexcept {
  const std::scoped_lock lock(mutex_);
  rings_.splice(rings_.begin(), ring);
}

void idle_rings::clear() {
  const std::scoped_lock lock(mutex_);
  rings_.clear();
}

host_memory classify_host_memory(const void* data, std::size_t bytes) {
  const cudaMemoryType type = type_of(data);
  if (type == cudaMemoryTypeDevice) {
    refuse(data, " is device memory, but was passed as host memory; wrap it in cuda_span");
  }
  const bool pinned =
      type == cudaMemoryTypeHost && type_of(static_cast<const std::byte*>(data) + bytes - 1) == type;
  return pinned ? host_memory::pinned : host_memory::pageable;
}

host_transfer::host_transfer(idle_rings& rings, cudaStream_t stream, std::size_t array_bytes)
    : rings_(rings), stream_(stream) {
  require_not_capturing(stream, "a call on host memory");
  ring_ = rings.take(chunk_bytes_for(array_bytes));
}

host_transfer::~host_transfer() {
  // After an error, copies may still be in flight.
  if (!finished_) cudaStreamSynchronize(stream_);
  rings_.put(std::move(ring_));
}

void host_transfer::finish() {
  synchronize(stream_);
  finished_ = true;
}

std::byte* host_transfer::slot(std::size_t index) const {
  return ring_.front().memory.get() + index % pinned_ring::slots * ring_.front().slot_bytes;
}

void host_transfer::upload(const std::byte* host, host_memory kind, std::byte* device, std::size_t bytes) {
  if (kind == host_memory::pinned) return enqueue_copy(host, device, bytes);
  const std::size_t chunk_bytes = chunk_bytes_for(bytes);
  for (std::size_t offset = 0; offset < bytes; offset += chunk_bytes) {
    const std::size_t chunk = chunks_uploaded_++;
    const std::size_t size = std::min(chunk_bytes, bytes - offset);
    if (chunk >= pinned_ring::slots) await_slot(chunk);
    parallel_copy(host + offset, slot(chunk), size);
    enqueue_copy(slot(chunk), device + offset, size);
    mark_slot(chunk);
  }
}

// Slots need no wait before their first chunk: the stream orders it after the uploads that read them.
void host_transfer::download(const std::byte* device, std::byte* host, host_memory kind, std::size_t bytes) {
  if (kind == host_memory::pinned) return enqueue_copy(device, host, bytes);
  const std::size_t chunk_bytes = chunk_bytes_for(bytes);
  const std::size_t chunks = (bytes + chunk_bytes - 1) / chunk_bytes;
  const auto size_of_chunk = [&](std::size_t chunk) {
    return std::min(chunk_bytes, bytes - chunk * chunk_bytes);
  };
  std::size_t requested = 0;
  for (std::size_t chunk = 0; chunk < chunks; ++chunk) {
    for (; requested < std::min(chunks, chunk + pinned_ring::slots); ++requested) {
      enqueue_copy(device + requested * chunk_bytes, slot(requested), size_of_chunk(requested));
      mark_slot(requested);
    }
    await_slot(chunk);
    parallel_copy(slot(chunk), host + chunk * chunk_bytes, size_of_chunk(chunk));
  }
}

void host_transfer::enqueue_copy(const std::byte* from, std::byte* to, std::size_t bytes) const {
  check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream_), "copying between host and device");
}

void host_transfer::mark_slot(std::size_t index) const {
  check(cudaEventRecord(ring_.front().copied[index % pinned_ring::slots].get(), stream_),
        "recording a transfer");
}

void host_transfer::await_slot(std::size_t index) const {
  check(cudaEventSynchronize(ring_.front().copied[index % pinned_ring::slots].get()),
        "waiting for the device");
}

}  // namespace lanewise::detail::gpu

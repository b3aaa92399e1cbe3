// Checks on single arrays, on pairs of them, and on a caller's scratch.
#include "core/validation.hpp"

#include <algorithm>
#include <memory>

namespace lanewise::detail {
namespace {

const char* name_of(memory_kind memory) { return memory == memory_kind::host ? "host" : "CUDA"; }

}  // namespace

argument::argument(const backend& target, const char* name, span<const void> items, std::size_t item_bytes,
                   std::size_t alignment)
    : name_(name),
      items_(items),
      bytes_(total_bytes(items.size(), item_bytes, error_code::invalid_argument)) {
  if (items.empty()) return;
  if (items.data() == nullptr) refuse(name, " is a null pointer with a size of ", items.size());
  if (address() % alignment != 0)
    refuse(name, " at ", items.data(), " is not aligned to ", alignment, " bytes");
  if (items.memory() != memory_kind::host && items.memory() != target.memory()) {
    refuse(name, " is in ", name_of(items.memory()), " memory, which a ", target.name(),
           " context cannot reach");
  }
}

void argument::require_same_size(const argument& other) const {
  if (items_.size() == other.items_.size()) return;
  refuse(name_, " has ", items_.size(), " items, but ", other.name_, " has ", other.items_.size());
}

// Host and device memory share one address space, so the kind of memory does not matter here.
void argument::require_apart_from(const argument& other) const {
  const std::uintptr_t first = std::max(address(), other.address());
  const std::uintptr_t last = std::min(address() + bytes_, other.address() + other.bytes_);
  if (first < last) refuse(name_, " overlaps ", other.name_, " by ", last - first, " bytes");
}

void* aligned_scratch(const backend& target, span<std::byte> scratch, std::size_t bytes) {
  if (!scratch.empty() && scratch.memory() != target.memory()) {
    refuse("scratch is in ", name_of(scratch.memory()), " memory, but a ", target.name(),
           " context needs it in ", name_of(target.memory()), " memory");
  }
  // The slack is demanded even when it goes unused, so that success never depends on an address.
  if (scratch.size() < with_alignment_slack(bytes)) {
    refuse("scratch has ", scratch.size(), " bytes, but ", with_alignment_slack(bytes), " are needed");
  }
  void* start = scratch.data();
  std::size_t room = scratch.size();
  return std::align(memory_alignment, bytes, start, room);
}

}  // namespace lanewise::detail

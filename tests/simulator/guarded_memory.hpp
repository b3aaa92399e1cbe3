// Memory that notices accesses just outside it: stacks, shared memory and device allocations.
#pragma once

#include <cstddef>
#include <span>

namespace lanewise::simulator {

/// A mapping between two inaccessible pages.
class guarded_memory {
 public:
  explicit guarded_memory(std::size_t capacity);
  guarded_memory(const guarded_memory&) = delete;
  guarded_memory& operator=(const guarded_memory&) = delete;
  ~guarded_memory();

  [[nodiscard]] std::span<std::byte> pages() const { return pages_; }

  /// Hands out poisoned bytes that end as close to the upper page as their alignment allows, so that most
  /// overruns fault at once. The gap that remains, and some bytes below, become guard zones.
  std::byte* place(std::size_t bytes, std::size_t alignment);

  [[nodiscard]] std::span<std::byte> placed() const { return placed_; }

  /// Whether the guard zones were intact. Repairs them, so that each overrun is reported once.
  bool check_guards();

 private:
  std::span<std::byte> pages_;
  std::span<std::byte> placed_;
};

}  // namespace lanewise::simulator

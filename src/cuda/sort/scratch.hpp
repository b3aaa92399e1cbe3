// Hands out scratch memory. The same code runs with no memory behind it to find how much is needed.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace lanewise::detail::gpu {

class scratch_cursor {
 public:
  explicit scratch_cursor(void* memory = nullptr) : memory_(static_cast<std::byte*>(memory)) {}

  template <class T = std::byte>
  T* take(std::uint64_t count) {
    void* start = memory_ == nullptr ? nullptr : memory_ + used_;
    used_ += (count * sizeof(T) + alignment - 1) / alignment * alignment;
    peak_ = std::max(peak_, used_);
    return static_cast<T*>(start);
  }

  /// What `use` takes is handed out again afterwards.
  template <class Use>
  void lend(Use use) {
    const std::uint64_t before = used_;
    use();
    used_ = before;
  }

  [[nodiscard]] std::uint64_t peak() const { return peak_; }

 private:
  static constexpr std::uint64_t alignment = 256;

  std::byte* memory_;
  std::uint64_t used_ = 0;
  std::uint64_t peak_ = 0;
};

}  // namespace lanewise::detail::gpu

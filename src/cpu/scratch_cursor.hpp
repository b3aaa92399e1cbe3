// Hands out consecutive pieces of scratch. With a null base it only measures, so one function both sizes
// and lays out.
#pragma once

#include <cstddef>

#include "cpu/items.hpp"

namespace lanewise::detail::cpu {

class scratch_cursor {
 public:
  explicit scratch_cursor(void* base) : base_(static_cast<std::byte*>(base)) {}

  template <class T = std::byte>
  T* take(std::size_t count) {
    const std::size_t offset = used_;
    used_ += (count * sizeof(T) + alignment - 1) / alignment * alignment;
    return base_ != nullptr && count != 0 ? reinterpret_cast<T*>(base_ + offset) : nullptr;
  }

  columns take_columns(const item_format& format, std::size_t count) {
    return {take(count * format.key_stride), take(count * format.value_bytes)};
  }

  [[nodiscard]] std::size_t used() const { return used_; }

 private:
  static constexpr std::size_t alignment = 128;  // threads never share a cache line, or a prefetched pair

  std::byte* base_;
  std::size_t used_ = 0;
};

}  // namespace lanewise::detail::cpu

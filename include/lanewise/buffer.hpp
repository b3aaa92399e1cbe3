// An array that owns its memory. Contexts make them: see `context::allocate` and `context::upload`.
#pragma once

#include <cstddef>
#include <memory>
#include <type_traits>
#include <utility>

#include "lanewise/span.hpp"

namespace lanewise {

class context;

namespace detail {

class backend;

// Holds the back end, so that a buffer may outlive every handle to its context.
struct buffer_deleter {
  std::shared_ptr<backend> owner;
  void operator()(void* data) const noexcept;
};

using allocation = std::unique_ptr<void, buffer_deleter>;

}  // namespace detail

/// Move-only. Destroying a CUDA buffer waits for the device, so work in flight never loses its memory.
template <class T>
class buffer {
  static_assert(std::is_trivially_copyable_v<T>, "A buffer's items must be trivially copyable.");
  static_assert(alignof(T) <= 256, "Buffers are aligned to 256 bytes, and this type needs more.");

 public:
  buffer() = default;

  [[nodiscard]] T* data() { return static_cast<T*>(storage_.get()); }
  [[nodiscard]] const T* data() const { return static_cast<const T*>(storage_.get()); }
  [[nodiscard]] std::size_t size() const { return storage_ ? size_ : 0; }
  [[nodiscard]] bool empty() const { return size() == 0; }
  [[nodiscard]] memory_kind memory() const { return memory_; }

  [[nodiscard]] span<T> subspan(std::size_t first, std::size_t count) {
    return span<T>(*this).subspan(first, count);
  }
  [[nodiscard]] span<const T> subspan(std::size_t first, std::size_t count) const {
    return span<const T>(*this).subspan(first, count);
  }

 private:
  friend class context;

  buffer(detail::allocation storage, std::size_t size, memory_kind memory)
      : storage_(std::move(storage)), size_(size), memory_(memory) {}

  detail::allocation storage_;
  std::size_t size_ = 0;
  memory_kind memory_ = memory_kind::host;
};

}  // namespace lanewise

// A borrowed array that knows which memory it is in, and the rule for what may be passed as one.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <string>
#include <type_traits>

#include "lanewise/error.hpp"

namespace lanewise {

enum class memory_kind : std::uint8_t { host, cuda };

namespace detail {

template <class Range>
concept host_range = requires(Range& range) {
  { std::ranges::begin(range) } -> std::contiguous_iterator;
  std::ranges::size(range);
};

// Adding const and erasing the type are safe. Derived to base is not: it changes the stride.
template <class From, class To>
concept viewable_as = std::is_convertible_v<From*, To*> &&
                      (std::is_void_v<To> || std::same_as<std::remove_cv_t<From>, std::remove_cv_t<To>>);

}  // namespace detail

/// A `span`, a `buffer`, or a contiguous range, which is taken to be in host memory.
template <class Array>
concept array = detail::host_range<Array> || requires(Array& items) {
  { items.memory() } -> std::same_as<memory_kind>;
  std::data(items);
  std::size(items);
};

/// The type of an array's items, const if they are read-only.
template <array Array>
using element_t = std::remove_pointer_t<decltype(std::data(std::declval<Array&>()))>;

template <array Array>
using value_t = std::remove_cv_t<element_t<Array>>;

template <class Array, class T>
concept array_of = array<Array> && std::same_as<value_t<Array>, T>;

template <class Array>
concept writable_array = array<Array> && !std::is_const_v<element_t<Array>>;

/// It has no iterators, because the host cannot follow a device pointer. `span<void>` still counts items;
/// their size is given beside it.
template <class T>
class span {
 public:
  constexpr span() = default;

  constexpr span(T* data, std::size_t size, memory_kind memory = memory_kind::host)
      : data_(data), size_(size), memory_(memory) {}

  template <array Array>
    requires detail::viewable_as<element_t<Array>, T>
  constexpr span(Array&& items)  // NOLINT(bugprone-forwarding-reference-overload): it copies spans too.
      : data_(std::data(items)), size_(std::size(items)) {
    if constexpr (!detail::host_range<Array>) memory_ = items.memory();
  }

  [[nodiscard]] constexpr T* data() const { return data_; }
  [[nodiscard]] constexpr std::size_t size() const { return size_; }
  [[nodiscard]] constexpr bool empty() const { return size_ == 0; }
  [[nodiscard]] constexpr memory_kind memory() const { return memory_; }

  [[nodiscard]] constexpr span subspan(std::size_t first, std::size_t count) const {
    if (first > size_ || count > size_ - first) {
      throw error(error_code::invalid_argument, "subspan: " + std::to_string(count) + " items from " +
                                                    std::to_string(first) + " do not fit in " +
                                                    std::to_string(size_));
    }
    return {data_ + first, count, memory_};
  }

 private:
  T* data_ = nullptr;
  std::size_t size_ = 0;
  memory_kind memory_ = memory_kind::host;
};

template <array Array>
span(Array&&) -> span<element_t<Array>>;

/// Borrows `size` items of CUDA device (or managed) memory.
template <class T>
constexpr span<T> cuda_span(T* data, std::size_t size) {
  return {data, size, memory_kind::cuda};
}

}  // namespace lanewise

// Checks that every operation shares. They build no string unless they fail, because a small sort takes
// only a few microseconds.
#pragma once

#include <cstddef>
#include <cstdint>
#include <new>
#include <sstream>
#include <string>

#include "core/backend.hpp"
#include "lanewise/error.hpp"
#include "lanewise/span.hpp"

namespace lanewise::detail {

template <class... Parts>
[[noreturn, gnu::cold]] void fail(error_code code, const Parts&... parts) {
  std::ostringstream message;
  (message << ... << parts);
  throw error(code, message.str());
}

template <class... Parts>
[[noreturn]] void refuse(const Parts&... parts) {
  fail(error_code::invalid_argument, parts...);
}

/// Runs `body` and puts the operation's name in front of any error, so that no lower layer needs to know it.
template <class Body>
decltype(auto) as_operation(const char* name, const Body& body) {
  try {
    return body();
  } catch (const error& cause) {
    fail(cause.code(), name, ": ", cause.what());
  } catch (const std::bad_alloc&) {
    fail(error_code::out_of_memory, name, ": out of host memory");
  }
}

/// An operation that uses the back end's queue. A deferred error of earlier work is thrown instead of running
/// it.
template <class Body>
decltype(auto) as_queued_operation(const char* name, backend& target, const Body& body) {
  return as_operation(name, [&]() -> decltype(auto) {
    target.throw_deferred_error();
    return body();
  });
}

/// Beyond any machine, and low enough that sums of a few such sizes cannot overflow.
inline constexpr std::size_t largest_array_bytes = std::size_t{1} << 58;

inline std::size_t total_bytes(std::size_t count, std::size_t item_bytes, error_code if_too_large) {
  std::size_t bytes = 0;
  if (__builtin_mul_overflow(count, item_bytes, &bytes) || bytes > largest_array_bytes) {
    fail(if_too_large, count, " items of ", item_bytes, " bytes are more than any memory holds");
  }
  return bytes;
}

/// An array that the back end can reach, under the name that the caller knows it by.
class argument {
 public:
  argument(const backend& target, const char* name, span<const void> items, std::size_t item_bytes,
           std::size_t alignment = 1);

  [[nodiscard]] std::size_t bytes() const { return bytes_; }
  [[nodiscard]] bool on_host() const { return bytes_ != 0 && items_.memory() == memory_kind::host; }
  [[nodiscard]] bool starts_with(const argument& other) const { return address() == other.address(); }

  void require_same_size(const argument& other) const;
  void require_apart_from(const argument& other) const;

 private:
  [[nodiscard]] std::uintptr_t address() const { return reinterpret_cast<std::uintptr_t>(items_.data()); }

  const char* name_;
  span<const void> items_;
  std::size_t bytes_;
};

/// What to ask of a caller whose scratch may start anywhere.
constexpr std::size_t with_alignment_slack(std::size_t bytes) {
  return bytes == 0 ? 0 : bytes + memory_alignment - 1;
}

/// The aligned start of a caller's scratch, of which the back end needs `bytes`.
void* aligned_scratch(const backend& target, span<std::byte> scratch, std::size_t bytes);

}  // namespace lanewise::detail

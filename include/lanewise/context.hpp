// Where work runs: a back end, its queue and its pool of scratch memory.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "lanewise/buffer.hpp"
#include "lanewise/span.hpp"

struct CUstream_st;

namespace lanewise {

/// The same type as `cudaStream_t`.
using cuda_stream = CUstream_st*;

struct phase_time {
  std::string name;
  double microseconds = 0;
};

/// A cheap handle. A context and its copies serve one thread at a time; separate contexts, those from
/// `with_stream` included, work side by side.
class context {
 public:
  explicit context(std::shared_ptr<detail::backend> backend) : backend_(std::move(backend)) {}

  /// "cuda" or "cpu".
  [[nodiscard]] std::string_view name() const;
  [[nodiscard]] std::string device_name() const;

  /// Where this context's buffers are, and where a caller's scratch must be.
  [[nodiscard]] memory_kind memory() const;

  /// A CUDA context on another stream of the same device, sharing this one's pool.
  [[nodiscard]] context with_stream(cuda_stream stream) const;

  /// Uninitialised, and aligned to 256 bytes.
  template <class T>
  [[nodiscard]] buffer<T> allocate(std::size_t count) const {
    return {allocate_items(count, sizeof(T)), count, memory()};
  }

  template <array Array>
  [[nodiscard]] buffer<value_t<Array>> upload(const Array& items) const {
    auto result = allocate<value_t<Array>>(std::size(items));
    copy(items, result);
    return result;
  }

  /// Waits for the work that was enqueued before it.
  template <array Array>
  [[nodiscard]] std::vector<value_t<Array>> download(const Array& items) const {
    std::vector<value_t<Array>> result(std::size(items));
    copy(items, result);
    return result;
  }

  /// Device to device, it only enqueues. Host memory is finished with when it returns.
  template <array From, writable_array To>
    requires array_of<To, value_t<From>>
  void copy(const From& from, To&& to) const {
    static_assert(std::is_trivially_copyable_v<value_t<From>>, "Items must be trivially copyable.");
    copy(from, to, sizeof(value_t<From>));
  }

  void copy(span<const void> from, span<void> to, std::size_t item_bytes) const;

  /// Returns when all enqueued work has finished, and throws any deferred error of that work.
  void wait() const;

  /// Waits, then gives the pool's idle scratch and staging memory back to the system.
  void release_memory() const;

  /// Runs `work`, waits, and returns the time of each phase of the calls that it made on this context.
  template <class Work>
  [[nodiscard]] std::vector<phase_time> profile(Work&& work) const {
    auto call = [&] { std::forward<Work>(work)(); };
    return profile_call([](void* erased) { (*static_cast<decltype(call)*>(erased))(); }, &call);
  }

  /// For the library's own algorithms.
  [[nodiscard]] detail::backend& backend() const { return *backend_; }

 private:
  [[nodiscard]] detail::allocation allocate_items(std::size_t count, std::size_t item_bytes) const;
  [[nodiscard]] std::vector<phase_time> profile_call(void (*call)(void*), void* argument) const;

  std::shared_ptr<detail::backend> backend_;
};

struct cuda_options {
  cuda_stream stream = nullptr;         // borrowed; null is the legacy default stream
  int device = -1;                      // -1 is the calling thread's current device
  std::size_t shared_memory_limit = 0;  // bytes a block may use, at least 64 KiB; 0 is all the device has
};

struct cpu_options {
  int threads = 0;  // 0 is one for each core that the process may use
};

/// Throws `error_code::unavailable`, with the reason, if there is no usable GPU or the build has no CUDA.
[[nodiscard]] context cuda(const cuda_options& options = {});

[[nodiscard]] context cpu(const cpu_options& options = {});

/// CUDA if it is available, and otherwise the CPU.
[[nodiscard]] context best();

}  // namespace lanewise

// What a back end provides. Arguments are validated before they get here.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/sort_job.hpp"
#include "lanewise/context.hpp"
#include "lanewise/span.hpp"

namespace lanewise {
struct image_format;
struct image_view;
struct texture_options;
struct texture_source;
}  // namespace lanewise

namespace lanewise::detail {

struct image_job;

/// Buffers and scratch start on this boundary: CUDA's own, and a multiple of every cache line.
inline constexpr std::size_t memory_alignment = 256;

constexpr std::size_t align_up(std::size_t bytes, std::size_t alignment = memory_alignment) {
  return (bytes + alignment - 1) / alignment * alignment;
}

/// Which of a job's arrays are in host memory. A device back end stages those.
struct host_arrays {
  bool keys_in = false;
  bool keys_out = false;
  bool values_in = false;
  bool values_out = false;
  bool positions = false;
  bool live_count = false;

  [[nodiscard]] bool any() const {
    return keys_in || keys_out || values_in || values_out || positions || live_count;
  }
};

struct sample_job;
struct index_job;
struct search_job;

class backend {
 public:
  backend() = default;
  backend(const backend&) = delete;
  backend& operator=(const backend&) = delete;
  virtual ~backend() = default;

  [[nodiscard]] virtual std::string_view name() const = 0;
  [[nodiscard]] virtual std::string device_name() const = 0;
  [[nodiscard]] virtual memory_kind memory() const = 0;
  [[nodiscard]] virtual std::shared_ptr<backend> with_stream(cuda_stream stream) const = 0;

  [[nodiscard]] virtual void* allocate(std::size_t bytes) = 0;
  virtual void deallocate(void* data) noexcept = 0;
  virtual void release_memory() = 0;

  /// Refuses device memory that was passed as the host's, before the host follows the pointer.
  virtual void require_host_memory(const void* /*data*/) const {}

  /// The spans have the same size, which is not 0, and do not overlap.
  virtual void copy(span<const std::byte> from, span<std::byte> to) = 0;
  virtual void wait() = 0;

  /// Throws, once, what kernels have reported. A back end that checks everything at once has nothing to do.
  virtual void throw_deferred_error() {}

  [[nodiscard]] virtual image_view open_texture(const texture_source& source, const image_format& format,
                                                const texture_options& options) = 0;
  [[nodiscard]] virtual std::size_t image_scratch_bytes() const = 0;
  virtual void image_stats(const image_job& job, void* scratch) = 0;

  virtual std::vector<phase_time> profile(void (*call)(void*), void* argument) = 0;

  virtual void take_samples(const sample_job& job) = 0;
  virtual void fill_index(const index_job& job) = 0;
  /// `scratch` is as for `sort`.
  virtual void search(const search_job& job, void* scratch) = 0;

  [[nodiscard]] virtual std::size_t sort_scratch_bytes(const sort_job& job) const = 0;

  /// `scratch` is aligned and large enough, or else null, which asks for the pool's.
  virtual void sort(const sort_job& job, host_arrays on_host, void* scratch) = 0;
};

}  // namespace lanewise::detail

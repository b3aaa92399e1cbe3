// The sum, minimum, maximum and mean of each channel of an image, in one pass.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "lanewise/context.hpp"
#include "lanewise/image.hpp"
#include "lanewise/span.hpp"

namespace lanewise {

/// `std::uint32_t` fits uint formats, `std::int32_t` sint formats, and `float` all the rest.
template <class T>
concept stats_value = detail::one_of<T, float, std::uint32_t, std::int32_t>;

/// The result on the host. Absent channels, and statistics that were not asked for, are 0.
template <stats_value Value = float>
struct channel_stats {
  using whole_sum = std::conditional_t<std::is_signed_v<Value>, std::int64_t, std::uint64_t>;

  std::array<std::conditional_t<std::integral<Value>, whole_sum, double>, 4> sum{};
  std::array<Value, 4> min{};
  std::array<Value, 4> max{};
  std::array<double, 4> mean{};
  std::array<std::uint64_t, 4> count{};
};

/// The result in a buffer: seven vectors of four 32-bit words, which kernels and shaders read alike.
template <stats_value Value = float>
struct alignas(16) packed_stats {
  std::conditional_t<std::integral<Value>, std::uint32_t, float> sum[4];  // of integers, the low word
  Value sum_high[4];                                                      // 0 for floats
  Value min[4];
  Value max[4];
  float mean[4];
  std::uint32_t count[4];
  std::uint32_t count_high[4];
};

/// The mean comes with the sum.
enum class statistics : std::uint8_t { all, sum, min_max };

struct image_stats_options {
  statistics wanted = statistics::all;
  bool skip_nan = false;
  span<std::byte> scratch{};  // in the context's memory, at any alignment; if null, the pool is used
};

/// Where a `packed_stats` goes: `offset` bytes into any array.
struct stats_target {
  template <writable_array Array>
  stats_target(Array& items, std::size_t offset = 0) : offset(offset) {
    const span<value_t<Array>> all(items);
    bytes = {reinterpret_cast<std::byte*>(all.data()), all.size() * sizeof(value_t<Array>), all.memory()};
  }
  template <class T>
  stats_target(span<T>&& items, std::size_t offset = 0) : stats_target(items, offset) {}

  span<std::byte> bytes;
  std::size_t offset;
};

namespace detail {

/// `target` and `on_host` may each be null.
template <stats_value Value>
void run_image_stats(const context& where, const image_view& source, const stats_target* target,
                     channel_stats<Value>* on_host, const image_stats_options& options);

}  // namespace detail

/// Waits for the result.
template <stats_value Value = float>
[[nodiscard]] channel_stats<Value> image_stats(const context& where, const image_view& source,
                                               const image_stats_options& options = {}) {
  channel_stats<Value> result;
  detail::run_image_stats<Value>(where, source, nullptr, &result, options);
  return result;
}

/// Writes a `packed_stats<Value>`. If the image and the target are on the device, it only enqueues work.
template <stats_value Value = float>
void image_stats_into(const context& where, const image_view& source, const stats_target& target,
                      const image_stats_options& options = {}) {
  detail::run_image_stats<Value>(where, source, &target, nullptr, options);
}

/// Does both from one pass, and waits.
template <stats_value Value>
void image_stats_into(const context& where, const image_view& source, const stats_target& target,
                      channel_stats<Value>& on_host, const image_stats_options& options = {}) {
  detail::run_image_stats<Value>(where, source, &target, &on_host, options);
}

/// The size of `image_stats_options::scratch`, for any image.
[[nodiscard]] std::size_t image_stats_scratch_bytes(const context& where);

}  // namespace lanewise

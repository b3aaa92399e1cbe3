// Pixel formats, and images in pitched memory or in CUDA arrays.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "lanewise/context.hpp"
#include "lanewise/keys.hpp"
#include "lanewise/span.hpp"

struct cudaArray;
struct cudaMipmappedArray;

namespace lanewise {

enum class channel_type : std::uint8_t {
  unorm8,
  snorm8,
  uint8,
  sint8,
  srgb8,  // a fourth channel is unorm alpha
  unorm16,
  snorm16,
  uint16,
  sint16,
  float16,
  uint32,
  sint32,
  float32,
  rgb10a2_unorm,  // these three fill one 32-bit word, from its low bits up
  rgb10a2_uint,
  rg11b10_float,
};

/// The order in memory. Results are always in the order red, green, blue, alpha.
enum class channel_order : std::uint8_t { rgba, bgra };

struct image_format {
  channel_type type = channel_type::unorm8;
  int channels = 4;
  channel_order order = channel_order::rgba;
};

/// Both refuse a format that does not exist. Names look like "unorm8x4" and "srgb8x3_bgr".
[[nodiscard]] std::size_t pixel_bytes(const image_format& format);
[[nodiscard]] std::string name_of(const image_format& format);

struct rectangle {
  std::size_t x = 0;
  std::size_t y = 0;
  std::size_t width = 0;
  std::size_t height = 0;
};

namespace detail {

struct texture;

[[nodiscard]] std::size_t whole_pixels(std::size_t bytes, const image_format& format);

template <class T>
concept channel_value =
    (std::integral<T> && sizeof(T) <= 4 && !std::same_as<T, bool>) || one_of<T, float, float16, __half>;

template <channel_value T>
inline constexpr channel_type channel_type_of = [] {
  using type = channel_type;
  if (!std::integral<T>) return sizeof(T) == 2 ? type::float16 : type::float32;
  if (std::is_signed_v<T>) return sizeof(T) == 1 ? type::sint8 : sizeof(T) == 2 ? type::sint16 : type::sint32;
  return sizeof(T) == 1 ? type::uint8 : sizeof(T) == 2 ? type::uint16 : type::uint32;
}();

}  // namespace detail

/// Borrows its pixels. `image` and `texture_image` make one.
struct image_view {
  image_format format{};
  span<const std::byte> bytes{};  // from the first pixel to the last, or further
  std::size_t width = 0;
  std::size_t height = 0;
  std::size_t pitch = 0;                             // bytes from one row to the next; 0 is no padding
  std::optional<rectangle> area{};                   // the part to read, if not the whole
  std::shared_ptr<const detail::texture> texture{};  // takes the place of `bytes` for a CUDA array

  /// `part` counts from this view's own corner, and must lie inside it.
  [[nodiscard]] image_view crop(const rectangle& part) const;
};

template <array Array>
[[nodiscard]] image_view image(const Array& pixels, const image_format& format, std::size_t width,
                               std::size_t height, std::size_t pitch = 0) {
  const span<const value_t<Array>> items(pixels);
  const auto* first = reinterpret_cast<const std::byte*>(items.data());
  return {format, {first, items.size() * sizeof(value_t<Array>), items.memory()}, width, height, pitch};
}

/// A plain array is an image of one row.
template <array Array>
[[nodiscard]] image_view image(const Array& pixels, const image_format& format) {
  return image(pixels, format, detail::whole_pixels(std::size(pixels) * sizeof(value_t<Array>), format), 1);
}

/// An array of numbers is one row of one channel.
template <array Array>
  requires detail::channel_value<value_t<Array>>
[[nodiscard]] image_view image(const Array& numbers) {
  return image(numbers, {detail::channel_type_of<value_t<Array>>, 1});
}

/// One of `cudaArray_t`, `cudaMipmappedArray_t` and `cudaTextureObject_t`.
struct texture_source {
  texture_source(cudaArray* handle) : array(handle) {}
  texture_source(cudaMipmappedArray* handle) : mipmap(handle) {}
  texture_source(unsigned long long handle) : object(handle) {}

  cudaArray* array = nullptr;
  cudaMipmappedArray* mipmap = nullptr;
  unsigned long long object = 0;
};

struct texture_options {
  unsigned level = 0;
  unsigned layer = 0;  // or the slice of a 3D array
};

/// Reads the stored texels, whatever a texture object says about sampling. The view and its copies own a
/// texture object, and destroying the last of them waits for the device, so make one and keep it.
[[nodiscard]] image_view texture_image(const context& where, const texture_source& source,
                                       const image_format& format, const texture_options& options = {});

}  // namespace lanewise

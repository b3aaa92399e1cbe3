// The table of formats, and how the bits of a pixel become codes and numbers. Every back end uses these.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <type_traits>

#include "lanewise/image.hpp"

namespace lanewise::detail {

/// What a loop over pixels is compiled for. Sign and scale are left to run time.
enum class texel_layout : std::uint8_t { bits8, srgb8, bits16, bits32, float16, float32, rgb10a2, rg11b10 };

enum class number_kind : std::uint8_t { uint, sint, unorm, snorm, real };

struct format_row {
  const char* name;
  texel_layout layout;
  number_kind kind;
};

/// In the order of `channel_type`.
inline constexpr auto format_table = [] {
  using enum texel_layout;
  using kind = number_kind;
  return std::to_array<format_row>({
      {"unorm8", bits8, kind::unorm},
      {"snorm8", bits8, kind::snorm},
      {"uint8", bits8, kind::uint},
      {"sint8", bits8, kind::sint},
      {"srgb8", srgb8, kind::unorm},
      {"unorm16", bits16, kind::unorm},
      {"snorm16", bits16, kind::snorm},
      {"uint16", bits16, kind::uint},
      {"sint16", bits16, kind::sint},
      {"float16", float16, kind::real},
      {"uint32", bits32, kind::uint},
      {"sint32", bits32, kind::sint},
      {"float32", float32, kind::real},
      {"rgb10a2_unorm", rgb10a2, kind::unorm},
      {"rgb10a2_uint", rgb10a2, kind::uint},
      {"rg11b10_float", rg11b10, kind::real},
  });
}();

/// A unit is what one load reads: a channel, or a whole packed pixel. This is how many channels it holds.
constexpr int fields_of(texel_layout layout) {
  return layout == texel_layout::rgb10a2 ? 4 : layout == texel_layout::rg11b10 ? 3 : 1;
}

constexpr unsigned unit_bytes(texel_layout layout) {
  using enum texel_layout;
  return layout == bits8 || layout == srgb8 ? 1 : layout == bits16 || layout == float16 ? 2 : 4;
}

template <texel_layout Layout>
using unit_t = std::conditional_t<unit_bytes(Layout) == 1, std::uint8_t,
                                  std::conditional_t<unit_bytes(Layout) == 2, std::uint16_t, std::uint32_t>>;

constexpr bool is_real(texel_layout layout) {
  using enum texel_layout;
  return layout == float16 || layout == float32 || layout == rg11b10;
}

constexpr int field_shift(texel_layout layout, int field) {
  return field * (layout == texel_layout::rgb10a2 ? 10 : layout == texel_layout::rg11b10 ? 11 : 0);
}

constexpr int field_bits(texel_layout layout, int field) {
  const int end = field + 1 < fields_of(layout) ? field_shift(layout, field + 1) : 8 * unit_bytes(layout);
  return end - field_shift(layout, field);
}

constexpr std::uint32_t field_mask(texel_layout layout, int field) {
  return ~std::uint32_t{0} >> (32 - field_bits(layout, field));
}

/// The small floats of RG11B10 are halves without their sign and their last bits, and come out as halves.
constexpr std::uint32_t field_of(texel_layout layout, std::uint32_t unit, int field) {
  const std::uint32_t bits = unit >> field_shift(layout, field) & field_mask(layout, field);
  return layout == texel_layout::rg11b10 ? bits << (15 - field_bits(layout, field)) : bits;
}

/// Calls `body.operator()<layout>()`.
template <int Candidate = 0, class Body>
void with_layout(texel_layout layout, const Body& body) {
  constexpr auto candidate = static_cast<texel_layout>(Candidate);
  if (layout == candidate) return body.template operator()<candidate>();
  if constexpr (candidate != texel_layout::rg11b10) with_layout<Candidate + 1>(layout, body);
}

/// Integers are added and compared as unsigned codes: max(bits ^ flip, floor).
struct pixel_coding {
  texel_layout layout = texel_layout::bits8;
  number_kind kind = number_kind::uint;
  int channels = 0;
  std::uint32_t flip = 0;   // the sign bit of a signed format
  std::uint32_t floor = 0;  // 1 for snorm, whose two lowest values both mean -1

  [[nodiscard]] constexpr unsigned pixel_units() const { return fields_of(layout) > 1 ? 1 : channels; }
  [[nodiscard]] constexpr unsigned pixel_bytes() const { return pixel_units() * unit_bytes(layout); }
};

/// Refuses a format that does not exist.
pixel_coding coding_of(const image_format& format);

constexpr float float_from_half(std::uint32_t half) {
  const std::uint32_t magnitude = half & 0x7fff;
  std::uint32_t bits = (magnitude << 13) + ((magnitude >= 0x7c00 ? 224U : 112U) << 23);
  if (magnitude < 0x400) bits = std::bit_cast<std::uint32_t>(static_cast<float>(magnitude) * 0x1p-24F);
  return std::bit_cast<float>(bits | (half & 0x8000) << 16);
}

/// Floats are compared as codes too, which puts -0 below +0.
constexpr std::uint32_t code_of_float(float value) {
  const auto bits = std::bit_cast<std::uint32_t>(value);
  return bits ^ (bits >> 31 != 0 ? ~0U : 1U << 31);
}

constexpr float float_of_code(std::uint32_t code) {
  return std::bit_cast<float>(code ^ (code >> 31 != 0 ? 1U << 31 : ~0U));
}

struct srgb_table {
  float linear[256];
};

constexpr srgb_table make_srgb_table() {
  srgb_table table{};
  for (int code = 0; code < 256; ++code) {
    const double encoded = code / 255.0;
    // The power 2.4 is a square times its own fifth root, which Newton's method finds at compile time.
    const double base = (encoded + 0.055) / 1.055;
    const double square = base * base;
    double root = 1;
    for (int step = 0; step < 16; ++step) root = (4 * root + square / (root * root * root * root)) / 5;
    table.linear[code] = static_cast<float>(encoded <= 0.04045 ? encoded / 12.92 : square * root);
  }
  return table;
}

inline constexpr srgb_table host_srgb = make_srgb_table();

}  // namespace lanewise::detail

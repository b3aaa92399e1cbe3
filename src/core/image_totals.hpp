// What a pass over pixels gathers for each channel, and how that becomes a result, on the host or the device.
#pragma once

#include <bit>
#include <cstdint>
#include <limits>

#include "core/image_format.hpp"
#include "lanewise/image_stats.hpp"

namespace lanewise::detail {

/// NaNs are counted, and left out of everything else.
struct alignas(16) channel_total {
  std::uint64_t code_sum = 0;
  double real_sum = 0;  // of floats, and of sRGB codes made linear
  std::uint64_t nans = 0;
  std::uint32_t low = ~std::uint32_t{0};  // the least and the greatest code
  std::uint32_t high = 0;

  constexpr void merge(const channel_total& other) {
    code_sum += other.code_sum;
    real_sum += other.real_sum;
    nans += other.nans;
    low = other.low < low ? other.low : low;
    high = other.high > high ? other.high : high;
  }
};

/// In the order of the channels in memory.
struct image_totals {
  channel_total of[4];
};

template <texel_layout Layout>
constexpr channel_total total_of_field(std::uint32_t bits, const pixel_coding& coding,
                                       const srgb_table& srgb) {
  if constexpr (is_real(Layout)) {
    const float value = Layout == texel_layout::float32 ? std::bit_cast<float>(bits) : float_from_half(bits);
    if (std::bit_cast<std::uint32_t>(value) << 1 > 0xff000000) return {.nans = 1};
    return {.real_sum = value, .low = code_of_float(value), .high = code_of_float(value)};
  } else {
    const std::uint32_t code = (bits ^ coding.flip) < coding.floor ? coding.floor : bits ^ coding.flip;
    return {code, Layout == texel_layout::srgb8 ? srgb.linear[code] : 0, 0, code, code};
  }
}

/// The decoder: adds one unit, which belongs to `channel` unless it is a packed pixel.
template <texel_layout Layout>
constexpr void include_unit(image_totals& totals, int channel, std::uint32_t unit, const pixel_coding& coding,
                            const srgb_table& srgb) {
  for (int field = 0; field < fields_of(Layout); ++field) {
    totals.of[fields_of(Layout) > 1 ? field : channel].merge(
        total_of_field<Layout>(field_of(Layout, unit, field), coding, srgb));
  }
}

/// Everything but the totals that a result depends on.
struct stats_recipe {
  pixel_coding coding;
  std::uint64_t pixels = 0;
  channel_order order = channel_order::rgba;
  statistics wanted = statistics::all;
  bool skip_nan = false;

  [[nodiscard]] constexpr bool is_integer() const { return coding.kind <= number_kind::sint; }

  [[nodiscard]] constexpr int place_of(int channel) const {
    return order == channel_order::bgra && channel % 2 == 0 ? 2 - channel : channel;
  }
};

struct channel_result {
  std::uint64_t whole_sum = 0;  // two's complement
  double sum = 0;
  double mean = 0;
  std::uint32_t min = 0;  // the bits of the result's own type
  std::uint32_t max = 0;
  std::uint64_t count = 0;
};

constexpr channel_result conclude(const stats_recipe& recipe, int channel, const channel_total& total,
                                  const srgb_table& srgb) {
  const pixel_coding& coding = recipe.coding;
  if (channel >= coding.channels) return {};
  const auto bits_of = [](float value) { return std::bit_cast<std::uint32_t>(value); };
  channel_result result{.sum = total.real_sum, .count = recipe.pixels - (recipe.skip_nan ? total.nans : 0)};

  if (coding.kind == number_kind::real) {
    constexpr float nan = std::numeric_limits<float>::quiet_NaN();
    const bool undefined = recipe.skip_nan ? result.count == 0 : total.nans != 0;
    if (undefined && !recipe.skip_nan) result.sum = nan;
    result.min = bits_of(undefined ? nan : float_of_code(total.low));
    result.max = bits_of(undefined ? nan : float_of_code(total.high));
  } else if (coding.layout == texel_layout::srgb8 && channel < 3) {
    result.min = bits_of(srgb.linear[total.low & 255]);
    result.max = bits_of(srgb.linear[total.high & 255]);
  } else {
    result.whole_sum = total.code_sum - recipe.pixels * coding.flip;
    result.sum = coding.flip != 0 ? static_cast<double>(static_cast<std::int64_t>(result.whole_sum))
                                  : static_cast<double>(result.whole_sum);
    result.min = total.low - coding.flip;
    result.max = total.high - coding.flip;
    if (!recipe.is_integer()) {
      const int field = fields_of(coding.layout) > 1 ? channel : 0;
      const auto one = static_cast<float>(field_mask(coding.layout, field) - coding.flip);
      result.sum /= one;
      result.min = bits_of(static_cast<float>(static_cast<std::int32_t>(result.min)) / one);
      result.max = bits_of(static_cast<float>(static_cast<std::int32_t>(result.max)) / one);
    }
  }
  result.mean = result.sum / static_cast<double>(result.count);

  if (recipe.wanted == statistics::sum) result.min = result.max = 0;
  if (recipe.wanted == statistics::min_max)
    return {.min = result.min, .max = result.max, .count = result.count};
  return result;
}

/// Any `packed_stats`, as its bits.
using packed_bits = packed_stats<std::uint32_t>;

constexpr void pack(const stats_recipe& recipe, int channel, const channel_result& result, packed_bits& out) {
  const int place = recipe.place_of(channel);
  out.sum[place] = recipe.is_integer() ? static_cast<std::uint32_t>(result.whole_sum)
                                       : std::bit_cast<std::uint32_t>(static_cast<float>(result.sum));
  out.sum_high[place] = recipe.is_integer() ? static_cast<std::uint32_t>(result.whole_sum >> 32) : 0;
  out.min[place] = result.min;
  out.max[place] = result.max;
  out.mean[place] = static_cast<float>(result.mean);
  out.count[place] = static_cast<std::uint32_t>(result.count);
  out.count_high[place] = static_cast<std::uint32_t>(result.count >> 32);
}

}  // namespace lanewise::detail

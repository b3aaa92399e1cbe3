// Decodes pixels from the formats' definitions, and compares results.
#include "image/reference.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <random>
#include <sstream>

namespace lanewise::bench {
namespace {

using type = channel_type;
constexpr long double nan = std::numeric_limits<long double>::quiet_NaN();

template <class T>
T read(const std::byte* pixel, int index) {
  T value;
  std::memcpy(&value, pixel + index * sizeof(T), sizeof(T));
  return value;
}

// Five bits of exponent above the fraction.
double small_float(std::uint32_t bits, int fraction_bits) {
  const int exponent = static_cast<int>(bits >> fraction_bits & 31);
  const double fraction = std::ldexp(bits % (1U << fraction_bits), -fraction_bits);
  if (exponent == 31) return fraction == 0 ? INFINITY : NAN;
  return exponent == 0 ? std::ldexp(fraction, -14) : std::ldexp(1 + fraction, exponent - 15);
}

double decode(const std::byte* pixel, type kind, int index) {
  switch (kind) {
    case type::unorm8:
      return read<std::uint8_t>(pixel, index) / 255.0;
    case type::snorm8:
      return std::max(read<std::int8_t>(pixel, index) / 127.0, -1.0);
    case type::uint8:
      return read<std::uint8_t>(pixel, index);
    case type::sint8:
      return read<std::int8_t>(pixel, index);
    case type::srgb8: {
      const double value = decode(pixel, type::unorm8, index);
      return index == 3 ? value : value <= 0.04045 ? value / 12.92 : std::pow((value + 0.055) / 1.055, 2.4);
    }
    case type::unorm16:
      return read<std::uint16_t>(pixel, index) / 65535.0;
    case type::snorm16:
      return std::max(read<std::int16_t>(pixel, index) / 32767.0, -1.0);
    case type::uint16:
      return read<std::uint16_t>(pixel, index);
    case type::sint16:
      return read<std::int16_t>(pixel, index);
    case type::float16:
      return std::copysign(small_float(read<std::uint16_t>(pixel, index), 10),
                           read<std::int16_t>(pixel, index));
    case type::uint32:
      return read<std::uint32_t>(pixel, index);
    case type::sint32:
      return read<std::int32_t>(pixel, index);
    case type::float32:
      return read<float>(pixel, index);
    case type::rgb10a2_unorm:
      return decode(pixel, type::rgb10a2_uint, index) / (index == 3 ? 3 : 1023);
    case type::rgb10a2_uint:
      return (read<std::uint32_t>(pixel, 0) >> 10 * index) % 1024;
    case type::rg11b10_float:
      return small_float(read<std::uint32_t>(pixel, 0) >> 11 * index, index == 2 ? 5 : 6);
  }
  return NAN;
}

bool is_below(long double a, long double b) { return a < b || (a == b && std::signbit(a) > std::signbit(b)); }

bool is_near(long double found, long double expected, long double tolerance) {
  if (std::isnan(expected)) return std::isnan(found);
  return found == expected || (std::isfinite(expected) && std::abs(found - expected) <= tolerance);
}

struct found_channel {
  long double sum, mean, min, max;
  std::uint64_t count;
};

// `narrow` says that sums and means were rounded to floats, as they are in a buffer.
std::string compare(const found_channel& found, expected_channel expected, const image_format& format,
                    int channel, statistics wanted, bool narrow) {
  const bool whole = with_result_type(format, [](auto value) { return std::integral<decltype(value)>; });
  const bool exact = name_of(format).find("norm") != std::string::npos || whole ||
                     (format.type == type::srgb8 && channel == 3);
  long double mean = channel < format.channels ? expected.sum / expected.count : 0;
  if (wanted == statistics::min_max) expected.sum = expected.magnitudes = mean = 0;
  if (wanted == statistics::sum) expected.min = expected.max = 0;
  if (!whole)
    expected.min = static_cast<float>(expected.min), expected.max = static_cast<float>(expected.max);
  if (narrow && !whole && std::isinf(static_cast<float>(expected.sum))) expected.sum *= INFINITY;
  const long double tolerance = expected.magnitudes * (!exact ? 1e-6 : narrow ? 1e-7 : 1e-12);

  std::ostringstream text;
  text.precision(20);
  const auto check = [&](const char* name, long double value, long double right, long double room) {
    if (is_near(value, right, room) && (room != -1 || !(is_below(value, right) || is_below(right, value))))
      return;
    text << name_of(format) << " channel " << channel << ": " << name << " is " << value << ", not " << right
         << ". ";
  };
  check("sum", found.sum, expected.sum, whole ? 0 : tolerance);
  check("mean", found.mean, mean, tolerance / std::max<std::uint64_t>(expected.count, 1) + 0x1p-149);
  check("min", found.min, expected.min, -1);
  check("max", found.max, expected.max, -1);
  check("count", found.count, expected.count, 0);
  return text.str();
}

}  // namespace

std::vector<image_format> all_image_formats() {
  std::vector<image_format> formats;
  for (int kind = 0; kind <= static_cast<int>(type::float32); ++kind) {
    for (int channels = 1; channels <= 4; ++channels) formats.push_back({static_cast<type>(kind), channels});
  }
  constexpr channel_order bgra = channel_order::bgra;
  formats.insert(formats.end(), {{type::unorm8, 3, bgra},
                                 {type::unorm8, 4, bgra},
                                 {type::srgb8, 4, bgra},
                                 {type::rgb10a2_unorm, 4},
                                 {type::rgb10a2_uint, 4},
                                 {type::rg11b10_float, 3}});
  return formats;
}

std::vector<std::byte> random_pixels(const image_format& format, std::size_t count, std::uint64_t seed) {
  std::vector<std::byte> bytes(count * pixel_bytes(format));
  std::mt19937_64 random(seed);
  for (std::size_t at = 0; at < bytes.size(); at += 4) {
    auto word = static_cast<std::uint32_t>(random());
    // An exponent with a clear bit is finite.
    if (format.type == type::float16) word &= ~0x04000400U;
    if (format.type == type::rg11b10_float) word &= ~(1U << 6 | 1U << 17 | 1U << 27);
    if (format.type == type::float32) word = (word & 0x87ffffff) + (120U << 23);
    std::memcpy(&bytes[at], &word, std::min<std::size_t>(4, bytes.size() - at));
  }
  return bytes;
}

expected_stats reference_stats(const image_view& source, bool skip_nan, std::uint64_t repeats) {
  const std::size_t size = pixel_bytes(source.format);
  const std::size_t pitch = source.pitch != 0 ? source.pitch : source.width * size;
  const rectangle area = source.area.value_or(rectangle{0, 0, source.width, source.height});
  expected_stats stats;
  for (int channel = 0; channel < source.format.channels; ++channel) {
    const int index = source.format.order == channel_order::bgra && channel < 3 ? 2 - channel : channel;
    expected_channel total{.min = INFINITY, .max = -INFINITY};
    bool met_nan = false;
    for (std::size_t y = area.y; y < area.y + area.height; ++y) {
      for (std::size_t x = area.x; x < area.x + area.width; ++x) {
        const long double value =
            decode(source.bytes.data() + y * pitch + x * size, source.format.type, index);
        if (std::isnan(value) && skip_nan) continue;
        met_nan |= std::isnan(value);
        total.sum += value * repeats;
        total.magnitudes += std::abs(value) * repeats;
        total.count += repeats;
        if (is_below(value, total.min)) total.min = value;
        if (is_below(total.max, value)) total.max = value;
      }
    }
    if (met_nan || total.count == 0) total.min = total.max = nan;
    stats[channel] = total;
  }
  return stats;
}

template <class Value>
std::string difference(const channel_stats<Value>& found, const expected_stats& expected,
                       const image_format& format, statistics wanted) {
  std::string text;
  for (int at = 0; at < 4 && text.empty(); ++at) {
    const auto wide = [](auto value) { return static_cast<long double>(value); };
    text = compare(
        {wide(found.sum[at]), found.mean[at], wide(found.min[at]), wide(found.max[at]), found.count[at]},
        expected[at], format, at, wanted, false);
  }
  return text;
}

template <class Value>
std::string difference(const packed_stats<Value>& found, const expected_stats& expected,
                       const image_format& format, statistics wanted) {
  std::string text;
  for (int at = 0; at < 4 && text.empty(); ++at) {
    text = compare({found.sum[at] + found.sum_high[at] * 0x1p32L, found.mean[at], found.min[at] * 1.0L,
                    found.max[at] * 1.0L, found.count[at] + (std::uint64_t{found.count_high[at]} << 32)},
                   expected[at], format, at, wanted, true);
  }
  return text;
}

#define LANEWISE_INSTANTIATE(result) \
  template std::string difference(const result&, const expected_stats&, const image_format&, statistics)
LANEWISE_INSTANTIATE(channel_stats<float>);
LANEWISE_INSTANTIATE(channel_stats<std::uint32_t>);
LANEWISE_INSTANTIATE(channel_stats<std::int32_t>);
LANEWISE_INSTANTIATE(packed_stats<float>);
LANEWISE_INSTANTIATE(packed_stats<std::uint32_t>);
LANEWISE_INSTANTIATE(packed_stats<std::int32_t>);

}  // namespace lanewise::bench

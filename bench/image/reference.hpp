// Image statistics by the book, one value at a time, for the tests and the benchmark to check against. It
// shares no code with the library.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "lanewise/image_stats.hpp"

namespace lanewise::bench {

/// Every type with each of its channel counts, and the blue-first orders that renderers use.
std::vector<image_format> all_image_formats();

/// Finite floats of both signs and many scales; any bits for the other types.
std::vector<std::byte> random_pixels(const image_format& format, std::size_t count, std::uint64_t seed);

/// A long double holds every 64-bit sum exactly.
struct expected_channel {
  long double sum = 0;
  long double magnitudes = 0;
  long double min = 0;
  long double max = 0;
  std::uint64_t count = 0;
};

using expected_stats = std::array<expected_channel, 4>;

/// Of an image in host memory, stacked `repeats` times.
expected_stats reference_stats(const image_view& source, bool skip_nan = false, std::uint64_t repeats = 1);

/// Both return the first difference in words, or nothing.
template <class Value>
std::string difference(const channel_stats<Value>& found, const expected_stats& expected,
                       const image_format& format, statistics wanted = statistics::all);
template <class Value>
std::string difference(const packed_stats<Value>& found, const expected_stats& expected,
                       const image_format& format, statistics wanted = statistics::all);

/// Calls `body(Value{})` with the result type that fits the format.
template <class Body>
auto with_result_type(const image_format& format, const Body& body) {
  const std::string name = name_of(format);
  if (name.find("uint") != std::string::npos) return body(std::uint32_t{});
  if (name.find("sint") != std::string::npos) return body(std::int32_t{});
  return body(float{});
}

}  // namespace lanewise::bench

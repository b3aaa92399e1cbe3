// Compares image statistics with the reference, on the host and in a poisoned buffer at once.
#pragma once

#include <algorithm>
#include <cstring>

#include "image/reference.hpp"
#include "target.hpp"

namespace lanewise::test {

/// `on_host` holds the same pixels as `source`.
inline void check_image(const context& where, const image_view& source, const image_view& on_host,
                        image_stats_options options = {}) {
  constexpr std::size_t offset = 32;
  constexpr std::byte poison{0xcd};
  const auto expected = bench::reference_stats(on_host, options.skip_nan);
  auto target = where.upload(std::vector(2 * offset + sizeof(packed_stats<>), poison));
  auto scratch = where.upload(std::vector(image_stats_scratch_bytes(where), poison));
  if (source.height % 2 == 0) options.scratch = scratch;
  const std::string fault = bench::with_result_type(source.format, [&]<class Value>(Value /*example*/) {
    channel_stats<Value> result;
    image_stats_into(where, source, {target, offset}, result, options);
    const std::vector bytes = where.download(target);
    packed_stats<Value> packed;
    std::memcpy(&packed, &bytes[offset], sizeof packed);
    const auto intact = std::count(bytes.begin(), bytes.begin() + offset, poison) +
                        std::count(bytes.end() - offset, bytes.end(), poison);
    return bench::difference(result, expected, source.format, options.wanted) +
           bench::difference(packed, expected, source.format, options.wanted) +
           (intact == 2 * offset ? "" : "wrote outside the result");
  });
  EXPECT_EQ(fault, "") << source.width << "x" << source.height << ", pitch " << source.pitch;
}

inline void check_image(const context& where, const image_view& on_host, image_stats_options options = {}) {
  const auto pixels = where.upload(on_host.bytes);
  image_view source = on_host;
  source.bytes = pixels;
  check_image(where, source, on_host, options);
}

}  // namespace lanewise::test

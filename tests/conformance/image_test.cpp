// Image statistics in pitched memory, on every back end.
#include <cmath>
#include <numeric>

#include "expect_error.hpp"
#include "image_check.hpp"

namespace lanewise::test {
namespace {

using bench::random_pixels;
using images = on_target;
using type = channel_type;

TEST_P(images, every_format_tight_and_cropped) {
  for (const image_format& format : bench::all_image_formats()) {
    const auto pixels = random_pixels(format, 127 * 71, base_seed());
    check_image(where(), image(pixels, format, 127, 71));
    check_image(where(), image(pixels, format, 127, 70).crop({3, 1, 121, 67}));
  }
}

TEST_P(images, extreme_shapes_and_choices) {
  for (const image_format format : {image_format{type::snorm8, 3}, {type::float16, 2}, {type::sint32, 4}}) {
    const auto pixels = random_pixels(format, 200'000, base_seed());
    check_image(where(), image(pixels, format, 1, 1));
    check_image(where(), image(pixels, format), {.wanted = statistics::sum});
    check_image(where(), image(pixels, format, 2, 100'000).crop({1, 0, 1, 100'000}));
    const std::size_t unit = pixel_bytes(format) / format.channels;
    const image_view skewed = image(pixels, format, 50'001, 3, 50'001 * pixel_bytes(format) + unit);
    check_image(where(), skewed, {.wanted = statistics::min_max});
    check_image(where(), skewed, skewed);  // from host memory
  }
}

TEST_P(images, nans_spread_or_are_skipped) {
  for (const image_format format :
       {image_format{type::float16, 3}, {type::float32}, {type::rg11b10_float, 3}}) {
    for (const int nan_bytes : {4, 300, 999 * 4}) {
      auto pixels = random_pixels(format, 999, base_seed());
      std::fill_n(pixels.begin(), nan_bytes, std::byte{0xff});
      for (const bool skip : {false, true}) check_image(where(), image(pixels, format), {.skip_nan = skip});
    }
  }
}

TEST_P(images, special_floats_and_padding) {
  const std::pair<float, float> pairs[] = {{INFINITY, INFINITY}, {-INFINITY, INFINITY}, {0.0F, -0.0F},
                                           {3e38F, 3e38F},       {1e-45F, -1e-44F},     {-1, -2}};
  for (const auto& [even, odd] : pairs) {
    std::vector<float> values(130 * 9, NAN);
    for (std::size_t at = 0; at < values.size(); ++at) {
      if (at % 130 < 127) values[at] = at % 3 == 0 ? even : odd;
    }
    check_image(where(), image(values, {type::float32, 1}, 127, 9, 130 * sizeof(float)));
  }
}

TEST_P(images, every_8_bit_code_decodes_exactly) {
  for (std::size_t first = 0; first < 256; first += 4) {
    std::array<std::uint8_t, 4> codes{};
    std::iota(codes.begin(), codes.end(), first);
    for (const type kind : {type::unorm8, type::snorm8, type::srgb8})
      check_image(where(), image(codes, {kind}));
  }
}

TEST_P(images, integer_sums_have_64_bits) {
  const auto pixels = where().upload(std::vector<std::uint32_t>(4096 * 4096, 4'000'000'000));
  EXPECT_EQ(image_stats<std::uint32_t>(where(), image(pixels)).sum[0], 4'000'000'000ULL * 4096 * 4096);
}

TEST_P(images, float_sums_repeat) {
  const bool simulated = GetParam().runs_on == machine::simulator;
  for (const image_format format : {image_format{type::float32}, {type::float16, 3}}) {
    const auto pixels = where().upload(random_pixels(format, simulated ? 20'011 : 1'000'003, base_seed()));
    const auto first = image_stats(where(), image(pixels, format)).sum;
    for (int run = 0; run < (simulated ? 5 : 100); ++run) {
      ASSERT_EQ(image_stats(where(), image(pixels, format)).sum, first);
    }
  }
}

TEST_P(images, bad_requests_are_refused_by_name) {
  const std::vector poison(256, std::byte{0xcd});
  const auto pixels = where().upload(poison);
  auto target = where().upload(poison);
  const auto refused = [&](const image_view& source, std::size_t offset, const char* cause) {
    EXPECT_THAT([&] { image_stats_into(where(), source, {target, offset}); },
                is_refused("image_stats", cause));
  };
  refused(image(pixels, {type::uint8}, 4, 4), 0, "result type float does not fit the format uint8x4");
  refused(image(pixels, {type::unorm8, 5}, 4, 4), 0, "unsupported format");
  refused(image(pixels, {type::rg11b10_float, 4}, 4, 4), 0, "unsupported format");
  refused(image(pixels, {}, 4, 4, 15), 0, "shorter than a row");
  refused(image(pixels, {}, 4, 17), 0, "17 rows need 272");
  refused(image(pixels, {}, 0, 4), 0, "empty");
  refused(image(pixels, {}, 4, 4), 160, "too small");
  refused(image(pixels, {}, 4, 4), 4, "not aligned");
  refused(image(target, {}, 4, 4), 0, "overlaps");
  EXPECT_THAT([&] { return image(pixels, {}, 4, 4).crop({2, 0, 3, 1}); }, is_refused("crop", "3x1"));
  EXPECT_EQ(where().download(target), poison);
}

INSTANTIATE_TEST_SUITE_P(, images, testing::Values(targets().front()), name_of_target);

}  // namespace
}  // namespace lanewise::test

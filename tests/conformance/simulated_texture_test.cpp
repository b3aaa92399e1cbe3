// The texture kernel on the simulator, whose arrays hold each texel as the hardware would return it.
#include <cuda_runtime_api.h>

#include "image_check.hpp"

namespace lanewise::test {
namespace {

TEST(simulated_texture, a_cropped_slice_of_every_format) {
  constexpr std::size_t width = 61;
  constexpr std::size_t height = 21;
  for (const image_format& format : bench::all_image_formats()) {
    const std::size_t units = format.type >= channel_type::rgb10a2_unorm ? 1 : format.channels;
    if (units == 3) continue;
    const std::size_t size = pixel_bytes(format) / units;
    const auto pixels = bench::random_pixels(format, width * height, base_seed());
    std::vector<std::array<std::uint32_t, 4>> words(2 * width * height);
    for (std::size_t unit = 0; unit < pixels.size() / size; ++unit) {
      std::memcpy(&words[width * height + unit / units][unit % units], &pixels[unit * size], size);
    }
    std::vector<uint4> texels(words.size());
    std::ranges::transform(words, texels.begin(),
                           [](const auto& texel) { return std::bit_cast<uint4>(texel); });
    const auto bits = [&](std::size_t channel) { return channel < units ? static_cast<int>(8 * size) : 0; };
    cudaArray array{{bits(0), bits(1), bits(2), bits(3), cudaChannelFormatKindUnsigned},
                    {width, height, 2},
                    0,
                    texels.data()};

    const context gpu = cuda();
    const rectangle part{2, 1, 57, 19};
    check_image(gpu, texture_image(gpu, &array, format, {.layer = 1}).crop(part),
                image(pixels, format, width, height).crop(part));
  }
}

}  // namespace
}  // namespace lanewise::test

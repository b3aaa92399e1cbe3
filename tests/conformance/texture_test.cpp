// Image statistics of CUDA arrays, mipmaps and texture objects, on a GPU.
#include <cuda_runtime_api.h>

#include "expect_error.hpp"
#include "image_check.hpp"

namespace lanewise::test {
namespace {

using textures = on_target;
using type = channel_type;

// Level 1, layer 2 (if it has layers) holds random pixels, and is read through each kind of handle.
void check_level(const context& where, const image_format& format, const cudaChannelFormatDesc& texel,
                 cudaExtent extent, unsigned flags) {
  cudaMipmappedArray_t mipmap = nullptr;
  ASSERT_EQ(cudaMallocMipmappedArray(&mipmap, &texel, extent, 2, flags), cudaSuccess) << name_of(format);
  const std::shared_ptr<cudaMipmappedArray> owner(mipmap, cudaFreeMipmappedArray);
  const std::size_t width = extent.width / 2;
  const std::size_t height = std::max<std::size_t>(extent.height / 2, 1);
  const unsigned layer = extent.depth == 0 ? 0 : 2;
  auto pixels = bench::random_pixels(format, width * height, base_seed());
  cudaMemcpy3DParms copy{};
  ASSERT_EQ(cudaGetMipmappedArrayLevel(&copy.dstArray, mipmap, 1), cudaSuccess);
  copy.srcPtr = {pixels.data(), width * pixel_bytes(format), width, height};
  copy.dstPos = {0, 0, layer};
  copy.extent = {width, height, 1};
  copy.kind = cudaMemcpyHostToDevice;
  ASSERT_EQ(cudaMemcpy3D(&copy), cudaSuccess);

  cudaResourceDesc resource{};
  resource.resType = cudaResourceTypeMipmappedArray;
  resource.res.mipmap.mipmap = mipmap;
  cudaTextureDesc sampling{};
  sampling.normalizedCoords = 1;
  if (texel.f > cudaChannelFormatKindFloat) sampling.readMode = cudaReadModeNormalizedFloat;
  cudaTextureObject_t object = 0;
  ASSERT_EQ(cudaCreateTextureObject(&object, &resource, &sampling, nullptr), cudaSuccess);

  const image_view expected = image(pixels, format, width, height);
  const rectangle part{5, height / 3, 100, height - height / 3};
  check_image(where, texture_image(where, mipmap, format, {1, layer}), expected);
  check_image(where, texture_image(where, object, format, {1, layer}).crop(part), expected.crop(part));
  SCOPED_TRACE(testing::Message() << "as an array, with flags " << flags << " and depth " << extent.depth);
  check_image(where, texture_image(where, copy.dstArray, format, {0, layer}).crop(part), expected.crop(part));
  EXPECT_THAT([&] { return texture_image(where, mipmap, format, {1, 9}); },
              is_refused("texture_image", "layer 9"));
  EXPECT_THAT([&] { return texture_image(where, mipmap, {type::unorm8, 3}); },
              is_refused("texture_image", "does not fit"));
  cudaDestroyTextureObject(object);
}

TEST_P(textures, every_format_that_an_array_holds) {
  for (const image_format& format : bench::all_image_formats()) {
    const int units = format.type >= type::rgb10a2_unorm ? 1 : format.channels;
    if (units == 3) continue;
    const int bits = static_cast<int>(8 * pixel_bytes(format)) / units;
    const std::string name = name_of(format);
    const auto kind = name.starts_with("float")                               ? cudaChannelFormatKindFloat
                      : name.starts_with("sint") || name.starts_with("snorm") ? cudaChannelFormatKindSigned
                                                                              : cudaChannelFormatKindUnsigned;
    const int upper = units == 4 ? bits : 0;
    check_level(where(), format, {bits, units > 1 ? bits : 0, upper, upper, kind}, {254, 142, 0}, 0);
  }
}

TEST_P(textures, layers_slices_and_lines) {
  for (const auto& [extent, flags] : {std::pair<cudaExtent, unsigned>{{254, 142, 3}, cudaArrayLayered},
                                      {{254, 142, 6}, 0},
                                      {{254, 0, 3}, cudaArrayLayered},
                                      {{254, 0, 0}, 0}}) {
    check_level(where(), {type::unorm8}, {8, 8, 8, 8, cudaChannelFormatKindUnsigned}, extent, flags);
  }
}

TEST_P(textures, arrays_that_are_normalised_themselves) {
  check_level(where(), {type::srgb8}, {8, 8, 8, 8, cudaChannelFormatKindUnsignedNormalized8X4}, {254, 142, 0},
              0);
  check_level(where(), {type::snorm16}, {16, 16, 16, 16, cudaChannelFormatKindSignedNormalized16X4},
              {254, 142, 0}, 0);
}

INSTANTIATE_TEST_SUITE_P(, textures, testing::Values(targets().front()), name_of_target);

}  // namespace
}  // namespace lanewise::test

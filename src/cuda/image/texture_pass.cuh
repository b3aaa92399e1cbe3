// The pass over a CUDA array. Texels are packed back into vectors of four-channel pixels, so that the
// accumulators of the memory pass serve here too.
#pragma once

#include "cuda/image/combine.cuh"
#include "cuda/image/texture.hpp"

namespace lanewise::detail::gpu {

struct texture_pass {
  pixel_coding coding;
  texel_source source;
  uint32_t left, top, width, height;
  channel_total* of_blocks;
};

/// Fetches a column of texels, downwards from (x, y).
template <class Texel, int Count>
LANEWISE_DEVICE void fetch_texels(const texel_source& source, uint32_t x, uint32_t y,
                                  Texel (&texels)[Count]) {
  const auto centre = [&](uint32_t place, int axis) {
    return (static_cast<float>(place) + 0.5F) * source.texel_size[axis];
  };
  const auto each = [&](auto fetch) {
#pragma unroll
    for (int row = 0; row < Count; ++row) texels[row] = fetch(centre(x, 0), centre(y + row, 1));
  };
  if (source.shape == array_shape::plane) {
    each([&](float u, float v) { return tex2D<Texel>(source.object, u, v); });
  } else if (source.shape == array_shape::layered_plane) {
    each([&](float u, float v) { return tex2DLayered<Texel>(source.object, u, v, source.layer); });
  } else if (Count > 1 || source.shape == array_shape::volume) {  // a line has one row
    each([&](float u, float v) { return tex3D<Texel>(source.object, u, v, centre(source.layer, 2)); });
  } else if (source.shape == array_shape::line) {
    texels[0] = tex1D<Texel>(source.object, centre(x, 0));
  } else {
    texels[0] = tex1DLayered<Texel>(source.object, centre(x, 0), source.layer);
  }
}

/// The stored bits of each channel. A packed pixel is in `x`.
template <texel_layout Layout, int Count>
LANEWISE_DEVICE void fetch_units(const texel_source& source, uint32_t x, uint32_t y, uint4 (&units)[Count]) {
  if (!source.gives_floats) return fetch_texels(source, x, y, units);
  float4 texels[Count];
  fetch_texels(source, x, y, texels);
  const auto code = [](float value, float scale) {
    if (Layout == texel_layout::float32) return std::bit_cast<uint32_t>(value);
    return static_cast<uint32_t>(__float2int_rn(value * scale));
  };
#pragma unroll
  for (int row = 0; row < Count; ++row) {
    const float4& texel = texels[row];
    uint4& unit = units[row];
    unit = {code(texel.x, source.scale), code(texel.y, source.scale), code(texel.z, source.scale),
            code(texel.w, Layout == texel_layout::rgb10a2 ? 3 : source.scale)};
    if (Layout == texel_layout::rgb10a2) unit.x |= unit.y << 10 | unit.z << 20 | unit.w << 30;
  }
}

template <texel_layout Layout, class Accumulator>
LANEWISE_DEVICE void add_texels(const uint4 (&texels)[texels_per_batch], Accumulator& gathered) {
  constexpr int units_per_texel = fields_of(Layout) > 1 ? 1 : 4;
  constexpr int units_per_word = 4 / unit_bytes(Layout);
#pragma unroll
  for (int first = 0; first < texels_per_batch * units_per_texel; first += 4 * units_per_word) {
    pixel_vector words = {};
#pragma unroll
    for (int index = 0; index < 4 * units_per_word; ++index) {
      const uint4& texel = texels[(first + index) / units_per_texel];
      const uint32_t units[] = {texel.x, texel.y, texel.z, texel.w};
      const uint32_t unit = static_cast<unit_t<Layout>>(units[index % units_per_texel]);
      words[index / units_per_word] |= unit << index % units_per_word * 8 * unit_bytes(Layout);
    }
    gathered.add(words);
  }
  gathered.settle();
}

/// Calls `visit(x, y)` for this thread's share of a grid of places.
template <class Visit>
LANEWISE_DEVICE void for_each_place(uint32_t width, uint32_t height, Visit visit) {
  const uint32_t thread = blockIdx.x * image_block::size + threadIdx.x;
  const uint32_t threads = gridDim.x * image_block::size;
  const uint32_t step_x = threads % width;
  const uint32_t step_y = threads / width;
#pragma unroll 1
  for (uint32_t x = thread % width, y = thread / width; y < height;) {
    visit(x, y);
    x += step_x;
    y += step_y + (x >= width ? 1 : 0);
    if (x >= width) x -= width;
  }
}

template <texel_layout Layout>
__global__ void __launch_bounds__(image_block::size, image_blocks_per_multiprocessor)
    total_texture(const texture_pass pass) {
  release_next_kernel();
  constexpr int slots = Layout == texel_layout::rg11b10 ? 3 : 4;
  const uint32_t bands = pass.height / texels_per_batch;

  accumulator<Layout, slots> gathered(pass.coding, prepare_table<Layout>());
  for_each_place(pass.width, bands, [&](uint32_t x, uint32_t band) {
    uint4 texels[texels_per_batch];
    fetch_units<Layout>(pass.source, pass.left + x, pass.top + band * texels_per_batch, texels);
    add_texels<Layout>(texels, gathered);
  });

  image_totals totals = totals_of<slots>(gathered);
  for_each_place(pass.width, pass.height % texels_per_batch, [&](uint32_t x, uint32_t y) {
    uint4 texel[1];
    fetch_units<Layout>(pass.source, pass.left + x, pass.top + bands * texels_per_batch + y, texel);
    const uint32_t units[] = {texel->x, texel->y, texel->z, texel->w};
#pragma unroll
    for (int channel = 0; channel < (fields_of(Layout) > 1 ? 1 : 4); ++channel) {
      include_unit<Layout>(totals, channel, units[channel], pass.coding, device_srgb);
    }
  });
  publish<Layout>(totals, pass.of_blocks);
}

}  // namespace lanewise::detail::gpu

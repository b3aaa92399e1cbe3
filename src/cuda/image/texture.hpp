// A texture object of the library's own, which reads one level and layer of a CUDA array unfiltered.
#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>

#include "core/image_job.hpp"
#include "lanewise/image.hpp"

namespace lanewise::detail {

enum class array_shape : std::uint8_t { line, layered_line, plane, layered_plane, volume };

/// What a kernel needs to fetch texels.
struct texel_source {
  cudaTextureObject_t object = 0;
  array_shape shape = array_shape::plane;
  int layer = 0;
  float texel_size[3] = {1, 1, 1};  // in the object's coordinates
  bool gives_floats = false;
  float scale = 0;  // from a fetched float back to its code, if the array's own format is normalised
};

struct texture {
  texel_source source;
  int device = 0;
  image_format format;
  std::size_t width = 0;
  std::size_t height = 0;
  /// Set for a layered array without its mipmap. It may be a level of one, which CUDA neither reveals nor
  /// samples at the right layer, so the layer is copied to memory and read there.
  cudaArray_t layers = nullptr;
};

namespace gpu {

/// The device must be current.
image_view open_texture(const texture_source& source, const image_format& format,
                        const texture_options& options, int device);

/// Refuses a texture of another device, and a view whose fields no longer describe its texture.
void require_readable(const image_job& job, int device);

/// Enqueues a copy of the job's area of `texture::layers`, without padding.
void copy_layer(const image_job& job, std::byte* to, cudaStream_t stream);

}  // namespace gpu
}  // namespace lanewise::detail

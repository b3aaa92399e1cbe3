// Finds the array behind a handle, checks it against a format, and makes a texture object for it. The
// caller's own object is never sampled: it may filter, convert or wrap.
#include "cuda/image/texture.hpp"

#include <algorithm>
#include <memory>

#include "core/validation.hpp"
#include "cuda/check.hpp"

namespace lanewise::detail::gpu {
namespace {

// Every query here fails only for a bad handle or level, which is the caller's fault and not the device's.
template <class... Parts>
void require(cudaError_t status, const Parts&... complaint) {
  if (status == cudaSuccess) return;
  cudaGetLastError();
  refuse(complaint..., " (", cudaGetErrorString(status), ")");
}

struct array_kind {
  bool is_float = false;
  bool is_normalised = false;
  bool is_signed = false;
};

array_kind kind_of(const cudaChannelFormatDesc& texel) {
  const bool unorm = (texel.f >= cudaChannelFormatKindUnsignedNormalized8X1 &&
                      texel.f <= cudaChannelFormatKindUnsignedNormalized16X4) ||
                     texel.x == 10;  // toolkits before 12.8 have no name for that kind
  const bool snorm = texel.f >= cudaChannelFormatKindSignedNormalized8X1 &&
                     texel.f <= cudaChannelFormatKindSignedNormalized16X4;
  if (!unorm && !snorm && texel.f > cudaChannelFormatKindFloat) {
    refuse("unsupported format: the array's channel kind, ", static_cast<int>(texel.f),
           ", is planar or compressed");
  }
  return {texel.f == cudaChannelFormatKindFloat, unorm || snorm, snorm};
}

void require_match(const cudaChannelFormatDesc& texel, const image_format& format) {
  const pixel_coding coding = coding_of(format);
  const array_kind kind = kind_of(texel);
  const int widths[] = {texel.x, texel.y, texel.z, texel.w};
  const bool by_field = texel.x == 10 && coding.layout == texel_layout::rgb10a2;
  bool fits = true;
  for (unsigned channel = 0; channel < 4 && !by_field; ++channel) {
    fits &= widths[channel] == (channel < coding.pixel_units() ? 8 * int(unit_bytes(coding.layout)) : 0);
  }
  // Fetches convert these two kinds, and the conversion loses bits that another format would need.
  if (kind.is_float) fits &= is_real(coding.layout) && fields_of(coding.layout) == 1;
  if (kind.is_signed) fits &= coding.kind == number_kind::snorm;
  if (fits) return;
  refuse("the format ", name_of(format), " does not fit ", kind.is_float ? "float" : "integer",
         " texels with channels of ", texel.x, ", ", texel.y, ", ", texel.z, " and ", texel.w, " bits");
}

image_view view_of_memory(const cudaResourceDesc& resource, const image_format& format,
                          const texture_options& options) {
  if (options.level != 0 || options.layer != 0) {
    refuse("a texture over linear memory has no level ", options.level, ", layer ", options.layer);
  }
  if (resource.resType == cudaResourceTypeLinear) {
    const auto& line = resource.res.linear;
    require_match(line.desc, format);
    const auto bytes = cuda_span(static_cast<const std::byte*>(line.devPtr), line.sizeInBytes);
    return image(bytes, format, line.sizeInBytes / pixel_bytes(format), 1);
  }
  const auto& rows = resource.res.pitch2D;
  require_match(rows.desc, format);
  const auto bytes = cuda_span(static_cast<const std::byte*>(rows.devPtr), rows.height * rows.pitchInBytes);
  return image(bytes, format, rows.width, rows.height, rows.pitchInBytes);
}

void destroy(const texture* opened) noexcept {
  int current = opened->device;
  cudaGetDevice(&current);
  cudaSetDevice(opened->device);
  cudaDeviceSynchronize();  // kernels in flight still use the object
  if (opened->source.object != 0) cudaDestroyTextureObject(opened->source.object);
  cudaSetDevice(current);
  delete opened;
}

// `found.array` is the chosen level of `found.mipmap`, if there is one.
image_view view_of_array(const texture_source& found, const image_format& format,
                         const texture_options& options, int device) {
  const unsigned layer = options.layer;
  cudaChannelFormatDesc texel{};
  cudaExtent extent{};
  unsigned flags = 0;
  require(cudaArrayGetInfo(&texel, &extent, &flags, found.array), "the handle is not a CUDA array");
  if ((flags & cudaArrayCubemap) != 0) refuse("cube maps are not supported");
  require_match(texel, format);
  const std::size_t layers = std::max<std::size_t>(extent.depth, 1);
  if (layer >= layers) refuse("there is no layer ", layer, "; the array has ", layers);

  using enum array_shape;
  const bool layered = (flags & cudaArrayLayered) != 0;
  const array_kind kind = kind_of(texel);
  texel_source source{.shape = extent.depth == 0 ? plane
                               : layered         ? layered_plane
                                                 : volume,
                      .layer = static_cast<int>(layer),
                      .gives_floats = kind.is_float || kind.is_normalised};
  if (extent.height == 0) source.shape = layered ? layered_line : line;
  if (kind.is_normalised) source.scale = static_cast<float>((1 << (texel.x - int{kind.is_signed})) - 1);
  const std::size_t height = std::max<std::size_t>(extent.height, 1);

  cudaResourceDesc resource{};
  cudaTextureDesc sampling{};  // zeros ask for the nearest texel, at whole coordinates
  if (found.mipmap == nullptr) {
    resource.resType = cudaResourceTypeArray;
    resource.res.array.array = found.array;
  } else {
    // Layers lie a whole chain of levels apart, so a level is read through its mipmap.
    resource.resType = cudaResourceTypeMipmappedArray;
    resource.res.mipmap.mipmap = found.mipmap;
    sampling.normalizedCoords = 1;
    sampling.minMipmapLevelClamp = sampling.maxMipmapLevelClamp = static_cast<float>(options.level);
    source.texel_size[0] = 1 / static_cast<float>(extent.width);
    source.texel_size[1] = 1 / static_cast<float>(height);
    source.texel_size[2] = 1 / static_cast<float>(layers);
  }
  const std::shared_ptr<texture> opened(new texture{source, device, format, extent.width, height}, destroy);
  if (layered && found.mipmap == nullptr) opened->layers = found.array;
  sampling.readMode = kind.is_normalised ? cudaReadModeNormalizedFloat : cudaReadModeElementType;
  check(cudaCreateTextureObject(&opened->source.object, &resource, &sampling, nullptr),
        "creating a texture object");
  return {.format = format, .width = extent.width, .height = height, .texture = opened};
}

}  // namespace

image_view open_texture(const texture_source& source, const image_format& format,
                        const texture_options& options, int device) {
  texture_source found = source;
  if (source.object != 0) {
    cudaResourceDesc resource{};
    require(cudaGetTextureObjectResourceDesc(&resource, source.object), "the handle is not a texture object");
    if (resource.resType == cudaResourceTypeArray) {
      found = resource.res.array.array;
    } else if (resource.resType == cudaResourceTypeMipmappedArray) {
      found = resource.res.mipmap.mipmap;
    } else {
      return view_of_memory(resource, format, options);
    }
  }
  if (found.mipmap != nullptr) {
    require(cudaGetMipmappedArrayLevel(&found.array, found.mipmap, options.level), "there is no level ",
            options.level);
  } else if (found.array == nullptr) {
    refuse("the handle is null");
  } else if (options.level != 0) {
    refuse("there is no level ", options.level, "; the array has no mipmaps");
  }
  return view_of_array(found, format, options, device);
}

void copy_layer(const image_job& job, std::byte* to, cudaStream_t stream) {
  const rectangle& area = job.area;
  cudaMemcpy3DParms copy{};
  copy.srcArray = job.texture->layers;
  copy.srcPos = {area.x, area.y, static_cast<std::size_t>(job.texture->source.layer)};
  copy.dstPtr = {to, job.row_bytes(), area.width, area.height};
  copy.extent = {area.width, area.height, 1};
  copy.kind = cudaMemcpyDefault;
  check(cudaMemcpy3DAsync(&copy, stream), "copying a layer");
}

void require_readable(const image_job& job, int device) {
  const texture& opened = *job.texture;
  if (opened.device != device) refuse("the texture is on device ", opened.device, ", not ", device);
  require_inside(job.area, opened.width, opened.height);
  const pixel_coding own = coding_of(opened.format);
  const pixel_coding& asked = job.recipe.coding;
  if (own.layout != asked.layout || own.kind != asked.kind || own.channels != asked.channels) {
    refuse("the texture was opened as ", name_of(opened.format), ", but its view has another format");
  }
}

}  // namespace lanewise::detail::gpu

// Stands in for CUDA's arrays and texture objects: point sampling at whole coordinates, and nothing else.
#pragma once

#include <bit>
#include <cmath>

#include "cuda_runtime_api.h"

// NOLINTBEGIN(readability-identifier-naming, performance-enum-size): the names and types are CUDA's.

struct alignas(16) float4 {
  float x, y, z, w;
};

enum cudaChannelFormatKind {
  cudaChannelFormatKindSigned,
  cudaChannelFormatKindUnsigned,
  cudaChannelFormatKindFloat,
  cudaChannelFormatKindUnsignedNormalized8X1 = 5,
  cudaChannelFormatKindUnsignedNormalized16X4 = 10,
  cudaChannelFormatKindSignedNormalized8X1,
  cudaChannelFormatKindSignedNormalized16X4 = 16,
};
enum cudaResourceType {
  cudaResourceTypeArray,
  cudaResourceTypeMipmappedArray,
  cudaResourceTypeLinear,
  cudaResourceTypePitch2D,
};
enum cudaTextureReadMode { cudaReadModeElementType, cudaReadModeNormalizedFloat };
inline constexpr unsigned cudaArrayLayered = 1;
inline constexpr unsigned cudaArrayCubemap = 4;

struct cudaChannelFormatDesc {
  int x, y, z, w;
  cudaChannelFormatKind f;
};
struct cudaExtent {
  std::size_t width, height, depth;
};

/// Tests fill these in themselves. An array borrows its texels, which have 32-bit channels.
struct cudaArray {
  cudaChannelFormatDesc texel;
  cudaExtent extent;
  unsigned flags;
  const uint4* texels;
};
struct cudaMipmappedArray {
  cudaArray* levels;
  unsigned count;
};
using cudaArray_t = cudaArray*;
using cudaTextureObject_t = unsigned long long;

struct cudaResourceDesc {
  cudaResourceType resType;
  struct {
    struct {
      cudaArray* array;
    } array;
    struct {
      cudaMipmappedArray* mipmap;
    } mipmap;
    struct {
      void* devPtr;
      cudaChannelFormatDesc desc;
      std::size_t sizeInBytes, width, height, pitchInBytes;
    } linear, pitch2D;
  } res;
};
struct cudaTextureDesc {
  cudaTextureReadMode readMode;
  int normalizedCoords;
  float minMipmapLevelClamp, maxMipmapLevelClamp;
};

inline cudaError_t cudaArrayGetInfo(cudaChannelFormatDesc* texel, cudaExtent* extent, unsigned* flags,
                                    cudaArray_t array) {
  *texel = array->texel;
  *extent = array->extent;
  *flags = array->flags;
  return cudaSuccess;
}
inline cudaError_t cudaGetMipmappedArrayLevel(cudaArray_t* array, cudaMipmappedArray* mipmap,
                                              unsigned level) {
  if (level >= mipmap->count) return cudaErrorInvalidValue;
  *array = mipmap->levels + level;
  return cudaSuccess;
}
inline cudaError_t cudaCreateTextureObject(cudaTextureObject_t* object, const cudaResourceDesc* resource,
                                           const cudaTextureDesc* /*sampling*/, const void* /*view*/) {
  if (resource->resType == cudaResourceTypeMipmappedArray) return cudaErrorInvalidValue;  // not simulated
  *object = std::bit_cast<cudaTextureObject_t>(new cudaResourceDesc(*resource));
  return cudaSuccess;
}
inline cudaError_t cudaDestroyTextureObject(cudaTextureObject_t object) {
  delete std::bit_cast<cudaResourceDesc*>(object);
  return cudaSuccess;
}
inline cudaError_t cudaGetTextureObjectResourceDesc(cudaResourceDesc* resource, cudaTextureObject_t object) {
  *resource = *std::bit_cast<cudaResourceDesc*>(object);
  return cudaSuccess;
}

struct cudaMemcpy3DParms {
  cudaArray_t srcArray;
  cudaExtent srcPos, extent;
  struct {
    void* ptr;
    std::size_t pitch, xsize, ysize;
  } dstPtr;
  cudaMemcpyKind kind;
};
inline cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms* /*copy*/, cudaStream_t /*stream*/) {
  return cudaErrorInvalidValue;  // not simulated
}
inline cudaError_t cudaDeviceSynchronize() { return cudaSuccess; }

template <class Texel>
Texel tex3D(cudaTextureObject_t object, float x, float y, float z) {
  const cudaArray& array = *std::bit_cast<cudaResourceDesc*>(object)->res.array.array;
  const std::size_t height = array.extent.height == 0 ? 1 : array.extent.height;
  const std::size_t row = static_cast<std::size_t>(z) * height + static_cast<std::size_t>(y);
  return std::bit_cast<Texel>(array.texels[row * array.extent.width + static_cast<std::size_t>(x)]);
}
template <class Texel>
Texel tex2DLayered(cudaTextureObject_t object, float x, float y, int layer) {
  return tex3D<Texel>(object, x, y, static_cast<float>(layer));
}
template <class Texel>
Texel tex2D(cudaTextureObject_t object, float x, float y) {
  return tex3D<Texel>(object, x, y, 0);
}
template <class Texel>
Texel tex1DLayered(cudaTextureObject_t object, float x, int layer) {
  return tex2DLayered<Texel>(object, x, 0, layer);
}
template <class Texel>
Texel tex1D(cudaTextureObject_t object, float x) {
  return tex2D<Texel>(object, x, 0);
}

// NOLINTNEXTLINE(bugprone-reserved-identifier)
inline int __float2int_rn(float value) { return static_cast<int>(std::lrint(value)); }

// NOLINTEND(readability-identifier-naming, performance-enum-size)

// The GPU's side of the image benchmark: a plain read, CUB's reduction, and CUDA arrays.
#include <cuda_fp16.h>

#include <algorithm>
#include <cstdint>
#include <cub/device/device_reduce.cuh>

#include "image/peers.hpp"

namespace lanewise::bench {
namespace {

void require(cudaError_t status) {
  if (status != cudaSuccess) throw error(error_code::device_failure, cudaGetErrorName(status));
}

constexpr unsigned read_threads = 256;
constexpr unsigned read_loads = 4;

__device__ unsigned read_sink;

__global__ void __launch_bounds__(read_threads) read_kernel(const uint4* vectors, std::uint64_t count) {
  const std::uint64_t first = std::uint64_t{blockIdx.x} * read_threads * read_loads + threadIdx.x;
  unsigned mixed = 0;
#pragma unroll
  for (unsigned load = 0; load < read_loads; ++load) {
    const uint4 vector = __ldcs(vectors + std::min(first + load * read_threads, count - 1));
    mixed += vector.x ^ vector.y ^ vector.z ^ vector.w;
  }
  if (mixed == 0x12345678) read_sink = mixed;  // almost never, but the compiler must keep the loads
}

template <class T, int Count>
struct alignas(Count == 3 ? sizeof(T) : std::min<std::size_t>(sizeof(T) * Count, 16)) bundle {
  T of[Count];

  __host__ __device__ bundle operator+(bundle other) const {
    for (int index = 0; index < Count; ++index) other.of[index] += of[index];
    return other;
  }
};

template <class Unit, class Sum, int Channels>
struct widen {
  using pixel = bundle<Unit, Channels>;
  using sum = bundle<Sum, Channels>;

  __device__ sum operator()(pixel value) const {
    sum wide;
    for (int index = 0; index < Channels; ++index) wide.of[index] = static_cast<Sum>(value.of[index]);
    return wide;
  }
};

struct unpack_rgb10a2 {
  using pixel = unsigned;
  using sum = bundle<std::uint64_t, 4>;

  __device__ sum operator()(pixel word) const {
    return {{word & 1023, word >> 10 & 1023, word >> 20 & 1023, word >> 30}};
  }
};

struct unpack_rg11b10 {
  using pixel = unsigned;
  using sum = bundle<float, 3>;

  __device__ sum operator()(pixel word) const {
    return {{__ushort_as_half(word << 4 & 0x7ff0), __ushort_as_half(word >> 7 & 0x7ff0),
             __ushort_as_half(word >> 17 & 0x7fe0)}};
  }
};

template <class Decode>
std::function<void()> sum_with(const context& where, const image_view& source, cudaStream_t stream) {
  using sum = typename Decode::sum;
  const auto run = [=](void* scratch, std::size_t& bytes, sum* out) {
    require(cub::DeviceReduce::TransformReduce(
        scratch, bytes, reinterpret_cast<const typename Decode::pixel*>(source.bytes.data()), out,
        static_cast<std::uint32_t>(source.width * source.height), ::cuda::std::plus<>{}, Decode{}, sum{},
        stream));
  };
  std::size_t bytes = 0;
  run(nullptr, bytes, nullptr);
  const auto memory = std::make_shared<buffer<std::byte>>(where.allocate<std::byte>(256 + bytes));
  return [=]() mutable { run(memory->data() + 256, bytes, reinterpret_cast<sum*>(memory->data())); };
}

template <class Unit, class Sum>
auto sum_of_channels(int channels) {
  return std::array{sum_with<widen<Unit, Sum, 1>>, sum_with<widen<Unit, Sum, 2>>,
                    sum_with<widen<Unit, Sum, 3>>, sum_with<widen<Unit, Sum, 4>>}[channels - 1];
}

auto route_for(const image_format& format) {
  using type = channel_type;
  if (format.type == type::rg11b10_float) return sum_with<unpack_rg11b10>;
  if (format.type >= type::rgb10a2_unorm) return sum_with<unpack_rgb10a2>;
  if (format.type == type::float32) return sum_of_channels<float, float>(format.channels);
  if (format.type == type::float16) return sum_of_channels<__half, float>(format.channels);
  const std::size_t bytes = pixel_bytes(format) / format.channels;
  if (bytes == 1) return sum_of_channels<std::uint8_t, std::uint64_t>(format.channels);
  if (bytes == 2) return sum_of_channels<std::uint16_t, std::uint64_t>(format.channels);
  return sum_of_channels<std::uint32_t, std::uint64_t>(format.channels);
}

}  // namespace

void read_on_device(span<const std::byte> bytes, cuda_stream stream) {
  const std::uint64_t count = bytes.size() / sizeof(uint4);
  const auto blocks = static_cast<unsigned>((count - 1) / (read_threads * read_loads) + 1);
  read_kernel<<<blocks, read_threads, 0, stream>>>(reinterpret_cast<const uint4*>(bytes.data()), count);
  require(cudaGetLastError());
}

std::function<void()> cub_sum(const context& where, const image_view& source, cuda_stream stream) {
  return route_for(source.format)(where, source, stream);
}

std::shared_ptr<cudaArray> make_array(const image_view& source) {
  const image_format& format = source.format;
  const int bits = static_cast<int>(8 * pixel_bytes(format)) / format.channels;
  const bool is_float = format.type == channel_type::float16 || format.type == channel_type::float32;
  const cudaChannelFormatDesc texel{bits, bits, bits, bits,
                                    is_float ? cudaChannelFormatKindFloat : cudaChannelFormatKindUnsigned};
  cudaArray_t handle = nullptr;
  require(cudaMallocArray(&handle, &texel, source.width, source.height));
  std::shared_ptr<cudaArray> owner(handle, cudaFreeArray);
  require(cudaMemcpy2DToArray(handle, 0, 0, source.bytes.data(), source.pitch,
                              source.width * pixel_bytes(format), source.height, cudaMemcpyDefault));
  return owner;
}

}  // namespace lanewise::bench

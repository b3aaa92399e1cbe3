// CUB's radix sort of 96-bit keys, which hold a 64-bit key beside the number of its segment.
#include <cstdint>
#include <cub/device/device_radix_sort.cuh>
#include <cuda/std/tuple>
#include <limits>

#include "segmented_peers.hpp"

namespace lanewise::bench {
namespace {

// Words of 32 bits need no padding, which every pass would have to move.
struct wide_key {
  std::uint32_t low;
  std::uint32_t middle;
  std::uint32_t high;
};

struct highest_word_first {
  __host__ __device__ auto operator()(wide_key& key) const {
    return ::cuda::std::tie(key.high, key.middle, key.low);
  }
};

cudaError_t run_wide_radix(void* scratch, std::size_t& scratch_bytes, const cub_call& call) {
  return cub::DeviceRadixSort::SortPairs(
      scratch, scratch_bytes, static_cast<const wide_key*>(call.keys_in),
      static_cast<wide_key*>(call.keys_out), static_cast<const std::uint32_t*>(call.values_in),
      static_cast<std::uint32_t*>(call.values_out), static_cast<std::uint32_t>(call.count),
      highest_word_first{}, 0, call.key_bits, call.stream);
}

}  // namespace

std::vector<cub_route> cub_wide_radix_routes() {
  return {{.name = "radix",
           .key_name = "u96",
           .value_bytes = sizeof(std::uint32_t),
           .max_count = std::numeric_limits<std::uint32_t>::max(),
           .run = run_wide_radix}};
}

}  // namespace lanewise::bench

// cub::DeviceRadixSort as a route.
#pragma once

#include <cstdint>
#include <cub/device/device_radix_sort.cuh>
#include <limits>
#include <type_traits>

#include "gpu_peers.hpp"

namespace lanewise::bench {

template <class Key, class Value, class Count>
cudaError_t run_radix(void* scratch, std::size_t& scratch_bytes, const cub_call& call) {
  const auto* keys_in = static_cast<const Key*>(call.keys_in);
  auto* keys_out = static_cast<Key*>(call.keys_out);
  const auto count = static_cast<Count>(call.count);
  if constexpr (std::is_void_v<Value>) {
    return cub::DeviceRadixSort::SortKeys(scratch, scratch_bytes, keys_in, keys_out, count, 0, call.key_bits,
                                          call.stream);
  } else {
    return cub::DeviceRadixSort::SortPairs(
        scratch, scratch_bytes, keys_in, keys_out, static_cast<const Value*>(call.values_in),
        static_cast<Value*>(call.values_out), count, 0, call.key_bits, call.stream);
  }
}

/// CUB is faster with 32-bit counts, so a 64-bit route starts where they end.
template <class Key, class Value = void, class Count = std::uint32_t>
cub_route radix_route(std::string_view key_name) {
  cub_route route{.name = "radix",
                  .key_name = key_name,
                  .min_count = sizeof(Count) == 4 ? 0 : std::uint64_t{1} << 32,
                  .max_count = std::numeric_limits<Count>::max(),
                  .accepts_nan = true,
                  .run = run_radix<Key, Value, Count>};
  if constexpr (!std::is_void_v<Value>) route.value_bytes = sizeof(Value);
  return route;
}

}  // namespace lanewise::bench

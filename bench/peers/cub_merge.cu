// cub::DeviceMergeSort, which is stable and beats the radix sort on small inputs.
#include <cstdint>
#include <cub/device/device_merge_sort.cuh>
#include <cuda/std/functional>
#include <type_traits>

#include "gpu_peers.hpp"

namespace lanewise::bench {
namespace {

// Every doubling costs the merge sort another pass over memory; by this count it has long lost.
constexpr std::uint64_t max_merge_count = std::uint64_t{1} << 23;

template <class Key, class Value>
cudaError_t run_merge(void* scratch, std::size_t& scratch_bytes, const cub_call& call) {
  const auto* keys_in = static_cast<const Key*>(call.keys_in);
  auto* keys_out = static_cast<Key*>(call.keys_out);
  const auto count = static_cast<std::uint32_t>(call.count);
  const cuda::std::less<Key> less;
  if constexpr (std::is_void_v<Value>) {
    return cub::DeviceMergeSort::SortKeysCopy(scratch, scratch_bytes, keys_in, keys_out, count, less,
                                              call.stream);
  } else {
    return cub::DeviceMergeSort::SortPairsCopy(
        scratch, scratch_bytes, keys_in, static_cast<const Value*>(call.values_in), keys_out,
        static_cast<Value*>(call.values_out), count, less, call.stream);
  }
}

template <class Key, class Value = void>
cub_route merge_route(std::string_view key_name) {
  cub_route route{
      .name = "merge", .key_name = key_name, .max_count = max_merge_count, .run = run_merge<Key, Value>};
  if constexpr (!std::is_void_v<Value>) route.value_bytes = sizeof(Value);
  return route;
}

}  // namespace

std::vector<cub_route> cub_merge_routes() {
  return {
      merge_route<std::uint32_t>("u32"),
      merge_route<std::uint64_t>("u64"),
      merge_route<std::int32_t>("i32"),
      merge_route<std::int64_t>("i64"),
      merge_route<float>("f32"),
      merge_route<double>("f64"),
      merge_route<std::uint32_t, std::uint32_t>("u32"),
      merge_route<std::uint64_t, std::uint32_t>("u64"),
      merge_route<float, std::uint32_t>("f32"),
      merge_route<double, std::uint32_t>("f64"),
      merge_route<std::uint32_t, std::uint64_t>("u32"),
      merge_route<std::uint64_t, std::uint64_t>("u64"),
      merge_route<float, std::uint64_t>("f32"),
  };
}

}  // namespace lanewise::bench

// cub::DeviceSegmentedSort and cub::DeviceSegmentedRadixSort, for a few types: each adds ten seconds or more
// to the build.
#include <cstdint>
#include <cub/device/device_segmented_radix_sort.cuh>
#include <cub/device/device_segmented_sort.cuh>
#include <type_traits>

#include "segmented_peers.hpp"

namespace lanewise::bench {
namespace {

template <class Key, class Value, bool Radix>
cudaError_t run_segmented(void* scratch, std::size_t& scratch_bytes, const segmented_call& call) {
  const cub_call& items = call.items;
  const auto* keys_in = static_cast<const Key*>(items.keys_in);
  auto* keys_out = static_cast<Key*>(items.keys_out);
  [[maybe_unused]] const auto* values_in = static_cast<const Value*>(items.values_in);
  [[maybe_unused]] auto* values_out = static_cast<Value*>(items.values_out);
  const auto count = static_cast<int>(items.count);
  const auto segments = static_cast<int>(call.segment_count);
  const auto* begins = reinterpret_cast<const int*>(call.offsets);
  if constexpr (Radix && std::is_void_v<Value>) {
    return cub::DeviceSegmentedRadixSort::SortKeys(scratch, scratch_bytes, keys_in, keys_out, count, segments,
                                                   begins, begins + 1, 0, items.key_bits, items.stream);
  } else if constexpr (Radix) {
    return cub::DeviceSegmentedRadixSort::SortPairs(scratch, scratch_bytes, keys_in, keys_out, values_in,
                                                    values_out, count, segments, begins, begins + 1, 0,
                                                    items.key_bits, items.stream);
  } else if constexpr (std::is_void_v<Value>) {
    return cub::DeviceSegmentedSort::SortKeys(scratch, scratch_bytes, keys_in, keys_out, count, segments,
                                              begins, begins + 1, items.stream);
  } else {
    return cub::DeviceSegmentedSort::StableSortPairs(scratch, scratch_bytes, keys_in, keys_out, values_in,
                                                     values_out, count, segments, begins, begins + 1,
                                                     items.stream);
  }
}

template <class Key, class Value = void>
void add_routes(std::vector<segmented_route>& routes, std::string_view key_name) {
  std::size_t value_bytes = 0;
  if constexpr (!std::is_void_v<Value>) value_bytes = sizeof(Value);
  // The first compares the keys of short segments with `<`.
  routes.push_back({"segmented", key_name, value_bytes, false, run_segmented<Key, Value, false>});
  routes.push_back({"segmented radix", key_name, value_bytes, true, run_segmented<Key, Value, true>});
}

}  // namespace

std::vector<segmented_route> cub_segmented_routes() {
  std::vector<segmented_route> routes;
  add_routes<std::uint32_t>(routes, "u32");
  add_routes<std::uint16_t, std::uint32_t>(routes, "u16");
  add_routes<std::uint32_t, std::uint32_t>(routes, "u32");
  add_routes<std::uint64_t, std::uint32_t>(routes, "u64");
  add_routes<float, std::uint32_t>(routes, "f32");
  return routes;
}

}  // namespace lanewise::bench

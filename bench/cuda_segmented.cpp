// Chooses and prepares CUB's routes for a row with segments.
#include "cuda_segmented.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <limits>

#include "cuda_peer.hpp"
#include "peers/segmented_peers.hpp"

namespace lanewise::bench {
namespace {

bool suits_warp_merge(const workload& work) {
  return work.segments == segment_plan{segment_shape::rows, warp_merge_run} && work.type == key_type::u32 &&
         work.value_bytes == 0 && work.count % warp_merge_run == 0;
}

// Scratch holds the packed keys, the sorted ones, and then CUB's own memory. Values need no packing.
contender composite_peer(const cub_route& route, const input_and_output& arrays, cub_call call,
                         composite_keys layout, const step_queue& queue) {
  constexpr std::size_t alignment = 256;
  const std::size_t keys_bytes =
      (call.count * layout.words * sizeof *layout.data / alignment + 1) * alignment;
  const auto keys_in = [=](span<std::byte> scratch, std::size_t place) {
    composite_keys keys = layout;
    keys.data = reinterpret_cast<std::uint32_t*>(scratch.data() + place * keys_bytes);
    return keys;
  };
  contender peer = cub_contender("composite", route.run, call, arrays);
  const std::size_t own_bytes = peer.scratch_bytes;
  peer.scratch_bytes += 2 * keys_bytes;
  peer.before = [=](span<std::byte> scratch) {
    check(enqueue_each(pack_step{arrays.in, keys_in(scratch, 0)}, queue));
  };
  peer.run = [=, run = route.run](span<std::byte> scratch) mutable {
    call.keys_in = keys_in(scratch, 0).data;
    call.keys_out = keys_in(scratch, 1).data;
    std::size_t bytes = own_bytes;
    check(run(scratch.data() + 2 * keys_bytes, bytes, call));
  };
  peer.after = [=](span<std::byte> scratch) {
    check(enqueue_each(unpack_step{arrays.out, keys_in(scratch, 1)}, queue));
  };
  return peer;
}

}  // namespace

std::vector<contender> segmented_peers(const workload& work, const input_and_output& arrays,
                                       const cub_call& call, const std::vector<cub_route>& plain_routes,
                                       const step_queue& queue) {
  // It runs near the speed of a copy, which no device-wide route approaches.
  if (suits_warp_merge(work)) {
    return {{.name = "CUB warp merge", .arrays = arrays, .run = [call](span<std::byte> /*scratch*/) {
               check(cub_warp_merge(call));
             }}};
  }

  std::vector<contender> found;
  const segment_list& segments = arrays.in.segments;
  const bool fits_int = std::max(work.count, segments.count) <= std::numeric_limits<int>::max();
  for (const segmented_route& route : cub_segmented_routes()) {
    if (fits_int && takes_items(route, work)) {
      found.push_back(cub_contender(route.name, route.run,
                                    segmented_call{call, segments.offsets, segments.count}, arrays));
    }
  }

  cub_call composite = call;
  composite.key_bits += static_cast<int>(std::bit_width(segments.count - 1));
  const int words = (composite.key_bits + 31) / 32;
  for (const cub_route& route : words > 2 ? cub_wide_radix_routes() : plain_routes) {
    if (route.name == "radix" && route.key_name == fmt::format("u{}", 32 * words) &&
        route.value_bytes == work.value_bytes && route.min_count == 0) {
      found.push_back(composite_peer(route, arrays, composite, {nullptr, words, call.key_bits}, queue));
    }
  }
  return found;
}

}  // namespace lanewise::bench

// Packs the last level's buckets into pieces for the finish: a block for each parent, a thread for each
// bucket. Sizes are exact by now, so neighbours are joined up to a block's capacity and long buckets are cut.
#pragma once

#include "cuda/sort/level.cuh"
#include "cuda/sort/merge.cuh"
#include "lanewise/group/scan.hpp"

namespace lanewise::detail::gpu {

template <class Code>
struct pack_arguments {
  level<Code> last;
  uint32_t capacity = 0;  // of a piece
  uint32_t fill = 0;      // buckets are joined up to this many items
  piece* pieces = nullptr;
  merge_range* ranges = nullptr;
  sort_progress* progress = nullptr;
};

struct packer {
  using block_type = group::cuda_block<most_buckets>;

  uint32_t pieces_before[most_buckets];
  uint16_t joined[most_buckets];
  uint32_t first_piece;
  group::scan_storage<block_type> scan;
};

/// How many buckets this lane's bucket leads, itself included; 0 if it is led. Each warp packs on its own.
LANEWISE_DEVICE int join_buckets(group::cuda_warp warp, uint32_t start, uint32_t end, uint32_t fill) {
  // Where a group would end if it began at this lane.
  int limit = warp.lane();
#pragma unroll
  for (int step = warp.size / 2; step > 0; step /= 2) {
    const int candidate = lesser(limit + step, warp.size - 1);
    if (warp.shuffle(end, candidate) - start <= fill) limit = candidate;
  }
  // The groups that follow from lane 0, by pointer jumping.
  uint32_t leaders = 1U << warp.lane();
  int next = limit + 1;
#pragma unroll
  for (int step = 1; step < warp.size; step *= 2) {
    const uint32_t later_leaders = warp.shuffle(leaders, next % warp.size);
    const int later = warp.shuffle(next, next % warp.size);
    if (next < warp.size) {
      leaders |= later_leaders;
      next = later;
    }
  }
  return (warp.shuffle(leaders, 0) >> warp.lane() & 1) != 0 ? limit + 1 - warp.lane() : 0;
}

template <class Code>
__global__ void __launch_bounds__(most_buckets) pack_buckets(const __grid_constant__ pack_arguments<Code> arguments) {
  const packer::block_type block;
  const group::cuda_warp warp;
  packer& shared = shared_memory<packer>();
  const bucket_table& table = arguments.last.table;
  const uint32_t capacity = arguments.capacity;
  release_next_kernel();
  wait_for_previous_kernel();

  const parent_range parent = arguments.last.parents[blockIdx.x];
  const auto start_of = [&](uint32_t bucket) { return table.parent_starts[blockIdx.x * table.row + lesser(bucket, parent.buckets)]; };
  const auto needs_merge = [&](uint32_t bucket, uint32_t count) {
    return count > capacity && parent.constant == 0 && !arguments.last.maps[blockIdx.x].is_constant(bucket);
  };

  const uint32_t mine = block.thread();
  const uint32_t start = start_of(mine);
  const uint32_t end = start_of(mine + 1);
  const int joined = join_buckets(warp, start, end, arguments.fill);
  const uint32_t group_end = warp.shuffle(end, warp.lane() + greater(joined, 1) - 1);
  const uint32_t items = joined > 0 ? group_end - start : 0;
  if (needs_merge(mine, items)) append_merge_range(*arguments.progress, arguments.ranges, parent.start + start, items, capacity);

  const group::prefix_sum pieces = group::block_prefix_sum(block, divide_up(items, capacity), shared.scan);
  shared.pieces_before[mine] = pieces.before;
  shared.joined[mine] = static_cast<uint16_t>(joined);
  if (mine == 0) shared.first_piece = atomicAdd(&arguments.progress->pieces, pieces.total);
  block.sync();

  for (uint32_t number = mine; number < pieces.total; number += block.size) {
    uint32_t bucket = 0;
    for (uint32_t step = most_buckets / 2; step > 0; step /= 2) {
      if (shared.pieces_before[bucket + step] <= number) bucket += step;
    }
    const uint32_t buckets = lesser<uint32_t>(shared.joined[bucket], parent.buckets - bucket);
    const uint32_t count = start_of(bucket + buckets) - start_of(bucket);
    const uint32_t skip = (number - shared.pieces_before[bucket]) * capacity;
    // In a parent of one bucket every tile is one run, so a piece knows its tiles without a search.
    const uint32_t tiles_before = parent.buckets == 1 ? skip / table.tile_items : 0;
    const uint32_t last_item = parent.buckets == 1 ? lesser(skip + capacity, count) - 1 : parent.count - 1;
    arguments.pieces[shared.first_piece + number] = {
        .count = lesser(count - skip, capacity),
        .skip = skip - tiles_before * table.tile_items,
        .first_tile = parent.first_tile + tiles_before,
        .last_tile = parent.first_tile + last_item / table.tile_items,
        .source = parent.source + tiles_before * table.tile_items,
        .target = parent.start + start_of(bucket) + skip,
        .first_bucket = static_cast<uint16_t>(bucket),
        .buckets = static_cast<uint16_t>(buckets),
        .parent = 0,
        .unfinished = needs_merge(bucket, count),
    };
  }
}

}  // namespace lanewise::detail::gpu

// Packs the second level's buckets into pieces for the finish: a block for each parent, a thread for each
// bucket. Sizes are exact by now, so neighbours are joined up to a block's capacity and long buckets are cut.
#pragma once

#include "cuda/sort/pieces.cuh"
#include "lanewise/group/scan.hpp"

namespace lanewise::detail::gpu {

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
__global__ void __launch_bounds__(most_buckets) pack_buckets(const __grid_constant__ piece_list<Code> list) {
  const packer::block_type block;
  const group::cuda_warp warp;
  packer& shared = shared_memory<packer>();
  const bucket_table& table = list.last.table;
  const uint32_t capacity = list.capacity;
  release_next_kernel();
  wait_for_previous_kernel();

  const parent_range parent = list.last.parents[blockIdx.x];
  const auto start_of = [&](uint32_t bucket) {
    return table.parent_starts[blockIdx.x * table.row + lesser(bucket, parent.buckets)];
  };

  const uint32_t mine = block.thread();
  const uint32_t start = start_of(mine);
  const uint32_t end = start_of(mine + 1);
  const int joined = join_buckets(warp, start, end, capacity);
  const uint32_t group_end = warp.shuffle(end, warp.lane() + greater(joined, 1) - 1);
  const uint32_t items = joined > 0 ? group_end - start : 0;

  const group::prefix_sum pieces = group::block_prefix_sum(block, divide_up(items, capacity), shared.scan);
  shared.pieces_before[mine] = pieces.before;
  shared.joined[mine] = static_cast<uint16_t>(joined);
  if (mine == 0) shared.first_piece = atomicAdd(&list.progress->pieces, pieces.total);
  block.sync();

  for (uint32_t number = mine; number < pieces.total; number += block.size) {
    uint32_t bucket = 0;
    for (uint32_t step = most_buckets / 2; step > 0; step /= 2) {
      if (shared.pieces_before[bucket + step] <= number) bucket += step;
    }
    const uint32_t buckets = lesser<uint32_t>(shared.joined[bucket], parent.buckets - bucket);
    const uint32_t first = start_of(bucket);
    const uint32_t last = start_of(bucket + buckets);
    const uint32_t skip = (number - shared.pieces_before[bucket]) * capacity;
    const piece part = list.cut(parent, blockIdx.x, bucket, buckets, first, last, skip);
    if (skip == 0) list.queue_merge(part, last - first);
    list.packed[shared.first_piece + number] = part;
  }
}

}  // namespace lanewise::detail::gpu

// Packs the buckets of last levels into pieces for the finish. Their sizes are exact by now, so neighbours
// are joined up to a block's capacity and long ones are cut. A warp takes 32 buckets at a time.
#pragma once

#include "cuda/sort/pieces.cuh"
#include "lanewise/group/scan.hpp"

namespace lanewise::detail::gpu {

using pack_block = group::cuda_block<512>;

template <class Code>
struct pack_arguments {
  piece_list<Code> list;
  const uint32_t* ranges = nullptr;  // how many there are, if the sort has segments
  work_count children;
};

/// How many buckets this lane's bucket leads, itself included; 0 if it is led.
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
LANEWISE_DEVICE void pack_group(const piece_list<Code>& list, const parent_range& parent,
                                uint32_t parent_number, uint32_t first_bucket) {
  const group::cuda_warp warp;
  const uint32_t* starts = list.memory.starts + parent.starts;
  const uint32_t start = starts[lesser(first_bucket + warp.lane(), parent.buckets)];
  const uint32_t own_end = starts[lesser(first_bucket + warp.lane() + 1, parent.buckets)];
  const int joined = join_buckets(warp, start, own_end, list.capacity);
  const uint32_t end = warp.shuffle(own_end, warp.lane() + greater(joined, 1) - 1);
  const uint32_t pieces = joined > 0 ? divide_up(end - start, list.capacity) : 0;
  const uint32_t before = group::warp_inclusive_sum(warp, pieces) - pieces;
  const uint32_t total = warp.shuffle(before + pieces, warp.size - 1);
  const uint32_t first_piece =
      warp.shuffle(warp.lane() == 0 ? atomicAdd(&list.memory.progress->pieces, total) : 0, 0);

#pragma unroll 1
  for (uint32_t round = 0; round < total; round += warp.size) {
    const uint32_t number = round + warp.lane();
    int leader = 0;
#pragma unroll
    for (int step = warp.size / 2; step > 0; step /= 2) {
      if (warp.shuffle(before, leader + step) <= number) leader += step;
    }
    const uint32_t bucket = first_bucket + leader;
    const uint32_t buckets = lesser<uint32_t>(warp.shuffle(joined, leader), parent.buckets - bucket);
    const uint32_t first = warp.shuffle(start, leader);
    const uint32_t last = warp.shuffle(end, leader);
    const uint32_t skip = (number - warp.shuffle(before, leader)) * list.capacity;
    if (number >= total) continue;
    const piece part = list.cut(parent, parent_number, bucket, buckets, first, last, skip);
    if (skip == 0) list.queue_merge(part, last - first);
    list.packed[first_piece + number] = part;
  }
}

template <class Code>
__global__ void __launch_bounds__(pack_block::size)
    pack_buckets(const __grid_constant__ pack_arguments<Code> arguments) {
  constexpr uint32_t group_buckets = group::cuda_warp::size;
  const level_memory<Code>& memory = arguments.list.memory;
  release_next_kernel();
  wait_for_previous_kernel();

  const uint32_t ranges = arguments.ranges == nullptr ? 0 : *arguments.ranges;
  const uint32_t parents = ranges + arguments.children.get();
#pragma unroll 1
  for (uint32_t i = blockIdx.x, turn = 0; i < parents; i += gridDim.x, ++turn) {
    const uint32_t number = i < ranges ? i : memory.first_child + (i - ranges);
    const parent_range parent = memory.parents[number].range;
    if (parent.has_children != 0) continue;
    // Short parents have one group each, so the warps take turns at being first.
    const uint32_t own = (pack_block::uniform_warp_index() + turn) % pack_block::warps;
    for (uint32_t bucket = own * group_buckets; bucket < parent.buckets; bucket += pack_block::size) {
      pack_group(arguments.list, parent, number, bucket);
    }
  }
}

}  // namespace lanewise::detail::gpu

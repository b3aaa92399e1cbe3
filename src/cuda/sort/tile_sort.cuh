// The route of a short input: blocks sort a few tiles of it, which are then interleaved.
#pragma once

#include <variant>

#include "cuda/sort/chip_sort.cuh"
#include "cuda/sort/interleave.cuh"
#include "cuda/sort/routes.cuh"
#include "cuda/sort/tuning.cuh"

namespace lanewise::detail::gpu {

template <class Code>
struct tile_arguments {
  chip_job<Code> job;
  uint32_t count;
};

template <class Sorter, class Code>
__global__ void __launch_bounds__(Sorter::shape.threads, Sorter::shape.blocks)
    sort_tiles(const __grid_constant__ tile_arguments<Code> arguments) {
  const typename Sorter::block_type block;
  const chip_job<Code>& job = arguments.job;
  const uint32_t start = blockIdx.x * job.capacity;
  const typename Sorter::rows tile(block, lesser(static_cast<int>(arguments.count - start), job.capacity));
  release_next_kernel();
  Sorter& chip = Sorter::layout::storage();
  if (block.thread() == 0) {
    chip.target = start;
    chip.keys_wanted = job.keys_wanted;
  }
  block.sync();
  chip.sort(block, job, tile, by_index(tile, [&](int index) { return start + index; }));
}

template <class Code, bool Stable, block_shape Shape>
bool try_tiles(sort_run& run) {
  using kernel = chip_sorter<Code, sort_stage<Code, Stable>, Shape, std::monostate>;
  const uint32_t capacity = run.capacity_of<kernel>();
  if (run.job.count > uint64_t{capacity} * most_interleaved_tiles) return false;
  const auto count = static_cast<uint32_t>(run.job.count);
  const uint32_t tile_items =
      round_up(count <= capacity ? count : divide_up(count, most_interleaved_tiles), capacity_step);
  const uint32_t tiles = divide_up(count, tile_items);

  tile_arguments<Code> arguments{chip_job<Code>::of(run, 0, tile_items), count};
  if (tiles > 1) {
    run.take_spare(count);
    arguments.job.out = run.spare;
    arguments.job.keys_wanted = true;
    arguments.job.decoded = false;
  }
  run.launch<sort_tiles<kernel, Code>>("sort", run.shape_of<kernel>(tiles, tile_items, false), arguments);
  if (tiles > 1) {
    run.launch<interleave_tiles<Code>>(
        "interleave",
        {divide_up<uint32_t>(count, interleave_threads), interleave_threads,
         fetched_bytes(count * run.spare.keys.stride), true},
        interleave_arguments<Code>{arguments.job.codec, run.canonical(), run.final_values(), run.spare,
                                   run.job.out, count, tile_items});
  }
  return true;
}

template <class Code, bool Stable>
bool plain_routes<Code, Stable>::sort_in_tiles(sort_run& run) {
  return try_tiles<Code, Stable, tiny_shape>(run) || try_tiles<Code, Stable, small_shape>(run);
}

}  // namespace lanewise::detail::gpu

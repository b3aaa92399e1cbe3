// The last pass over a long range: each block gathers a piece, sorts it and writes it to the output.
#pragma once

#include "cuda/sort/chip_sort.cuh"
#include "cuda/sort/gather.cuh"
#include "cuda/sort/pieces.cuh"

namespace lanewise::detail::gpu {

template <class Code>
struct finish_arguments {
  chip_job<Code> job;
  piece_list<Code> list;
};

template <block_shape Shape>
struct finish_storage {
  piece_locator<group::cuda_block<Shape.threads>, Shape.items> locator;
  uint32_t next_piece;
};

template <class Code, bool Stable, block_shape Shape>
using finisher = chip_sorter<Code, sort_stage<Code, Stable>, Shape, finish_storage<Shape>>;

template <class Finisher, class Code>
__global__ void __launch_bounds__(Finisher::shape.threads, Finisher::shape.blocks)
    finish_pieces(const __grid_constant__ finish_arguments<Code> arguments) {
  const typename Finisher::block_type block;
  const chip_job<Code>& job = arguments.job;
  Finisher& finisher = Finisher::layout::storage();
  auto& locator = finisher.extra.locator;
  auto* shifts = reinterpret_cast<uint32_t*>(Finisher::layout::stage_memory());
  release_next_kernel();
  wait_for_previous_kernel();

#pragma unroll 1
  for (uint32_t number = blockIdx.x * arguments.list.pairing;;) {
    const piece part = arguments.list.take(block, number);
    if (part.count == 0) return;
    if (block.thread() == 0) {
      finisher.target = part.target;
      finisher.keys_wanted = job.keys_wanted || part.unfinished != 0;
      finisher.extra.next_piece = number;
    }

    locator.build(block, part, arguments.list.memory, job.source.columns, shifts);
    const typename Finisher::rows tile(block, part.count);
    finisher.sort(block, job, tile,
                  [&](int first, auto& positions) { locator.locate(tile, shifts, first, positions); });
    number = finisher.extra.next_piece;
    if (number == no_piece) return;
    block.sync();
  }
}

}  // namespace lanewise::detail::gpu

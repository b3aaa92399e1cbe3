#include "cuda/sort/cut_index.cuh"

#include <utility>

#include "cuda/sort/merge.cuh"

namespace lanewise::detail::gpu {
namespace {

// Each warp takes a contiguous share of the cuts, and stops at a bad one: it could otherwise write every
// window's start again and again.
__global__ void __launch_bounds__(index_block::size) index_kernel(const __grid_constant__ cut_index index) {
  constexpr int batch = 4;
  const group::cuda_warp warp;
  const cut_list& cuts = index.cuts;
  release_next_kernel();
  if (blockIdx.x == 0 && threadIdx.x == 0) *index.progress = {};
  if (index.blocks == 0) return;

  const uint64_t items = cuts.live();
  const uint64_t last = cuts.last();
  const uint64_t warp_number = uint64_t{blockIdx.x} * index_block::warps + index_block::uniform_warp_index();
  const uint64_t begin = warp_number * index.warp_cuts;
  const uint64_t end = lesser(begin + index.warp_cuts, last + 1);
  const auto windows_up_to = [&](uint64_t position) {
    return cuts.in_slab(position) / index.window_items + 1;
  };
  const auto fill = [&](uint32_t first_window, uint32_t end_window, uint64_t cut, uint64_t position) {
    for (uint32_t window = first_window + warp.lane(); window < end_window; window += warp.size) {
      index.starts[window] = {cut, cuts.in_slab(position)};
    }
  };

  uint64_t previous = begin > 0 && begin < end ? cuts.at(begin - 1, items) : 0;
  uint32_t filled = begin > 0 ? windows_up_to(previous) : 0;
  bool bad = false;
#pragma unroll 1
  for (uint64_t first = begin; first < end && !bad; first += uint64_t{batch} * warp.size) {
    const auto cut_at = [&](int row, int lane) {
      return lesser(first + static_cast<uint64_t>(row * warp.size + lane), end - 1);
    };
    uint64_t positions[batch];
    if (cuts.position_count == 0) {
#pragma unroll
      for (int row = 0; row < batch; ++row) positions[row] = cut_at(row, warp.lane()) == 0 ? 0 : items;
    } else {
#pragma unroll
      for (int row = 0; row < batch; ++row) positions[row] = cuts.listed(cut_at(row, warp.lane()), items);
    }
#pragma unroll
    for (int row = 0; row < batch; ++row) {
      const uint64_t position = positions[row];
      const uint64_t before = warp.shuffle_up(position, 1);
      bad |= warp.ballot(position < (warp.lane() == 0 ? previous : before) || position > items) != 0;
      previous = warp.shuffle(position, warp.size - 1);
      // Most rows reach no new window.
      while (!bad && cuts.in_slab(previous) >= uint64_t{filled} * index.window_items) {
        const int lane =
            warp.size - warp.count(warp.ballot(cuts.in_slab(position) >= filled * index.window_items));
        const uint64_t reached = warp.shuffle(position, lane);
        const uint32_t windows = windows_up_to(reached);
        fill(std::exchange(filled, windows), windows, cut_at(row, lane), reached);
      }
    }
  }
  if (begin < end && end > last && !bad) fill(filled, index.windows + 1, last, previous);
  bad = index_block::any(bad);
  if (threadIdx.x != 0) return;
  index.verdicts[blockIdx.x] = bad ? 1 : 0;
  if (bad) cuts.report(fault::bad_segments);
}

struct crossing_arguments {
  cut_index index;
  uint64_t slab_items;
  merge_range* ranges;
};

using crossing_block = group::cuda_block<most_index_blocks>;

// A thread for each boundary between slabs; a segment is queued by the first one inside it.
__global__ void queue_crossing_kernel(const __grid_constant__ crossing_arguments arguments) {
  const cut_list& cuts = arguments.index.cuts;
  const uint64_t slab = arguments.slab_items;
  sort_progress& progress = *arguments.index.progress;
  if (threadIdx.x == 0) progress = {};
  if (arguments.index.is_bad(crossing_block{})) return;

  const uint64_t items = cuts.live();
  for (uint64_t boundary = (threadIdx.x + 1) * slab; boundary < items;
       boundary += crossing_block::size * slab) {
    uint64_t start = 0;
    uint64_t end = items;
    if (cuts.kind != segment_kind::none) {
      const bool rows = cuts.kind == segment_kind::rows;
      if (!rows && cuts.last() == 0) return;
      const uint64_t cut =
          rows ? boundary / cuts.row_length : cuts.segment_of(boundary, 0, cuts.last(), items);
      start = cuts.at(cut, items);
      end = cuts.at(cut + 1, items);
    }
    const uint64_t first_run = boundary - slab;
    if (start < first_run || start >= boundary || end <= boundary) continue;
    append_merge_range(progress, arguments.ranges,
                       {first_run, end - first_run, static_cast<uint32_t>(start - first_run), 0}, slab);
  }
}

}  // namespace

void index_cuts(const sort_run& run, const cut_index& index) {
  run.launch<index_kernel>("index", {greater(index.blocks, 1U), index_block::size}, index);
}

void queue_crossing_segments(const sort_run& run, const cut_index& index, uint64_t slab_items,
                             merge_range* ranges) {
  run.launch<queue_crossing_kernel>("merge", {1, crossing_block::size},
                                    crossing_arguments{index, slab_items, ranges});
}

}  // namespace lanewise::detail::gpu

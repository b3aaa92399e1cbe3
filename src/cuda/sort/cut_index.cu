#include "cuda/sort/cut_index.cuh"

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

  // One step past the last cut fills the windows that remain.
  const uint64_t items = cuts.live();
  const uint64_t last = cuts.last();
  const uint64_t share =
      round_up<uint64_t>(divide_up<uint64_t>(last + 2, uint64_t{gridDim.x} * index_block::warps), warp.size);
  const uint64_t begin =
      (uint64_t{blockIdx.x} * index_block::warps + index_block::uniform_warp_index()) * share;
  const uint64_t end = lesser(begin + share, last + 2);
  bool bad = false;
  for (uint64_t first = begin; first < end && !bad; first += uint64_t{batch} * warp.size) {
    uint64_t befores[batch];
    uint64_t positions[batch];
#pragma unroll
    for (int i = 0; i < batch; ++i) {
      const uint64_t cut = first + static_cast<uint64_t>(i * warp.size + warp.lane());
      befores[i] = cuts.at(lesser(greater<uint64_t>(cut, 1) - 1, last), items);
      positions[i] = cuts.at(lesser(cut, last), items);
      bad |= positions[i] < befores[i] || positions[i] > items;
    }
    bad = warp.ballot(bad) != 0;
#pragma unroll
    for (int i = 0; i < batch; ++i) {
      const uint64_t cut = first + static_cast<uint64_t>(i * warp.size + warp.lane());
      const window_start start{lesser(cut, last), cuts.in_slab(positions[i])};
      const uint32_t first_window = cut == 0 ? 0 : cuts.in_slab(befores[i]) / index.window_items + 1;
      const uint32_t end_window = cut > last ? index.windows + 1 : start.position / index.window_items + 1;
      const uint32_t windows = cut < end && !bad ? end_window - first_window : 0;
      if (windows > 0) index.starts[first_window] = start;
      // The whole warp helps with a segment that covers several windows.
      for (auto waiting = warp.ballot(windows > 1); waiting != 0; waiting ^= 1U << warp.highest(waiting)) {
        const int lane = warp.highest(waiting);
        const window_start theirs{warp.shuffle(start.cut, lane), warp.shuffle(start.position, lane)};
        const uint32_t their_end = warp.shuffle(end_window, lane);
        for (uint32_t window = warp.shuffle(first_window, lane) + 1 + warp.lane(); window < their_end;
             window += warp.size) {
          index.starts[window] = theirs;
        }
      }
    }
  }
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

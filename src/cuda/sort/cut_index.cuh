// Checks offsets or heads, and notes which segments begin in each window of the items.
#pragma once

#include "cuda/sort/cuts.cuh"
#include "cuda/sort/level.cuh"
#include "cuda/sort/sort_run.cuh"

namespace lanewise::detail::gpu {

inline constexpr int most_index_blocks = 256;
using index_block = group::cuda_block<1024>;

/// The first cut at or after a window's start; the last cut if there is none.
struct alignas(16) window_start {
  uint64_t cut;
  uint32_t position;
};

struct cut_index {
  cut_list cuts;
  uint32_t window_items = 0;
  uint32_t windows = 0;            // the last one ends past the slab
  window_start* starts = nullptr;  // one more than the windows
  uint32_t* verdicts = nullptr;    // whether each block of the check found a bad cut
  uint32_t blocks = 0;             // none for rows
  uint64_t warp_cuts = 0;          // each warp's share of the check
  sort_progress* progress = nullptr;

  /// If so, nothing else of the index may be used. Contains a barrier.
  template <class Block>
  [[nodiscard]] LANEWISE_DEVICE bool is_bad(Block block) const {
    static_assert(Block::size >= most_index_blocks);
    return block.any(threadIdx.x < blocks && verdicts[threadIdx.x] != 0);
  }
};

/// Enqueues the kernel, which also clears the sort's progress.
void index_cuts(const sort_run& run, const cut_index& index);

/// Queues the merge of each segment that crosses from one slab into the next; with no segments, of the input.
void queue_crossing_segments(const sort_run& run, const cut_index& index, uint64_t slab_items,
                             merge_range* ranges);

}  // namespace lanewise::detail::gpu

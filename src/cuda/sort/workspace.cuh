// The scratch that long ranges need beyond a copy of their items, and how it is kept within the contract's
// bound: by shorter rows in the tables, and failing that by sorting the input in slabs.
#pragma once

#include <algorithm>

#include "cuda/sort/cut_index.cuh"
#include "cuda/sort/merge.cuh"
#include "cuda/sort/sample.cuh"
#include "cuda/sort/tuning.cuh"

namespace lanewise::detail::gpu {

/// In items: starts each parent of a plain sort's second level on a cache line.
inline constexpr uint32_t child_padding = 32;

/// Whether a range of this many buckets has two levels whose parents small blocks can sample.
inline bool has_few_children(uint32_t buckets) {
  return buckets > most_buckets && children_for(buckets) * samples_per_child <= most_small_samples;
}

/// What blocks hold on this device, in items.
struct block_capacities {
  uint32_t tile = 0;
  uint32_t piece = 0;
  uint32_t span = 0;  // none without segments
  uint32_t resident_pieces = 0;
};

template <class Code>
struct workspace {
  uint32_t slab_items = 0;
  uint32_t most_ranges = 1;
  reservation most;
  level_memory<Code> memory;
  cut_index index;
  long_range_list list;
  piece* tiles = nullptr;
  piece* child_tiles = nullptr;
  piece* pieces = nullptr;
  merge_range* merges = nullptr;

  /// The first workspace that fits. Merge passes come in pairs, so slabs come in powers of four.
  static workspace take(const sort_run& run, const block_capacities& blocks) {
    const uint64_t allowed = run.job.count * (size_of(run.job.key) + run.job.value_bytes) / 20 + (30 << 20);
    constexpr uint64_t run_step = uint64_t{merge_tasks_per_run} * longest_merge_task;
    constexpr uint32_t fewest_row_entries = 64;
    for (uint64_t slab = run.job.count;; slab = round_up(divide_up<uint64_t>(slab, 4), run_step)) {
      if (slab > std::max(run.device.handicap.longest_slab, run_step)) continue;
      const auto count = static_cast<uint32_t>(slab);
      for (level_rules rules = rules_for(run, blocks, count);
           rules.row_entries > fewest_row_entries && can_plan(count, rules);
           rules.row_entries -= rules.row_entries / 16) {
        scratch_cursor measure;
        [[maybe_unused]] const workspace trial(run, blocks, rules, count, measure);
        if (measure.peak() <= allowed) return {run, blocks, rules, count, run.scratch};
      }
    }
  }

 private:
  // Whether slabs of this length hold ranges of other lengths, so that their needs can only be bounded.
  static bool ranges_vary(const sort_run& run, uint32_t slab) {
    return run.has_segments() || slab < run.job.count;
  }

  // Short inputs get short tiles and buckets, so that every multiprocessor has one.
  static level_rules rules_for(const sort_run& run, const block_capacities& blocks, uint32_t count) {
    const uint32_t share = divide_up(count, static_cast<uint32_t>(run.device.multiprocessors));
    const uint32_t bucket_items = longest_mean_bucket(blocks.piece);
    const bool small_guides = ranges_vary(run, count) || has_few_children(divide_up(count, bucket_items));
    return {.tile_items = std::min(round_up(std::max(share, shortest_tile), capacity_step), blocks.tile),
            .bucket_items =
                run.has_segments() ? bucket_items : std::min(bucket_items, std::max(share, shortest_bucket)),
            .row_entries = most_children + most_buckets + 2,
            .cells_per_slot = small_guides ? 4 : most_guide_cells,
            .child_padding = run.has_segments() ? 0 : child_padding,
            .code_bytes = sizeof(Code)};
  }

  workspace(const sort_run& run, const block_capacities& blocks, const level_rules& rules, uint32_t count,
            scratch_cursor& scratch)
      : slab_items(count),
        most_ranges(run.has_segments() ? count / blocks.span + 1 : 1),
        most(ranges_vary(run, count) ? most_needs(count, most_ranges, rules)
                                     : plan_range(count, rules).needs(rules)) {
    const uint32_t parents = most_ranges + most.children;
    memory = {.rules = rules,
              .parents = scratch.take<mapped_parent<Code>>(parents),
              .first_child = most_ranges,
              .entries = scratch.take<uint16_t>(most.entries),
              .starts = scratch.take<uint32_t>(most.starts),
              .searches = scratch.take<uint4>(most.search_vectors),
              .progress = scratch.take<sort_progress>(1)};
    child_tiles = scratch.take<piece>(most.child_tiles);
    // Of two neighbouring groups of buckets, one fills more than half a piece, unless different warps packed
    // them. Every block of the finish reads an entry, listed or not.
    const uint32_t full_pieces = divide_up(count, blocks.piece);
    pieces = scratch.take<piece>(3 * full_pieces + most.starts / 32 + parents + blocks.resident_pieces);
    merges = scratch.take<merge_range>(std::max<uint64_t>(full_pieces, run.job.count / count));
    index.cuts = run.job.cuts;
    index.progress = memory.progress;
    if (!run.has_segments()) return;

    tiles = scratch.take<piece>(most.tiles);
    list = {.ranges = scratch.take<long_range>(most_ranges),
            .very_long = scratch.take<uint32_t>(most_ranges),
            .longest_of_the_rest = most_small_samples / samples_per_bucket * rules.bucket_items,
            .owners = scratch.take<uint32_t>(most.children)};
    if (index.cuts.kind == segment_kind::rows) return;
    index.starts = scratch.take<window_start>(count / narrowest_window(blocks.span) + 2);
    index.verdicts = scratch.take<uint32_t>(most_index_blocks);
    // A warp deals with one window at a time, so it gets few cuts where there are few to a window.
    const uint64_t cuts = index.cuts.last() + 1;
    const uint64_t warps =
        std::max(divide_up<uint64_t>(cuts, 128), std::min<uint64_t>(cuts, count / blocks.span));
    index.blocks = static_cast<uint32_t>(
        std::min<uint64_t>(divide_up<uint64_t>(warps, index_block::warps), most_index_blocks));
    index.warp_cuts = divide_up<uint64_t>(cuts, uint64_t{index.blocks} * index_block::warps);
  }
};

}  // namespace lanewise::detail::gpu

// What the kernels that partition a long range hand to each other.
//
// A level splits each of its parents (a long range, or one bucket of the level above) into buckets. It never
// moves an item out of its tile: each tile is rewritten in bucket order, and a table records where its
// buckets start. A bucket is thus one run from each tile, which the next kernel gathers as it reads. So no
// pass is spent on counting, no block waits for another, and tile order keeps equal keys in order.
#pragma once

#include "cuda/sort/items.cuh"
#include "cuda/sort/plan.hpp"

namespace lanewise::detail::gpu {

/// Consecutive items of one or more neighbouring buckets of one parent: a block's share of the work.
struct alignas(16) piece {
  uint16_t count;
  uint16_t tile_stride;  // from one tile's entry in the table to the next one's
  uint32_t skip;         // items of these buckets, from the first tile on, that earlier pieces take
  uint32_t first_entry;  // where the first tile's run starts
  uint32_t last_entry;   // and the last one's
  uint32_t run_entries;  // from where a run starts to where it ends
  uint32_t source;       // where the first tile lies
  uint32_t target;       // where the items go
  union {
    uint32_t parent;      // of a piece that is partitioned again, on that level
    uint32_t unfinished;  // of a piece that is sorted: whether a merge follows
  };
};

/// How a parent's keys choose buckets. If the sample was even, `line` gives the bucket. If not, it gives a
/// cell of the guide, which narrows a binary search of the splitters to a few steps. Bucket b then holds the
/// codes above splitter b - 1 and up to splitter b; unused splitters are all ones.
template <class Code>
struct bucket_map {
  linear_bins<Code> line;
  Code high;
  uint32_t searched;
  uint32_t steps;

  [[nodiscard]] LANEWISE_DEVICE uint32_t cell(Code code) const {
    return line(lesser(greater(code, line.low), high));
  }
};

/// A range of the final order, as a row of tiles.
struct parent_range {
  uint32_t count;
  uint32_t start;   // in the final order
  uint32_t source;  // where its first tile is written
  uint32_t first_tile;
  uint32_t buckets;
  uint32_t constant;  // whether all of its keys are equal
  uint32_t has_children;

  uint32_t table;  // for each tile: where each bucket starts in it, then its length
  uint32_t tile_stride;
  uint32_t bucket_stride;
  uint32_t starts;  // the sums of those over the tiles
  uint32_t search;  // its splitters, then its guide
  uint32_t slots;
  uint32_t cells;

  [[nodiscard]] constexpr uint32_t entry(uint32_t tile, uint32_t bucket) const {
    return table + tile * tile_stride + bucket * bucket_stride;
  }
};

template <class Code>
struct mapped_parent {
  parent_range range;
  bucket_map<Code> map;
};

/// The whole input, or one segment that is too long for a block.
struct long_range {
  uint32_t start = 0;
  uint32_t count = 0;
  range_plan plan{};
  reservation base{};

  [[nodiscard]] constexpr parent_range first_parent() const {
    // The second level walks down each bucket, so a table that it reads keeps a bucket's entries together.
    const bool has_children = plan.children() > 0;
    return {.count = count,
            .start = start,
            .source = start,
            .first_tile = base.tiles,
            .buckets = plan.first.buckets < fewest_buckets ? 1 : plan.first.buckets,
            .constant = 0,
            .has_children = has_children,
            .table = base.entries,
            .tile_stride = has_children ? 1 : plan.first.row(),
            .bucket_stride = has_children ? plan.first.tiles : 1,
            .starts = base.starts,
            .search = base.search_vectors,
            .slots = plan.first.slots,
            .cells = plan.first.cells};
  }

  /// The parent that a bucket of the first level becomes, which runs from `first` to `end` of this range.
  [[nodiscard]] constexpr parent_range child(uint32_t bucket, uint32_t first, uint32_t end, bool constant,
                                             const level_rules& rules) const {
    const uint32_t buckets = lesser(divide_up(end - first, rules.bucket_items), plan.second.buckets);
    const uint32_t tiles_before = first / rules.tile_items + bucket;
    const uint32_t padding = rules.child_padding;
    return {.count = end - first,
            .start = start + first,
            .source = start + (padding == 0 ? first : (first / padding + bucket) * padding),
            .first_tile = base.child_tiles + tiles_before,
            .buckets = constant || buckets < fewest_buckets ? 1 : buckets,
            .constant = constant,
            .has_children = 0,
            .table = base.entries + plan.first.tiles * plan.first.row() + tiles_before * plan.second.row(),
            .tile_stride = plan.second.row(),
            .bucket_stride = 1,
            .starts = base.starts + plan.first.row() + bucket * plan.second.row(),
            .search = base.search_vectors + plan.first.search_vectors(rules) +
                      bucket * plan.second.search_vectors(rules),
            .slots = plan.second.slots,
            .cells = plan.second.cells};
  }
};

/// A part of the output whose pieces are sorted, and have yet to be merged.
struct merge_range {
  uint64_t start;       // of its first run...
  uint64_t count;       // ...and from there on,
  uint32_t lead;        // of which this many are not its own
  uint32_t first_task;  // a task is one block's work in one pass; tasks are numbered across the ranges
};

/// Counters shared by the kernels of a sort; its first kernel clears them.
struct sort_progress {
  unsigned long long ranges_and_tasks;  // of the merge, as halves, so that one atomic appends a range
  uint32_t merge_passes;
  uint32_t tasks_taken;
  uint32_t tasks_done;
  uint32_t pieces;

  // For segments.
  uint32_t long_ranges;
  uint32_t very_long_ranges;
  reservation reserved;
};

/// How many items of work a kernel has: as many as a counter says, or one for each block.
struct work_count {
  const uint32_t* counter = nullptr;

  [[nodiscard]] LANEWISE_DEVICE uint32_t get() const { return counter == nullptr ? gridDim.x : *counter; }
};

/// The working memory of all levels and ranges.
template <class Code>
struct level_memory {
  level_rules rules;
  mapped_parent<Code>* parents = nullptr;  // each range's first, and from `first_child` on their children
  uint32_t first_child = 0;
  uint16_t* entries = nullptr;
  uint32_t* starts = nullptr;
  uint4* searches = nullptr;
  sort_progress* progress = nullptr;

  [[nodiscard]] LANEWISE_DEVICE Code* splitters(const parent_range& parent) const {
    return reinterpret_cast<Code*>(searches + parent.search);
  }
  [[nodiscard]] LANEWISE_DEVICE uint16_t* guide(const parent_range& parent) const {
    return reinterpret_cast<uint16_t*>(splitters(parent) + parent.slots);
  }

  /// Whether a bucket's keys are known to be equal.
  [[nodiscard]] LANEWISE_DEVICE bool is_constant(uint32_t parent, uint32_t bucket) const {
    if (parents[parent].map.searched == 0) return parents[parent].range.constant != 0;
    const Code* bounds = splitters(parents[parent].range);
    return bounds[bucket] == (bucket == 0 ? Code{0} : bounds[bucket - 1] + 1);
  }
};

}  // namespace lanewise::detail::gpu

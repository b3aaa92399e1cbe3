// What the kernels of one partition level hand to each other.
//
// A level splits each of its parents (the whole input, or one bucket of the level above) into buckets. It
// never moves an item out of its tile: each tile is rewritten in bucket order, and a table records where
// its buckets start. A bucket is thus one run from each tile, which the next kernel gathers as it reads.
// So no pass is spent on counting, no block waits for another, and tile order keeps equal keys in order.
#pragma once

#include "cuda/sort/items.cuh"

namespace lanewise::detail::gpu {

inline constexpr uint32_t most_buckets = 1024;
inline constexpr uint32_t guide_cells = 4096;
/// A parent that would get fewer is left whole: it is short enough to be one piece.
inline constexpr uint32_t fewest_buckets = 4;
/// In items: the second level starts each parent on a cache line.
inline constexpr uint32_t tile_alignment = 32;

/// Consecutive items of one or more neighbouring buckets of one parent: a block's share of the work.
struct alignas(16) piece {
  uint32_t count;
  uint32_t skip;        // items of these buckets, from `first_tile` on, that earlier pieces take
  uint32_t first_tile;  // tiles are numbered across the level
  uint32_t last_tile;
  uint32_t source;  // where `first_tile` lies
  uint32_t target;  // where the items go
  uint16_t first_bucket;
  uint16_t buckets;
  uint16_t parent;      // of a piece that is partitioned again: its parent on that level
  uint16_t unfinished;  // of a piece that is sorted: whether a merge follows
};

/// A range of the final order, as a row of tiles.
struct parent_range {
  uint32_t count;
  uint32_t start;  // in the final order
  uint32_t first_tile;
  uint32_t source;  // where the first tile lies
  uint32_t buckets;
  uint32_t constant;  // whether all of its keys are equal
};

/// How a parent's keys choose buckets. If the sample was even, `line` gives the bucket. If not, it gives a
/// cell of the guide, which narrows a binary search of the splitters to a few steps.
template <class Code>
struct map_header {
  linear_bins<Code> line;
  Code high;
  uint32_t searched;
  uint32_t steps;

  [[nodiscard]] LANEWISE_DEVICE uint32_t cell(Code code) const {
    return line(lesser(greater(code, line.low), high));
  }
};

/// Bucket b holds the codes above splitter b - 1 and up to splitter b. Unused splitters are all ones.
template <class Code>
struct alignas(16) search_tables {
  Code splitters[most_buckets];
  uint16_t guide[guide_cells];
};

template <class Code>
struct bucket_map {
  map_header<Code> header;
  search_tables<Code> tables;

  /// Whether the bucket has room for one code only.
  [[nodiscard]] LANEWISE_DEVICE bool is_constant(uint32_t bucket) const {
    return header.searched != 0 &&
           tables.splitters[bucket] == (bucket == 0 ? Code{0} : tables.splitters[bucket - 1] + 1);
  }
};

/// Where a level's buckets lie.
struct bucket_table {
  uint16_t* tile_starts = nullptr;    // for each tile: where each bucket starts in it, then its length
  uint32_t* parent_starts = nullptr;  // a row for each parent: the sums over its tiles
  uint32_t row = 0;                   // entries from one row to the next
  uint32_t tile_stride = 0;
  uint32_t bucket_stride = 0;
  uint32_t tile_items = 0;

  struct run {
    uint32_t start;
    uint32_t length;
  };

  [[nodiscard]] LANEWISE_DEVICE run run_in(uint32_t tile, uint32_t first_bucket, uint32_t buckets) const {
    const uint32_t start = start_in(tile, first_bucket);
    return {start, start_in(tile, first_bucket + buckets) - start};
  }

  [[nodiscard]] LANEWISE_DEVICE uint16_t& start_in(uint32_t tile, uint32_t bucket) const {
    return tile_starts[tile * tile_stride + bucket * bucket_stride];
  }
};

template <class Code>
struct level {
  bucket_table table;
  parent_range* parents = nullptr;
  bucket_map<Code>* maps = nullptr;
};

/// A part of the output whose pieces are sorted, and have yet to be merged.
struct merge_range {
  uint64_t start;
  uint64_t count;
  uint32_t first_task;  // a task is one block's work in one pass; tasks are numbered across the ranges
};

/// Counters shared by the last kernels of a sort; its first kernel clears them.
struct sort_progress {
  unsigned long long ranges_and_tasks;  // the upper and lower half, so that one atomic appends a range
  uint32_t pieces;
  uint32_t merge_passes;
  uint32_t tasks_taken;
  uint32_t tasks_done;
};

}  // namespace lanewise::detail::gpu

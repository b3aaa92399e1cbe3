// Chooses the levels of a sort from its size. Pure arithmetic: it never sees a key.
#pragma once

#include <cstdint>

namespace lanewise::detail::gpu {

/// Capacities and tiles are multiples of this many items: one batch of a warp's rows.
inline constexpr std::uint32_t capacity_step = 256;

/// What the kernels can hold on this device, in items.
struct block_capacities {
  std::uint32_t tile = 0;
  std::uint32_t piece = 0;
  std::uint32_t multiprocessors = 0;
  std::uint32_t resident_pieces = 0;  // that the whole GPU sorts at once
  std::uint64_t table_bytes = 0;      // what the contract's bound on scratch leaves for the levels' tables
};

/// The contract allows 5% and 32 MiB beyond a copy of the items; the rest goes to maps and pieces.
constexpr std::uint64_t table_budget(std::uint64_t item_bytes) { return item_bytes / 1000 * 44 + (18 << 20); }

struct level_plan {
  std::uint32_t parents = 0;  // none if the level is not needed
  std::uint32_t buckets = 0;  // the most that a parent gets
  std::uint32_t bucket_items = 0;
  std::uint32_t samples_per_bucket = 0;
  std::uint32_t tile_items = 0;
  std::uint32_t tiles = 0;  // at most
  bool by_bucket = false;   // whether the table keeps each bucket's entries together, or each tile's
};

struct slab_plan {
  level_plan first;
  level_plan second;
  std::uint32_t pairing = 1;  // buckets for each block of the finish, after one level
  std::uint32_t finish_blocks = 0;
  std::uint32_t most_pieces = 0;
};

/// The length of the slabs that are sorted on their own and then merged: usually the whole count.
std::uint64_t slab_items(std::uint64_t count, std::uint64_t longest, const block_capacities& blocks);

slab_plan plan_slab(std::uint32_t count, const block_capacities& blocks);

}  // namespace lanewise::detail::gpu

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
};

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
  std::uint32_t fill = 0;  // buckets are joined into pieces of up to this many items
  std::uint32_t likely_pieces = 0;
  std::uint32_t most_pieces = 0;
};

/// The length of the slabs that are sorted on their own and then merged: usually the whole count.
std::uint64_t slab_items(std::uint64_t count, std::uint32_t item_bytes, const block_capacities& blocks);

slab_plan plan_slab(std::uint32_t count, const block_capacities& blocks);

}  // namespace lanewise::detail::gpu

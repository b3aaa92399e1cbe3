#include "cuda/sort/plan.hpp"

#include <algorithm>
#include <cmath>

#include "cuda/sort/merge.cuh"
#include "cuda/sort/tuning.cuh"

namespace lanewise::detail::gpu {
namespace {

// The first level's runs are gathered a whole tile at a time, so it gets the smaller share of the buckets.
constexpr uint32_t most_parents = 512;
// Shorter tiles and buckets would save less latency than their tables add.
constexpr uint32_t shortest_tile = 2048;
constexpr uint32_t shortest_bucket = 512;

// Short inputs get short tiles, so that every multiprocessor has one.
uint32_t tile_items_for(uint32_t count, const block_capacities& blocks) {
  const uint32_t spread = blocks.multiprocessors;
  const uint32_t even = std::max(divide_up(count, spread), shortest_tile);
  return std::min(round_up(even, capacity_step), blocks.tile);
}

}  // namespace

slab_plan plan_slab(uint32_t count, const block_capacities& blocks) {
  const uint32_t tile_items = tile_items_for(count, blocks);
  const auto first_level = [&](uint32_t bucket_items, uint32_t samples, bool by_bucket) {
    return level_plan{1,          divide_up(count, bucket_items), bucket_items, samples,
                      tile_items, divide_up(count, tile_items),   by_bucket};
  };
  const uint32_t bucket_items =
      std::min({longest_mean_bucket(blocks.piece), count / fewest_buckets,
                std::max(divide_up(count, blocks.multiprocessors), shortest_bucket)});
  slab_plan plan;
  plan.first = first_level(bucket_items, samples_per_bucket, false);
  const uint32_t buckets = plan.first.buckets;
  if (buckets <= most_buckets) {
    plan.pairing = buckets > blocks.resident_pieces ? 2 : 1;
    plan.finish_blocks = divide_up(buckets, plan.pairing) + divide_up(count, blocks.piece);
    return plan;
  }

  const uint32_t balanced = std::min(static_cast<uint32_t>(std::sqrt(buckets / 2)), most_parents);
  plan.first = first_level(divide_up(count, balanced), samples_per_parent, true);
  const uint32_t parents = plan.first.buckets;
  plan.second = {parents, 0, bucket_items, samples_per_bucket, tile_items, count / tile_items + parents};
  // Rows have room for a parent of twice the mean length, if scratch allows.
  const uint64_t affordable = blocks.table_bytes / sizeof(uint16_t) / plan.second.tiles;
  const uint64_t left = affordable - std::min<uint64_t>(affordable, parents + 2);
  plan.second.buckets =
      static_cast<uint32_t>(std::min<uint64_t>({2 * divide_up(buckets, parents), most_buckets, left}));

  // Of two neighbouring groups, one fills more than half a piece, unless different warps packed them.
  const uint32_t full_pieces = divide_up(count, blocks.piece);
  plan.most_pieces = 3 * full_pieces + parents * (most_buckets / 32);
  plan.finish_blocks = full_pieces * 4 / 3 + parents;
  return plan;
}

uint64_t slab_items(uint64_t count, uint64_t longest, const block_capacities& blocks) {
  const auto fits = [&](uint64_t slab) {
    if (slab > longest) return false;
    const slab_plan plan = plan_slab(static_cast<uint32_t>(slab), blocks);
    // Rows must have room for a parent of a quarter more than the mean length.
    const uint64_t room = uint64_t{plan.second.parents} * plan.second.buckets * plan.second.bucket_items;
    return plan.second.parents == 0 || room >= slab + slab / 4;
  };
  // Merge passes come in pairs, so slabs come in powers of four.
  uint64_t slab = count;
  while (!fits(slab))
    slab = round_up<uint64_t>(divide_up<uint64_t>(slab, 4), merge_tasks_per_run * longest_merge_task);
  return slab;
}

}  // namespace lanewise::detail::gpu

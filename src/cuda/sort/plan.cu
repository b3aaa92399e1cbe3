#include "cuda/sort/plan.hpp"

#include <algorithm>
#include <cmath>

#include "cuda/sort/merge.cuh"
#include "cuda/sort/tuning.cuh"

namespace lanewise::detail::gpu {
namespace {

// The first level's runs are gathered a whole tile at a time, so it gets the smaller share of the buckets.
constexpr uint32_t most_parents = 512;
// Leaves the second level room for parents that are longer than the mean.
constexpr uint32_t most_mean_buckets = 768;
// Shorter tiles and buckets would save less latency than their tables add.
constexpr uint32_t shortest_tile = 2048;
constexpr uint32_t shortest_bucket = 512;

// Short inputs get short tiles, so that every multiprocessor has one.
uint32_t tile_items_for(uint32_t count, const block_capacities& blocks) {
  const uint32_t waves = divide_up(count, blocks.tile * blocks.multiprocessors);
  const uint32_t even = std::max(divide_up(count, waves * blocks.multiprocessors), shortest_tile);
  return std::min(round_up(even, capacity_step), blocks.tile);
}

uint64_t table_bytes(const level_plan& level) { return uint64_t{level.tiles} * (level.buckets + 1) * sizeof(uint16_t); }

}  // namespace

slab_plan plan_slab(uint32_t count, const block_capacities& blocks) {
  slab_plan plan;
  const uint32_t tile_items = tile_items_for(count, blocks);
  const uint32_t bucket_items =
      std::min(longest_mean_bucket(blocks.piece), std::max(count / blocks.multiprocessors, shortest_bucket));
  const uint32_t buckets = std::max(divide_up(count, bucket_items), fewest_buckets);
  plan.first = {1, buckets, divide_up(count, buckets), samples_per_bucket, tile_items, divide_up(count, tile_items)};

  if (buckets > most_buckets) {
    const auto balanced = static_cast<uint32_t>(std::sqrt(buckets / 2));
    const uint32_t parents = std::min(balanced, most_parents);
    plan.first.buckets = parents;
    plan.first.by_bucket = true;
    plan.first.bucket_items = divide_up(count, parents);
    plan.first.samples_per_bucket = samples_per_parent;
    plan.second = {parents,    std::min(2 * divide_up(buckets, parents), most_buckets),
                   bucket_items, samples_per_bucket,
                   tile_items, count / tile_items + parents};
  }

  plan.fill = std::clamp(count / blocks.multiprocessors * 2 / 3, bucket_items, blocks.piece);
  // Of two neighbouring groups, one fills more than half a piece, unless different warps packed them.
  plan.most_pieces = 3 * divide_up(count, plan.fill) + std::max(plan.second.parents, 1U) * (most_buckets / 32);
  plan.likely_pieces = std::min(count / plan.fill * 4 / 3 + plan.second.parents + 1, plan.most_pieces);
  return plan;
}

uint64_t slab_items(uint64_t count, uint32_t item_bytes, const block_capacities& blocks) {
  const uint64_t longest = uint64_t{most_parents} * most_mean_buckets * (longest_mean_bucket(blocks.piece));
  const uint64_t table_budget = count * item_bytes * 44 / 1000 + (std::size_t{18} << 20);
  const auto fits = [&](uint64_t slab) {
    if (slab > longest) return false;
    const slab_plan plan = plan_slab(static_cast<uint32_t>(slab), blocks);
    return table_bytes(plan.first) + table_bytes(plan.second) <= table_budget;
  };
  // Merge passes come in pairs, so slabs come in powers of four.
  uint64_t slab = count;
  while (!fits(slab)) slab = round_up<uint64_t>(divide_up<uint64_t>(slab, 4), merge_tasks_per_run * longest_merge_task);
  return slab;
}

}  // namespace lanewise::detail::gpu

// Combines totals across a block, and then across the grid. The order is fixed, so float sums repeat.
#pragma once

#include "cuda/image/accumulators.cuh"
#include "cuda/image/tuning.cuh"

namespace lanewise::detail::gpu {

static __device__ constexpr srgb_table device_srgb = make_srgb_table();

/// Which fields of a total are in use, besides the extremes. Shuffles are slow, so the rest stay behind.
struct live_fields {
  bool codes = true;
  bool reals = true;
  bool nans = true;
};

constexpr live_fields fields_in_use(texel_layout layout) {
  return {!is_real(layout), is_real(layout) || layout == texel_layout::srgb8, is_real(layout)};
}

LANEWISE_DEVICE void merge_from_lane(channel_total& kept, const channel_total& given, int lane_bits,
                                     live_fields live) {
  const group::cuda_warp warp;
  kept.merge({live.codes ? warp.shuffle_xor(given.code_sum, lane_bits) : 0,
              live.reals ? warp.shuffle_xor(given.real_sum, lane_bits) : 0,
              live.nans ? warp.shuffle_xor(given.nans, lane_bits) : 0, warp.shuffle_xor(given.low, lane_bits),
              warp.shuffle_xor(given.high, lane_bits)});
  if (!live.reals) kept.real_sum = 0;
}

LANEWISE_DEVICE channel_total choose(bool first, const channel_total& a, const channel_total& b) {
  return {first ? a.code_sum : b.code_sum, first ? a.real_sum : b.real_sum, first ? a.nans : b.nans,
          first ? a.low : b.low, first ? a.high : b.high};
}

/// Each lane hands on the half of its totals that its neighbour keeps, twice. It is left with position
/// `lane % 4` of four lanes, for a quarter of the shuffles that four reductions take.
LANEWISE_DEVICE channel_total deal_positions(const image_totals& mine, live_fields live) {
  const auto trade = [&](const channel_total& even, const channel_total& odd, int lane_bit) {
    const bool is_odd = (group::cuda_warp::lane() & lane_bit) != 0;
    channel_total kept = choose(is_odd, odd, even);
    merge_from_lane(kept, choose(is_odd, even, odd), lane_bit, live);
    return kept;
  };
  const channel_total lower = trade(mine.of[0], mine.of[1], 1);
  return trade(lower, trade(mine.of[2], mine.of[3], 1), 2);
}

template <class Block>
struct combine_storage {
  channel_total of_warps[Block::warps * 4];
};

/// Each thread brings position `thread % 4`. The first warp receives the block's totals, laid out alike.
template <class Block>
LANEWISE_DEVICE channel_total combine_in_block(Block block, channel_total mine,
                                               combine_storage<Block>& storage, live_fields live) {
  const int lane = Block::warp::lane();
  const auto across_warp = [&] {
#pragma unroll
    for (int bit = 4; bit < Block::warp::size; bit *= 2) merge_from_lane(mine, mine, bit, live);
  };
  across_warp();
  if (lane < 4) storage.of_warps[4 * block.warp_index() + lane] = mine;
  block.sync();
  if (block.warp_index() != 0) return mine;
  mine = storage.of_warps[lane];
#pragma unroll
  for (int first = Block::warp::size; first < 4 * Block::warps; first += Block::warp::size) {
    mine.merge(storage.of_warps[first + lane]);
  }
  across_warp();
  return mine;
}

/// The shared memory of a kernel that reads pixels. Only sRGB is given room for the last member.
struct image_storage {
  combine_storage<image_block> combine;
  srgb_banks srgb;
};

constexpr std::size_t image_shared_bytes(texel_layout layout) {
  return layout == texel_layout::srgb8 ? sizeof(image_storage) : sizeof(image_storage::combine);
}

template <texel_layout Layout>
LANEWISE_DEVICE const srgb_banks* prepare_table() {
  if constexpr (Layout == texel_layout::srgb8) {
    srgb_banks& banks = shared_memory<image_storage>().srgb;
#pragma unroll
    for (int first = 0; first < 256; first += image_block::warps) {
      const int code = first + image_block::warp_index();
      banks.linear[code][image_block::warp::lane()] = device_srgb.linear[code];
    }
    image_block::sync();
    return &banks;
  }
  return nullptr;
}

template <int Slots, class Accumulator>
LANEWISE_DEVICE image_totals totals_of(const Accumulator& gathered) {
  image_totals totals;
#pragma unroll
  for (int slot = 0; slot < Slots; ++slot) totals.of[slot] = gathered.total(slot);
  return totals;
}

/// Writes the block's four totals to its place in `of_blocks`.
template <texel_layout Layout>
LANEWISE_DEVICE void publish(const image_totals& mine, channel_total* of_blocks) {
  constexpr live_fields live = fields_in_use(Layout);
  const channel_total ours = combine_in_block(image_block{}, deal_positions(mine, live),
                                              shared_memory<combine_storage<image_block>>(), live);
  if (threadIdx.x < 4) of_blocks[4 * blockIdx.x + threadIdx.x] = ours;
}

struct conclusion {
  stats_recipe recipe;
  const channel_total* of_blocks;
  uint32_t blocks;
  int period;  // positions this far apart are the same channel
  packed_bits* packed;
  image_totals* totals;
};

/// One block. It starts while the pixels are still being read.
static __global__ void __launch_bounds__(conclusion_block::size) conclude_image(const conclusion job) {
  constexpr uint32_t loads = 3;  // in flight; one round of them covers an H100's blocks
  const int thread = conclusion_block::thread();
  wait_for_previous_kernel();

  channel_total mine;
#pragma unroll 1
  for (uint32_t next = thread; next < 4 * job.blocks;) {
    channel_total loaded[loads];
#pragma unroll
    for (uint32_t load = 0; load < loads; ++load, next += conclusion_block::size) {
      if (next < 4 * job.blocks) loaded[load] = job.of_blocks[next];
    }
#pragma unroll
    for (const channel_total& total : loaded) mine.merge(total);
  }
  mine = combine_in_block(conclusion_block{}, mine, shared_memory<combine_storage<conclusion_block>>(), {});
  if (conclusion_block::warp_index() != 0) return;

#pragma unroll 1
  for (int bit = 2; bit >= job.period; bit /= 2) merge_from_lane(mine, mine, bit, {});
  if (thread >= 4) return;
  if (job.packed != nullptr)
    pack(job.recipe, thread, conclude(job.recipe, thread, mine, device_srgb), *job.packed);
  if (job.totals != nullptr) job.totals->of[thread] = mine;
}

}  // namespace lanewise::detail::gpu

// Merges a few sorted tiles in one step: each item counts, by binary search, the items of the other tiles
// that come before it. For an input too short to repay a sample, this spreads the work over the whole GPU
// at a cost that does not depend on the keys.
#pragma once

#include "cuda/sort/items.cuh"

namespace lanewise::detail::gpu {

inline constexpr uint32_t most_interleaved_tiles = 16;
inline constexpr int interleave_threads = 128;
/// Up to this many bytes of codes, a block fetches them all at once instead of missing the cache step by
/// step.
inline constexpr uint32_t most_fetched_bytes = 48 << 10;

/// The shared memory of a block: all of the codes, or none.
constexpr uint32_t fetched_bytes(uint32_t code_bytes) {
  return code_bytes <= most_fetched_bytes ? round_up(code_bytes, 16U) : 0;
}

template <class Code>
struct interleave_arguments {
  key_codec<Code> codec;
  bool canonical = false;
  value_format values;
  item_columns tiles;  // codes, packed densely, and their values
  item_columns out;    // with no keys if they are not wanted
  uint32_t count = 0;
  uint32_t tile_items = 0;
};

template <class Code>
__global__ void __launch_bounds__(interleave_threads, 4)
    interleave_tiles(const __grid_constant__ interleave_arguments<Code> arguments) {
  const key_codec<Code>& codec = arguments.codec;
  const uint32_t item = blockIdx.x * interleave_threads + threadIdx.x;
  const uint32_t own_tile = item / arguments.tile_items;
  const auto tile_start = [&](uint32_t tile) { return lesser(tile * arguments.tile_items, arguments.count); };
  wait_for_previous_kernel();

  column tiles = arguments.tiles.keys;
  if (const uint32_t bytes = fetched_bytes(arguments.count * codec.key_bytes); bytes > 0) {
    uint4* fetched = &shared_memory<uint4>();
    for (uint32_t i = threadIdx.x; i < bytes / sizeof(uint4); i += interleave_threads) {
      start_copy(fetched + i, reinterpret_cast<const uint4*>(tiles.data) + i);
    }
    finish_copies();
    __syncthreads();
    tiles.data = reinterpret_cast<std::byte*>(fetched);
  }
  if (item >= arguments.count) return;

  // Equal keys come before this one if their tile does.
  const Code code = codec.load(tiles, item);
  const group::extremes<Code> ties =
      arguments.canonical ? codec.ties_of(code) : group::extremes<Code>{code, code};
  uint32_t reached[most_interleaved_tiles];
#pragma unroll
  for (uint32_t tile = 0; tile < most_interleaved_tiles; ++tile) reached[tile] = tile_start(tile);
  codec.with_stored_type([&](auto zero) {
    const auto* codes = reinterpret_cast<const decltype(zero)*>(tiles.data);
#pragma unroll 1
    for (uint32_t step = 1U << (31 - leading_zeros(arguments.tile_items)); step > 0; step /= 2) {
      // All loads first, so that they overlap.
      uint32_t guesses[most_interleaved_tiles];
      Code others[most_interleaved_tiles];
#pragma unroll
      for (uint32_t tile = 0; tile < most_interleaved_tiles; ++tile) {
        guesses[tile] = lesser(reached[tile] + step, tile_start(tile + 1));
        others[tile] = codes[guesses[tile] - 1];
      }
#pragma unroll
      for (uint32_t tile = 0; tile < most_interleaved_tiles; ++tile) {
        const bool before = (others[tile] < ties.low) | ((tile < own_tile) & (others[tile] <= ties.high));
        reached[tile] = before ? guesses[tile] : reached[tile];
      }
    }
  });
  uint32_t place = 0;
#pragma unroll
  for (uint32_t tile = 0; tile < most_interleaved_tiles; ++tile)
    place += (tile == own_tile ? item : reached[tile]) - tile_start(tile);

  if (arguments.out.keys.data != nullptr) codec.store(arguments.out.keys, place, codec.decode(code));
  arguments.values.each_word(arguments.out.values, [&](auto zero, column to, uint32_t offset) {
    *to.at<decltype(zero)>(place) =
        *reinterpret_cast<const decltype(zero)*>(arguments.tiles.values.at(item) + offset);
  });
}

}  // namespace lanewise::detail::gpu

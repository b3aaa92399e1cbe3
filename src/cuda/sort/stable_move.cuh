// Moves a tile's items into the order of their buckets, keeping the order within each.
#pragma once

#include "cuda/sort/stage.cuh"
#include "cuda/sort/transfer.cuh"
#include "lanewise/group/windows.hpp"

namespace lanewise::detail::gpu {

/// How a kernel that partitions tiles is built.
struct tile_shape {
  int threads;
  int items;   // a thread
  int blocks;  // on one multiprocessor
};

/// A tag is a bucket times this, plus a number within the tile. Counters that are scanned with it as their
/// label hand out tags of places.
inline constexpr uint32_t bucket_label = 1 << 16;

/// Replaces the tag of each row's place by the tag of the item that belongs at that row. Each item sends its
/// own tag to its place; the order is stable exactly if the tags then rise, and they are sorted if not. Uses
/// the stage's memory, and ends with a barrier.
template <class Block, int Items>
LANEWISE_DEVICE void find_origins(Block block, const group::tile_rows<Block, Items>& tile,
                                  std::byte* stage_memory, uint32_t (&tags)[Items]) {
  const code_stage<uint32_t> stage(stage_memory, 0);
  tile.each_item(
      [&](int row) { stage.store(tags[row] % bucket_label, (tags[row] & -bucket_label) | tile.index(row)); });
  place_sentinels<uint32_t>(block, stage, tile.count());
  block.sync();
#pragma unroll 1
  for (;;) {
    group::discard(tags);
    bool falls = false;
    tile.each_row([&](int row) {
      const uint32_t tag = stage.load(tile.index(row));
      falls |= tile.holds(row) & (tag < stage.load(tile.index(row) - 1));
      tags[row] = tile.holds(row) ? tag : 0;
    });
    if (!block.any(falls)) return;
    group::sort_windows<5>(block, stage, tile.count());
    group::slide_windows<5>(block, stage, tile.count());
  }
}

/// Writes, for each row, the item that its tag names to `position_of(row)`. Keys are left out if `out` has
/// no column for them, and values are widened if they are indices of 32 bits and `wide_indices` is set.
template <class Block, int Items, class Code, class PositionOf>
LANEWISE_DEVICE void write_by_tags(Block block, const group::tile_rows<Block, Items>& tile,
                                   const key_codec<Code>& codec, const Code (&codes)[Items],
                                   std::byte* stage_memory, const value_stage& values,
                                   const uint32_t (&tags)[Items], item_columns out, bool wide_indices,
                                   PositionOf position_of) {
  const code_stage<Code> stage(stage_memory, 0);
  tile.each_row([&](int row) { stage.store(tile.index(row), codes[row]); });
  finish_copies();
  block.sync();

  const auto write_rows = [&](column to, auto zero, auto read) {
    using word = decltype(zero);
    constexpr int batch = group::tile_rows<Block, Items>::batch;
    tile.each_batch([&](int first) {
      word words[batch];
      uint32_t positions[batch];
#pragma unroll
      for (int i = 0; i < batch; ++i) {
        words[i] = static_cast<word>(read(fresh(tags[first + i]) % bucket_label));
        positions[i] = position_of(first + i);
      }
#pragma unroll
      for (int i = 0; i < batch; ++i) {
        if (tile.holds(first + i)) *to.at<word>(positions[i]) = words[i];
      }
    });
  };
  if (out.keys.data != nullptr) {
    codec.with_stored_type(
        [&](auto zero) { write_rows(out.keys, zero, [&](uint32_t origin) { return stage.load(origin); }); });
  }
  if (wide_indices)
    return write_rows(out.values, uint64_t{}, [&](uint32_t origin) { return values.words()[origin]; });
  values.format.each_word(out.values, [&](auto zero, column to, uint32_t offset) {
    const uint32_t bytes = fresh(values.format.bytes);
    write_rows(to, zero, [&](uint32_t origin) {
      return *reinterpret_cast<const decltype(zero)*>(values.data + (origin * bytes + offset));
    });
  });
}

}  // namespace lanewise::detail::gpu

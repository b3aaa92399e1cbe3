// Reads a block's items: their keys into registers, and their values into shared memory.
#pragma once

#include "cuda/sort/level.cuh"
#include "lanewise/group/rows.hpp"
#include "lanewise/group/scan.hpp"

namespace lanewise::detail::gpu {

/// Finds where each item of a piece lies, in constant time an item however long or short the runs are.
/// A bit marks the first item of each run, and that item's entry in `shifts` says how far the run lies from
/// its place in the piece. A run also leaves its shift at the start of every row that it reaches into.
template <class Block, int Items>
class piece_locator {
  using rows = group::tile_rows<Block, Items>;

 public:
  /// `shifts` is shared memory for an entry an item, plus `rows::overshoot`. Ends with a barrier.
  LANEWISE_DEVICE void build(Block block, const piece& part, const bucket_table& table, uint32_t* shifts) {
#pragma unroll
    for (int first = 0; first < head_words; first += Block::size) {
      if (first + block.thread() < head_words) heads_[first + block.thread()] = 0;
    }
    const auto count = static_cast<int>(part.count);
    int found = -static_cast<int>(part.skip);
    for (uint32_t first = part.first_tile; first <= part.last_tile && found < count; first += Block::size) {
      const uint32_t tile = first + block.thread();
      bucket_table::run run{};
      if (tile <= part.last_tile) run = table.run_in(tile, part.first_bucket, part.buckets);
      const group::prefix_sum sum = group::block_prefix_sum(block, run.length, scan_);

      const int place = found + static_cast<int>(sum.before);
      const int begin = greater(place, 0);
      const int end = lesser(place + static_cast<int>(run.length), count);
      if (begin < end) {
        const uint32_t shift = part.source + (tile - part.first_tile) * table.tile_items + run.start - place;
        atomicOr(&heads_[begin / rows::width], 1U << begin % rows::width);
        for (int at = begin; at < end; at = (at | (rows::width - 1)) + 1) shifts[at] = shift;
      }
      found += static_cast<int>(sum.total);
      block.sync();
    }
  }

  LANEWISE_DEVICE void locate(const rows& tile, const uint32_t* shifts, uint32_t (&positions)[Items]) const {
    const typename Block::warp warp;
    const uint32_t up_to_me = warp.lanes_below() * 2 + 1;
    const uint32_t first_row = static_cast<uint32_t>(tile.index(0)) / rows::width;
    const uint32_t* heads = heads_ + first_row;
    const uint32_t* row_shifts = shifts + first_row * rows::width;
    const uint32_t first_item = shifts[0];
    tile.each_row([&](int row) {
      const int head = warp.highest((heads[row] & up_to_me) | 1);
      const uint32_t position = (row_shifts + head)[row * rows::width] + tile.index(row);
      positions[row] = tile.holds(row) ? position : first_item;
    });
  }

 private:
  static constexpr int head_words = (rows::capacity + rows::overshoot) / rows::width;

  uint32_t heads_[head_words];
  group::scan_storage<Block> scan_;
};

/// A block's values in shared memory, in the order they were read.
struct value_stage {
  std::byte* data;
  value_format format;

  [[nodiscard]] LANEWISE_DEVICE bool holds_words() const { return format.bytes == 4 && format.word == 4; }
  [[nodiscard]] LANEWISE_DEVICE uint32_t* words() const { return reinterpret_cast<uint32_t*>(data); }

  /// Starts the copies; `finish_copies` and a barrier end them.
  template <class Rows, int Items>
  LANEWISE_DEVICE void fetch(const Rows& tile, const item_source& source, const uint32_t (&positions)[Items]) const {
    const column values = source.columns.values;
    if (source.numbered) {
      tile.each_item([&](int row) { words()[tile.index(row)] = positions[row]; });
    } else if (holds_words()) {
      tile.each_item([&](int row) { start_copy(words() + tile.index(row), values.at<uint32_t>(positions[row])); });
    } else {
      format.each_word(values, [&](auto zero, column from, uint32_t offset) {
        using word = decltype(zero);
        const uint32_t bytes = fresh(format.bytes);
        const uint32_t first = tile.index(0) * bytes + offset;
        tile.each_item([&](int row) {
          start_copy(reinterpret_cast<word*>(data + (first + row * Rows::width * bytes)), from.at<word>(positions[row]));
        });
      });
    }
  }

  /// Writes `count` values; the i-th is the one read as number `origin(i)`.
  template <class Block, class Origin>
  LANEWISE_DEVICE void write(Block block, int count, column out, Origin origin) const {
    if (holds_words()) {
#pragma unroll 4
      for (int i = block.thread(); i < count; i += Block::size) *out.at<uint32_t>(static_cast<uint32_t>(i)) = words()[origin(i)];
    } else {
#pragma unroll 1
      for (int i = block.thread(); i < count; i += Block::size) format.copy(data + origin(i) * format.bytes, out.at(static_cast<uint32_t>(i)));
    }
  }
};

/// Loads the keys at `positions`, as they are stored. Rows that hold no item repeat one that the tile has.
template <class Rows, class Code, int Items>
LANEWISE_DEVICE void load_keys(const Rows& tile, const key_codec<Code>& codec, column keys,
                               const uint32_t (&positions)[Items], Code (&bits)[Items]) {
  codec.with_stored_type([&](auto zero) {
    tile.each_row([&](int row) { bits[row] = *keys.at<decltype(zero)>(positions[row]); });
  });
}

/// Loads the codes of the keys at `positions`, and for a stable sort starts to fetch their values.
template <bool Stable, class Rows, class Code, int Items>
LANEWISE_DEVICE void load_items(const Rows& tile, const key_codec<Code>& codec, const item_source& source,
                                const uint32_t (&positions)[Items], Code (&codes)[Items], const value_stage& values) {
  if constexpr (Stable) values.fetch(tile, source, positions);
  load_keys(tile, codec, source.columns.keys, positions, codes);
  if (!source.encoded && codec.changes_bits()) tile.each_row([&](int row) { codes[row] = codec.encode(codes[row]); });
}

}  // namespace lanewise::detail::gpu

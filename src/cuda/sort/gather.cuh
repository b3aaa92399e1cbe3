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
  /// `shifts` is shared memory for an entry an item. Ends with a barrier.
  LANEWISE_DEVICE void build(Block block, const piece& part, const bucket_table& table, item_columns source,
                             uint32_t* shifts) {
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
        // All of the piece is requested at once; the loads could keep only an L1 cache's worth in flight.
        prefetch(source.keys.at(shift + begin), source.keys.at(shift + end));
        if (source.values.stride != 0)
          prefetch(source.values.at(shift + begin), source.values.at(shift + end));
        atomicOr(&heads_[begin / rows::width], 1U << begin % rows::width);
        for (int at = begin; at < end; at = (at | (rows::width - 1)) + 1) shifts[at] = shift;
      }
      found += static_cast<int>(sum.total);
      block.sync();
    }
  }

  /// The positions of the batch of rows from `first`. A lane with no item gets the piece's first.
  LANEWISE_DEVICE void locate(const rows& tile, const uint32_t* shifts, int first,
                              typename rows::batch_words& positions) const {
    const typename Block::warp warp;
    const uint32_t up_to_me = warp.lanes_below() * 2 + 1;
    const uint32_t first_row = static_cast<uint32_t>(tile.index(first)) / rows::width;
    const uint32_t first_item = shifts[0];
    uint4 four{};
#pragma unroll
    for (int row = 0; row < rows::batch; ++row) {
      if (row % 4 == 0) four = reinterpret_cast<const uint4*>(heads_ + first_row)[row / 4];
      const uint32_t marks = row % 4 == 0 ? four.x : row % 4 == 1 ? four.y : row % 4 == 2 ? four.z : four.w;
      const uint32_t* head = shifts + first_row * rows::width + warp.highest((marks & up_to_me) | 1);
      const uint32_t position = head[row * rows::width] + tile.index(first + row);
      positions[row] = tile.holds(first + row) ? position : first_item;
    }
  }

 private:
  static constexpr int head_words = rows::capacity / rows::width;

  alignas(16) uint32_t heads_[head_words];
  group::scan_storage<Block> scan_;
};

/// Writes `item(i)` for each i below `count`. Each warp's row starts on a cache line, wherever `out` does.
template <class Word, class Block, class Item>
LANEWISE_DEVICE void write_column(Block block, int count, column out, Item item) {
  constexpr int batch = 4;
  int i = block.thread() - static_cast<int>(reinterpret_cast<std::uintptr_t>(out.data) % 128 / sizeof(Word));
  if (i < 0) i += Block::size;
#pragma unroll 1
  for (; i + (batch - 1) * Block::size < count; i += batch * Block::size) {
    Word words[batch];
#pragma unroll
    for (int j = 0; j < batch; ++j) words[j] = static_cast<Word>(item(i + j * Block::size));
    const column from_here{out.at(static_cast<uint32_t>(i)), out.stride};
#pragma unroll
    for (int j = 0; j < batch; ++j) *from_here.at<Word>(static_cast<uint32_t>(j * Block::size)) = words[j];
  }
#pragma unroll 1
  for (; i < count; i += Block::size) *out.at<Word>(static_cast<uint32_t>(i)) = static_cast<Word>(item(i));
}

/// A block's values in shared memory, in the order they were read.
struct value_stage {
  std::byte* data;
  value_format format;

  [[nodiscard]] LANEWISE_DEVICE bool holds_words() const { return format.bytes == 4 && format.word == 4; }
  [[nodiscard]] LANEWISE_DEVICE uint32_t* words() const { return reinterpret_cast<uint32_t*>(data); }

  /// Starts the copies for the batch of rows from `first`; `finish_copies` and a barrier end them.
  template <class Rows>
  LANEWISE_DEVICE void fetch(const Rows& tile, const item_source& source, int first,
                             const typename Rows::batch_words& positions) const {
    const auto each = [&](auto copy) {
#pragma unroll
      for (int i = 0; i < Rows::batch; ++i) copy(tile.index(first + i), positions[i]);
    };
    if (source.numbered) {
      each([&](int index, uint32_t position) { words()[index] = position; });
    } else if (holds_words()) {
      each([&](int index, uint32_t position) {
        start_copy(words() + index, source.columns.values.at<uint32_t>(position));
      });
    } else {
      format.each_word(source.columns.values, [&](auto zero, column from, uint32_t offset) {
        using word = decltype(zero);
        each([&](int index, uint32_t position) {
          start_copy(reinterpret_cast<word*>(data + (index * format.bytes + offset)),
                     from.at<word>(position));
        });
      });
    }
  }

  /// Writes `count` values; the i-th is the one read as number `origin(i)`.
  template <class Block, class Origin>
  LANEWISE_DEVICE void write(Block block, int count, column out, Origin origin) const {
    if (holds_words()) {
      write_column<uint32_t>(block, count, out, [&](int i) { return words()[origin(i)]; });
      return;
    }
    format.each_word(out, [&](auto zero, column to, uint32_t offset) {
      using word = decltype(zero);
      write_column<word>(block, count, to, [&](int i) {
        return *reinterpret_cast<const word*>(data + (origin(i) * format.bytes + offset));
      });
    });
  }
};

/// Loads a tile's codes, and for a stable sort starts to fetch its values. `locate(first, positions)` says
/// where a batch of rows lies; a lane with no item must repeat one that the tile has.
template <bool Stable, class Rows, class Code, int Items, class Locate>
LANEWISE_DEVICE void load_items(const Rows& tile, const key_codec<Code>& codec, const item_source& source,
                                Code (&codes)[Items], const value_stage& values, Locate locate) {
  group::discard(codes);
  tile.each_batch([&](int first) {
    typename Rows::batch_words positions;
    locate(first, positions);
    codec.with_stored_type([&](auto zero) {
#pragma unroll
      for (int i = 0; i < Rows::batch; ++i)
        codes[first + i] = *source.columns.keys.at<decltype(zero)>(positions[i]);
    });
    if constexpr (Stable) values.fetch(tile, source, first, positions);
  });
  if (!source.encoded && codec.changes_bits())
    tile.each_row([&](int row) { codes[row] = codec.encode(codes[row]); });
}

/// A `locate` for items whose positions are a function of their indices in the tile.
template <class Rows, class PositionOf>
LANEWISE_DEVICE auto by_index(const Rows& tile, PositionOf position_of) {
  return [&tile, position_of](int first, typename Rows::batch_words& positions) {
#pragma unroll
    for (int i = 0; i < Rows::batch; ++i) positions[i] = position_of(tile.index_or_last(first + i));
  };
}

}  // namespace lanewise::detail::gpu

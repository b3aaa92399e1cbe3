// Moves a block's items between global memory and the chip: keys by way of registers, values of any size by
// way of shared memory.
#pragma once

#include "cuda/sort/items.cuh"
#include "lanewise/group/rows.hpp"

namespace lanewise::detail::gpu {

LANEWISE_DEVICE void prefetch_items(item_columns source, uint32_t first, uint32_t end) {
  prefetch(source.keys.at(first), source.keys.at(end));
  if (source.values.stride != 0) prefetch(source.values.at(first), source.values.at(end));
}

/// Writes `item(i)` for each i below `count`. Each warp's row starts on a cache line, wherever `out` does.
template <class Word, class Block, class Item>
LANEWISE_DEVICE void write_column(Block block, int count, column out, Item item) {
  constexpr int batch = 4;
  constexpr std::size_t line_words = lesser<std::size_t>(128 / sizeof(Word), Block::size);
  int i = block.thread() -
          static_cast<int>(reinterpret_cast<std::uintptr_t>(out.data) / sizeof(Word) % line_words);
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

/// Writes `count` items, of which the i-th is item `origin(i)` of `from`. Keys are left out if `to` has no
/// column for them.
template <class Block, class Code, class Origin>
LANEWISE_DEVICE void copy_items(Block block, const key_codec<Code>& codec, const value_format& values,
                                item_columns from, item_columns to, int count, Origin origin) {
  const auto copy = [&](auto zero, column source, column target) {
    write_column<decltype(zero)>(block, count, target,
                                 [&](int i) { return *source.at<decltype(zero)>(origin(i)); });
  };
  if (to.keys.data != nullptr) codec.with_stored_type([&](auto zero) { copy(zero, from.keys, to.keys); });
  values.each_word(to.values, [&](auto zero, column target, uint32_t offset) {
    copy(zero, column{from.values.data + offset, from.values.stride}, target);
  });
}

/// How a sort to indices writes them. They travel as 32-bit positions from the start of their slab.
struct index_format {
  uint32_t bytes = 0;       // none if the values are not indices
  uint64_t base = 0;        // the index of the slab's first item
  uint64_t row_length = 0;  // if not 0, indices count within rows...
  uint64_t reciprocal =
      0;  // ...and this is 2^64 over it, rounded up, if sums of 32 bits can reach a row's end

  static index_format of(uint32_t bytes, uint64_t slab_start, uint64_t row_length) {
    if (row_length == 0) return {bytes, slab_start};
    return {bytes, slab_start % row_length, row_length,
            row_length > 1U << 31 ? 0 : ~uint64_t{0} / row_length + 1};
  }

  template <class Block, class Position>
  LANEWISE_DEVICE void write(Block block, int count, column out, Position position) const {
    const auto index = [&](int i) -> uint64_t {
      const uint64_t sum = base + position(i);
      if (row_length == 0) return sum;
      if (row_length > 1U << 31) return sum >= row_length ? sum - row_length : sum;
      return __umul64hi(reciprocal * static_cast<uint32_t>(sum), static_cast<uint32_t>(row_length));
    };
    if (bytes == 4) {
      write_column<uint32_t>(block, count, out, index);
    } else {
      write_column<uint64_t>(block, count, out, index);
    }
  }
};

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
  LANEWISE_DEVICE void write(Block block, int count, column out, const index_format& indices,
                             Origin origin) const {
    if (indices.bytes != 0)
      return indices.write(block, count, out, [&](int i) { return words()[origin(i)]; });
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

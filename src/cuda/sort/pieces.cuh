// Divides the last level's buckets into the pieces that blocks sort on chip.
#pragma once

#include "cuda/sort/level.cuh"
#include "cuda/sort/merge.cuh"

namespace lanewise::detail::gpu {

inline constexpr uint32_t no_piece = ~uint32_t{0};

template <class Code>
struct piece_list {
  level_memory<Code> memory;
  uint32_t capacity = 0;  // of a piece
  merge_range* merges = nullptr;

  piece* packed = nullptr;  // written by `pack_buckets`
  parent_range whole{};     // or else the only parent...
  uint32_t pairing = 1;     // ...and how many of its buckets a block takes: 1 or 2

  /// The piece that starts `skip` items into some neighbouring buckets, which run from `start` to `end`.
  [[nodiscard]] LANEWISE_DEVICE piece cut(const parent_range& parent, uint32_t parent_number, uint32_t bucket,
                                          uint32_t buckets, uint32_t start, uint32_t end,
                                          uint32_t skip) const {
    const uint32_t tile_items = memory.rules.tile_items;
    const uint32_t count = lesser(end - start - skip, capacity);
    // In a parent of one bucket every tile is one run, so a piece knows its tiles without a search.
    const uint32_t tiles_before = parent.buckets == 1 ? skip / tile_items : 0;
    const uint32_t last_item = (parent.buckets == 1 ? skip + count : parent.count) - 1;
    return {
        .count = static_cast<uint16_t>(count),
        .tile_stride = static_cast<uint16_t>(parent.tile_stride),
        .skip = skip - tiles_before * tile_items,
        .first_entry = parent.entry(tiles_before, bucket),
        .last_entry = parent.entry(last_item / tile_items, bucket),
        .run_entries = buckets,
        .source = parent.source + tiles_before * tile_items,
        .target = parent.start + start + skip,
        .unfinished = end - start > capacity && !memory.is_constant(parent_number, bucket),
    };
  }

  /// One thread calls this for a bucket's first piece.
  LANEWISE_DEVICE void queue_merge(const piece& first, uint32_t bucket_items) const {
    if (first.unfinished != 0)
      append_merge_range(*memory.progress, merges, {first.target, bucket_items, 0, 0}, capacity);
  }

  /// A block's piece, which is empty if there is none of that number. Moves `number` on to the
  /// block's next.
  template <class Block>
  LANEWISE_DEVICE piece take(Block block, uint32_t& number) const {
    if (packed == nullptr) return take_unpacked(block, number);
    piece part = load_now(packed + number);
    const uint32_t total = memory.progress->pieces;
    // A listed piece has buckets, but asking makes its load go out beside the total's, not after it.
    if ((number >= total) | (part.run_entries == 0)) part.count = 0;
    number = number + gridDim.x < total ? number + gridDim.x : no_piece;
    return part;
  }

 private:
  // A short input cannot spare the time to pack. Each bucket, or each pair, has a block for its first
  // piece; a pair that is too long is taken one after the other. Any later piece starts in a stretch of
  // `capacity` items that no other does, and each such stretch has a block too.
  template <class Block>
  LANEWISE_DEVICE piece take_unpacked(Block block, uint32_t& number) const {
    const uint32_t* starts = memory.starts;
    const bool later = number >= whole.buckets;
    const uint32_t stretch = (number - whole.buckets) / pairing * capacity;
    uint32_t bucket = number;
    if (later) {
      bucket = 0;
#pragma unroll 1
      for (uint32_t first = 1; first < whole.buckets; first += block.size) {
        bucket += block.count(starts[lesser(first + block.thread(), whole.buckets)] <= stretch);
      }
    }
    const uint32_t start = starts[bucket];
    const uint32_t pair_end = starts[lesser(bucket + 2, whole.buckets)];
    const uint32_t own_end = starts[bucket + 1];
    const bool leads = !later && bucket % pairing + 1 < pairing && bucket + 1 < whole.buckets;
    const bool joins = leads && (pair_end - start <= capacity || own_end == start);
    const uint32_t end = joins ? pair_end : own_end;
    number = leads && !joins ? bucket + 1 : no_piece;
    if (joins && own_end == start) ++bucket;
    const uint32_t skip = later ? round_up(stretch - start + 1, capacity) : 0;
    if (skip >= end - start) return {};
    const piece part = cut(whole, 0, bucket, joins && own_end > start ? 2 : 1, start, end, skip);
    if (!later && block.thread() == 0) queue_merge(part, end - start);
    return part;
  }
};

}  // namespace lanewise::detail::gpu

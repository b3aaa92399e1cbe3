// Sorts a block's items from registers into shared memory.
//
// One counting pass over bins spread evenly between the least and the greatest code leaves most inputs
// within a few places of sorted, whatever the key width, and small networks do the rest. Where bins are
// crowded, their counts spread them afresh: a bin gets a share of the new ones in proportion to its items.
// What stays crowded after that goes to a merge sort, whose cost has a bound that no input can raise.
#pragma once

#include "cuda/sort/items.cuh"
#include "cuda/sort/stage.cuh"
#include "lanewise/group/counting.hpp"
#include "lanewise/group/windows.hpp"

namespace lanewise::detail::gpu {

/// How a kernel that sorts on chip is built.
struct block_shape {
  int threads;
  int items;     // a thread
  int blocks;    // on one multiprocessor
  int bin_bits;  // of the counting pass
  int window;    // of the networks
  // How often crowded bins are spread. Real 64-bit keys can need two; equal keys never come apart.
  int spreads = 2;
};

template <class Code, class Stage, block_shape Shape>
class block_sorter {
 public:
  using block_type = group::cuda_block<Shape.threads>;
  using rows = group::tile_rows<block_type, Shape.items>;
  static constexpr int bins = 1 << Shape.bin_bits;
  static_assert(Shape.window <= stage_front && 2 * Shape.window < stage_back);

  group::bin_counters<block_type, bins> counters;

  /// Rows that hold no item must repeat one of the tile's codes. Clears the counters for a sort. Contains one
  /// barrier.
  LANEWISE_DEVICE group::extremes<Code> measure(block_type block, const rows& tile,
                                                const Code (&codes)[Shape.items]) {
    counters.clear(block);
    group::extremes<Code> range;
    tile.each_row([&](int row) { range.include(codes[row]); });
    return group::block_extremes(block, range, extremes_);
  }

  /// Ends with a barrier.
  LANEWISE_DEVICE void sort(block_type block, const rows& tile, const Code (&codes)[Shape.items],
                            group::extremes<Code> range, const Stage& stage) {
    const auto put = [&](int row, uint32_t place) { stage.store(place, codes[row], tile.index(row)); };
    if (range.low == range.high) return put_in_order(block, tile, put);
    place_sentinels<Code>(block, stage, tile.count());
    const bool bin_per_code = range.high - range.low < used_bins;
    const auto bin_of = bin_per_code ? linear_bins<Code>::one_each(range.low, Shape.bin_bits)
                                     : linear_bins<Code>::over(range.low, range.high, used_bins);
    uint32_t tickets[Shape.items];
    group::discard(tickets);
    tile.each_row([&](int row) {
      tickets[row] = counters.ticket(bin_of(codes[row]), tile.holds(row));
      counters.count(block, tickets[row]);
    });
    bool crowded = scan_finds_crowd(block);

    if (crowded && !bin_per_code) {
      put_in_order(block, tile, put);
      auto estimate_of = bin_of;
      estimate_of.scale <<= fraction_bits;
      uint32_t estimates[Shape.items];
      group::discard(estimates);
      tile.each_row([&](int row) { estimates[row] = estimate_of(stage.code(tile.index(row))); });
      crowded = spread_and_scatter<false>(block, tile, estimates, stage);
    } else if constexpr (Stage::has_origins) {
      // Wider codes have no register to spare for this shortcut.
      if (sizeof(Code) == 4 && crowded &&
          counters.in_order(block, tile, [&](int row) { return tickets[row]; }))
        return put_in_order(block, tile, put);
      counters.claim(block, tile, crowded, tickets);
      tile.each_item([&](int row) { put(row, tickets[row]); });
    } else {
      // Bare codes fill the registers, so their bins are computed twice; a shuffle hides that they are the
      // same.
      auto again = bin_of;
      again.shift = block_type::warp::shuffle(bin_of.shift, 0);
      counters.claim(
          block, tile, [&](int row) { return counters.ticket(again(codes[row]), tile.holds(row)); }, put);
    }
    block.sync();
    if (Stage::has_origins || !bin_per_code) settle(block, tile, stage, crowded);
  }

  /// Sorts each segment on its own: it gets a share of the bins as long as it is. `segments` holds each
  /// item's as `start << 16 | length`, and is overwritten. Ends with a barrier.
  LANEWISE_DEVICE void sort_segments(block_type block, const rows& tile, const Code (&codes)[Shape.items],
                                     uint32_t (&segments)[Shape.items], group::extremes<Code> range,
                                     const Stage& stage) {
    auto half_fraction_of = linear_bins<Code>::over(range.low, range.high, 1 << 15);
    half_fraction_of.scale <<= 16;
    const uint32_t per_item = estimate_per_item(tile);
    group::half_words<Shape.items> starts;
    tile.each_row([&](int row) {
      const uint32_t start = segments[row] >> 16;
      starts.set(row, start);
      segments[row] =
          start * per_item + __umulhi(half_fraction_of(codes[row]), (segments[row] & 0xffff) * 2 * per_item);
    });
    const auto put = [&](int row, uint32_t place) {
      stage.store(place, codes[row], starts[row] << 16 | tile.index(row));
    };
    if (range.low == range.high) return put_in_order(block, tile, put);
    place_sentinels<Code>(block, stage, tile.count());
    uint32_t (&estimates)[Shape.items] = segments;
    bool crowded = count_finds_crowd(block, tile, estimates);
    if (crowded) {
      put_in_order(block, tile, put);
      crowded = spread_and_scatter<true>(block, tile, estimates, stage);
    } else {
      claim(block, tile, estimates, false);
      tile.each_item([&](int row) { put(row, estimates[row]); });
    }
    block.sync();
    settle(block, tile, stage, crowded);
  }

 private:
  static constexpr uint32_t used_bins = bins - 1;  // the last one's start is then the others' end
  // An item's estimate is its bin, and in these bits how far through that it lies.
  static constexpr int fraction_bits = 31 - Shape.bin_bits;
  // Sliding windows through a bin of this many items costs about as much as spreading the bins once.
  static constexpr uint32_t crowded_bin = 32;

  static LANEWISE_DEVICE uint32_t estimate_per_item(const rows& tile) {
    return (used_bins << fraction_bits) / tile.count();
  }

  template <class Put>
  static LANEWISE_DEVICE void put_in_order(block_type block, const rows& tile, Put put) {
    tile.each_item([&](int row) { put(row, tile.index(row)); });
    block.sync();
  }

  LANEWISE_DEVICE uint32_t ticket_of(const rows& tile, const uint32_t (&estimates)[Shape.items],
                                     int row) const {
    return counters.ticket(estimates[row] >> fraction_bits, tile.holds(row));
  }

  // Starts and ends with a barrier.
  LANEWISE_DEVICE bool scan_finds_crowd(block_type block) {
    block.sync();
    return block.any(counters.scan(block) > crowded_bin);
  }

  LANEWISE_DEVICE bool count_finds_crowd(block_type block, const rows& tile,
                                         const uint32_t (&estimates)[Shape.items]) {
    tile.each_row([&](int row) { counters.count(block, ticket_of(tile, estimates, row)); });
    return scan_finds_crowd(block);
  }

  // Replaces estimates by places. A crowd is mostly equal keys, which need no sorting if they keep their
  // order.
  LANEWISE_DEVICE void claim(block_type block, const rows& tile, uint32_t (&estimates)[Shape.items],
                             bool crowded) {
    const uint32_t shift =
        block_type::warp::shuffle(fraction_bits, 0);  // or the count's tickets are kept for this
    tile.each_row(
        [&](int row) { estimates[row] = counters.ticket(estimates[row] >> shift, tile.holds(row)); });
    counters.claim(block, tile, Stage::has_origins && crowded, estimates);
  }

  // Rearranges the stage by bins that follow the counts, and returns whether any is still crowded.
  template <bool WithSegments>
  LANEWISE_DEVICE bool spread_and_scatter(block_type block, const rows& tile,
                                          uint32_t (&estimates)[Shape.items], const Stage& stage) {
    const uint32_t per_item = estimate_per_item(tile);
    bool crowded = true;
#pragma unroll 1
    for (int round = 0; crowded && round < Shape.spreads; ++round) {
      tile.each_row([&](int row) {
        const uint32_t bin = tile.holds(row) ? estimates[row] >> fraction_bits : 0;
        const uint32_t start = counters.counter(bin) * per_item;
        const uint32_t end = counters.counter(bin + 1) * per_item;
        estimates[row] = start + __umulhi(estimates[row] << (32 - fraction_bits), end - start);
      });
      block.sync();
      counters.clear(block);
      block.sync();
      crowded = count_finds_crowd(block, tile, estimates);
    }

    claim(block, tile, estimates, crowded);
    group::half_words<Shape.items> places;
    tile.each_row([&](int row) { places.set(row, tile.holds(row) ? estimates[row] : 0); });
    if constexpr (WithSegments) {
      decltype(stage.load(0)) items[Shape.items] = {};
      tile.each_row([&](int row) { items[row] = stage.load(tile.index(row)); });
      block.sync();
      tile.each_item([&](int row) { stage.store(places[row], items[row]); });
    } else {
      Code codes[Shape.items];
      group::discard(codes);
      tile.each_row([&](int row) { codes[row] = stage.code(tile.index(row)); });
      block.sync();
      tile.each_item([&](int row) { stage.store(places[row], codes[row], tile.index(row)); });
    }
    return crowded;
  }

  static LANEWISE_DEVICE void settle(block_type block, const rows& tile, const Stage& stage, bool crowded) {
    if (crowded && group::is_sorted(block, stage, tile.count())) return;
    group::sort_windows<Shape.window>(block, stage, tile.count());
    if (crowded) {
      group::merge_windows<Shape.window, Shape.items>(block, stage, tile.count());
    } else {
      group::slide_windows<Shape.window>(block, stage, tile.count());
    }
  }

  group::extremes_storage<block_type, Code> extremes_;
};

}  // namespace lanewise::detail::gpu

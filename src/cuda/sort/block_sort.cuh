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
};

template <class Code, bool Stable, block_shape Shape>
class block_sorter {
 public:
  using block_type = group::cuda_block<Shape.threads>;
  using rows = group::tile_rows<block_type, Shape.items>;
  using stage_type = sort_stage<Code, Stable>;
  static constexpr int bins = 1 << Shape.bin_bits;
  static_assert(Shape.window <= stage_front && 2 * Shape.window < stage_back);

  group::bin_counters<block_type, bins> counters;

  /// Rows that hold no item must repeat one of the tile's codes. Clears the counters for `sort`. Contains
  /// one barrier.
  LANEWISE_DEVICE group::extremes<Code> measure(block_type block, const rows& tile,
                                                const Code (&codes)[Shape.items]) {
    counters.clear(block);
    group::extremes<Code> range;
    tile.each_row([&](int row) { range.include(codes[row]); });
    return group::block_extremes(block, range, extremes_);
  }

  /// Ends with a barrier.
  LANEWISE_DEVICE void sort(block_type block, const rows& tile, const Code (&codes)[Shape.items],
                            group::extremes<Code> range, const stage_type& stage) {
    if (range.low == range.high) {
      store_in_order(tile, codes, stage);
      block.sync();
      return;
    }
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
      store_in_order(tile, codes, stage);
      block.sync();
      crowded = spread_and_scatter(block, tile, bin_of, stage);
    } else if constexpr (Stable) {
      counters.claim(block, tile, crowded, tickets);
      tile.each_item([&](int row) { stage.store(tickets[row], codes[row], tile.index(row)); });
    } else {
      // Bins are cheaper to compute again than to keep in registers; the shuffle hides that they are the
      // same.
      auto again = bin_of;
      again.shift = block_type::warp::shuffle(bin_of.shift, 0);
      counters.claim(
          block, tile, [&](int row) { return counters.ticket(again(codes[row]), tile.holds(row)); },
          [&](int row, uint32_t place) { stage.store(place, codes[row]); });
    }
    block.sync();
    if (!Stable && bin_per_code) return;

    group::sort_windows<Shape.window>(block, stage, tile.count());
    if (crowded) {
      group::merge_windows<Shape.window, Shape.items>(block, stage, tile.count());
    } else {
      group::slide_windows<Shape.window>(block, stage, tile.count());
    }
  }

 private:
  static constexpr uint32_t used_bins = bins - 1;  // the last one's start is then the others' end
  static constexpr int fraction_bits = 31 - Shape.bin_bits;
  // Sliding windows through a bin of this many items costs about as much as spreading the bins once.
  static constexpr uint32_t crowded_bin = 32;
  // Real keys seldom need more, and equal keys never come apart.
  static constexpr int most_spreads = 2;

  static LANEWISE_DEVICE void store_in_order(const rows& tile, const Code (&codes)[Shape.items],
                                             const stage_type& stage) {
    tile.each_item([&](int row) { stage.store(tile.index(row), codes[row], tile.index(row)); });
  }

  // Starts and ends with a barrier.
  LANEWISE_DEVICE bool scan_finds_crowd(block_type block) {
    block.sync();
    return block.any(counters.scan(block) > crowded_bin);
  }

  // Rearranges the stage by bins that follow the counts, and returns whether any is still crowded. An item's
  // estimate is its bin and how far through that it lies.
  LANEWISE_DEVICE bool spread_and_scatter(block_type block, const rows& tile, linear_bins<Code> estimate_of,
                                          const stage_type& stage) {
    estimate_of.scale <<= fraction_bits;
    uint32_t estimates[Shape.items];
    group::discard(estimates);
    tile.each_row([&](int row) { estimates[row] = estimate_of(stage.code(tile.index(row))); });
    const auto ticket_of = [&](int row) {
      return counters.ticket(estimates[row] >> fraction_bits, tile.holds(row));
    };

    const uint32_t per_item = (used_bins << fraction_bits) / tile.count();
    bool crowded = true;
#pragma unroll 1
    for (int round = 0; crowded && round < most_spreads; ++round) {
      tile.each_row([&](int row) {
        const uint32_t bin = tile.holds(row) ? estimates[row] >> fraction_bits : 0;
        const uint32_t start = counters.counter(bin) * per_item;
        const uint32_t end = counters.counter(bin + 1) * per_item;
        estimates[row] = start + __umulhi(estimates[row] << (32 - fraction_bits), end - start);
      });
      block.sync();
      counters.clear(block);
      block.sync();
      tile.each_row([&](int row) { counters.count(block, ticket_of(row)); });
      crowded = scan_finds_crowd(block);
    }

    // What is still crowded is mostly equal keys, which need no sorting if they keep their order.
    tile.each_row([&](int row) { estimates[row] = ticket_of(row); });
    counters.claim(block, tile, Stable && crowded, estimates);
    group::half_words<Shape.items> places;
    tile.each_row([&](int row) { places.set(row, tile.holds(row) ? estimates[row] : 0); });
    Code codes[Shape.items];
    group::discard(codes);
    tile.each_row([&](int row) { codes[row] = stage.code(tile.index(row)); });
    block.sync();
    tile.each_item([&](int row) { stage.store(places[row], codes[row], tile.index(row)); });
    return crowded;
  }

  group::extremes_storage<block_type, Code> extremes_;
};

}  // namespace lanewise::detail::gpu

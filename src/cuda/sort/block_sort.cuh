// Sorts a block's items from registers into shared memory.
//
// One counting pass over bins spread evenly between the least and the greatest code leaves most inputs
// within a few places of sorted, whatever the key width, and networks settle the rest. Where bins are
// crowded, two radix passes on the range's leading digits come first instead; if that is not enough either,
// a pass for every digit, whose cost does not depend on the keys.
#pragma once

#include "cuda/sort/items.cuh"
#include "cuda/sort/stage.cuh"
#include "lanewise/group/counting.hpp"
#include "lanewise/group/settle.hpp"

namespace lanewise::detail::gpu {

/// How a kernel that sorts on chip is built.
struct block_shape {
  int threads;
  int items;       // a thread
  int blocks;      // on one multiprocessor
  int digit_bits;  // of one counting pass
  int window;      // of the settling networks
};

template <class Code, bool Stable, block_shape Shape>
class block_sorter {
 public:
  using block_type = group::cuda_block<Shape.threads>;
  using rows = group::tile_rows<block_type, Shape.items>;
  using stage_type = sort_stage<Code, Stable>;
  static constexpr int bins = 1 << Shape.digit_bits;
  static_assert(Shape.window <= stage_front);

  group::bin_counters<block_type, bins> counters;

  /// Rows that hold no item must repeat one of the tile's codes. Clears the counters for `sort`. Contains one barrier.
  LANEWISE_DEVICE group::extremes<Code> measure(block_type block, const rows& tile, const Code (&codes)[Shape.items]) {
    counters.clear(block);
    group::extremes<Code> range;
    tile.each_row([&](int row) { range.include(codes[row]); });
    return group::block_extremes(block, range, extremes_);
  }

  /// Overwrites `codes`, and ends with a barrier.
  LANEWISE_DEVICE void sort(block_type block, const rows& tile, Code (&codes)[Shape.items], group::extremes<Code> range,
                            const stage_type& stage) {
    if (range.low == range.high) {
      tile.each_item([&](int row) { stage.store(tile.index(row), codes[row], tile.index(row)); });
      block.sync();
      return;
    }
    place_sentinels<Code>(block, stage, tile.count());
    const int range_bits = linear_bins<Code>::width - leading_zeros(static_cast<Code>(range.high - range.low));
    const int all_digits = divide_up(range_bits, Shape.digit_bits);

    int digits = all_digits == 1 ? 1 : interpolated;
    int digits_left = 1;
    bool staged = false;  // whether the items have been through the stage, and so out of their first order
    bool careful = false;
#pragma unroll 1
    for (;;) {
      const int first_bit = greater(range_bits - digits_left * Shape.digit_bits, 0);
      const auto bin_of = digits == interpolated ? linear_bins<Code>::over(range.low, range.high, bins)
                                                 : linear_bins<Code>::digit(range.low, first_bit, Shape.digit_bits);
      uint32_t tickets[Shape.items];
      group::discard(tickets);
      tile.each_row([&](int row) {
        tickets[row] = counters.ticket(bin_of(codes[row]), tile.holds(row));
        counters.count(block, tickets[row]);
      });
      block.sync();
      const bool crowded = block.any(counters.scan(block) > crowded_bin);

      if (crowded && digits == interpolated) {
        digits = digits_left = 2;
      } else {
        const bool keep_order = digits_left < digits || (Stable && crowded);
        const auto order = careful ? group::claim_order::stable : keep_order ? group::claim_order::by_row : group::claim_order::any;
        if constexpr (Stable) {
          counters.claim(block, tile, order, tickets);
          scatter_with_origins(block, tile, codes, tickets, stage, staged);
        } else {
          scatter_codes(block, tile, codes, bin_of, order, stage);
        }
        staged = true;
        block.sync();
        if (--digits_left == 0) {
          if (group::settle<Shape.window>(block, stage, tile.count(), careful ? group::until_sorted : settle_rounds)) return;
          // Only lanes served out of order can spoil a pass for every digit.
          careful = digits == all_digits;
          digits = digits_left = all_digits;
        }
        group::discard(codes);
        tile.each_row([&](int row) { codes[row] = stage.code(tile.index(row)); });
      }
      counters.clear(block);
      block.sync();
    }
  }

 private:
  static constexpr int interpolated = 0;
  // Settling a bin of this many items costs about as much as another counting pass.
  static constexpr uint32_t crowded_bin = 48;
  static constexpr int settle_rounds = 2 * crowded_bin / (Shape.window / 2);

  // Bins are cheaper to compute again than to keep in registers; the shuffle hides that they are the same.
  LANEWISE_DEVICE void scatter_codes(block_type block, const rows& tile, const Code (&codes)[Shape.items],
                                     linear_bins<Code> bin_of, group::claim_order order, const stage_type& stage) {
    bin_of.shift = block_type::warp::shuffle(bin_of.shift, 0);
    counters.claim(block, tile, order, [&](int row) { return counters.ticket(bin_of(codes[row]), tile.holds(row)); },
                   [&](int row, uint32_t place) { stage.store(place, codes[row]); });
  }

  // An origin shares its place's register, and is read from the stage only now, for want of registers.
  static LANEWISE_DEVICE void scatter_with_origins(block_type block, const rows& tile, const Code (&codes)[Shape.items],
                                                   uint32_t (&places)[Shape.items], const stage_type& stage, bool staged) {
    if (staged) {
      tile.each_row([&](int row) { places[row] += stage.origin(tile.index(row)) << 16; });
      block.sync();
      tile.each_item([&](int row) { stage.store(places[row] & 0xffff, codes[row], places[row] >> 16); });
    } else {
      tile.each_item([&](int row) { stage.store(places[row], codes[row], tile.index(row)); });
    }
  }

  group::extremes_storage<block_type, Code> extremes_;
};

}  // namespace lanewise::detail::gpu

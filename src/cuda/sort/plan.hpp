// Chooses the levels that partition a long range, and the memory that they need. Pure arithmetic, which
// never sees a key: the host runs it for a whole input, and the device for each long segment.
#pragma once

#include <cmath>
#include <cstdint>

#include "cuda/hardware.cuh"

namespace lanewise::detail::gpu {

inline constexpr uint32_t most_buckets = 1024;
inline constexpr uint32_t most_guide_cells = 4096;
/// A parent that would get fewer is left whole: it is short enough to be one piece.
inline constexpr uint32_t fewest_buckets = 4;
/// The first of two levels is gathered a whole tile at a time, so it gets the smaller share of the buckets.
inline constexpr uint32_t most_children = 512;

/// Three buckets of the mean length fit in a piece, with a little to spare...
constexpr uint32_t longest_mean_bucket(uint32_t piece_items) { return piece_items * 8 / 25; }
/// ...so only one in several million is longer than a piece, with this many samples for each.
inline constexpr uint32_t samples_per_bucket = 12;
/// The first of two levels is sampled more closely, because its buckets set the length of the second's rows.
inline constexpr uint32_t samples_per_child = 32;

/// What all ranges of one sort have in common.
struct level_rules {
  uint32_t tile_items = 0;
  uint32_t bucket_items = 0;    // the mean that the last level aims at
  uint32_t row_entries = 0;     // of a tile's rows on both levels together, which bounds the tables
  uint32_t cells_per_slot = 0;  // of a guide, for each splitter
  uint32_t child_padding = 0;   // in items: starts each parent of the second level on a cache line
  uint32_t code_bytes = 0;

  [[nodiscard]] constexpr uint32_t most_buckets_on_one_level() const {
    return lesser(most_buckets, row_entries - 1);
  }
};

struct level_plan {
  uint32_t buckets = 0;  // the most that a parent gets; none if the level is not needed
  uint32_t tiles = 0;    // at most
  uint32_t slots = 0;    // for splitters: a power of two
  uint32_t cells = 0;

  static constexpr level_plan of(uint32_t buckets, uint32_t tiles, const level_rules& rules) {
    uint32_t slots = fewest_buckets;
    while (slots < buckets) slots *= 2;
    return {buckets, tiles, slots, lesser(slots * rules.cells_per_slot, most_guide_cells)};
  }

  [[nodiscard]] constexpr uint32_t row() const { return buckets + 1; }
  /// Of one parent's splitters and guide, in 16 bytes.
  [[nodiscard]] constexpr uint32_t search_vectors(const level_rules& rules) const {
    return (slots * rules.code_bytes + cells * 2) / 16;
  }
};

/// Amounts of each kind of working memory; or, for one range, where its own begin.
struct reservation {
  uint32_t tiles = 0;
  uint32_t child_tiles = 0;
  uint32_t children = 0;
  uint32_t entries = 0;
  uint32_t starts = 0;
  uint32_t search_vectors = 0;
};

struct range_plan {
  level_plan first;
  level_plan second;

  [[nodiscard]] constexpr uint32_t children() const { return second.buckets == 0 ? 0 : first.buckets; }

  [[nodiscard]] constexpr reservation needs(const level_rules& rules) const {
    return {.tiles = first.tiles,
            .child_tiles = second.tiles,
            .children = children(),
            .entries = first.tiles * first.row() + second.tiles * second.row(),
            .starts = first.row() + children() * second.row(),
            .search_vectors = first.search_vectors(rules) + children() * second.search_vectors(rules)};
  }
};

LANEWISE_ANYWHERE uint32_t children_for(uint32_t buckets) {
  return lesser(static_cast<uint32_t>(sqrtf(static_cast<float>(buckets) / 2)), most_children);
}

/// `rules.row_entries` must exceed the children by more than 2.
LANEWISE_ANYWHERE range_plan plan_range(uint32_t count, const level_rules& rules) {
  const uint32_t buckets = divide_up(count, rules.bucket_items);
  const uint32_t tiles = divide_up(count, rules.tile_items);
  if (buckets <= rules.most_buckets_on_one_level()) return {level_plan::of(buckets, tiles, rules), {}};

  // Rows have room for a child of twice the mean length, if the rules allow.
  const uint32_t children = children_for(buckets);
  const uint32_t row =
      lesser(lesser(2 * divide_up(buckets, children), most_buckets), rules.row_entries - children - 2);
  return {level_plan::of(children, tiles, rules),
          level_plan::of(row, count / rules.tile_items + children, rules)};
}

/// Whether rows have room for a child of a quarter more than the mean length.
inline bool can_plan(uint32_t count, const level_rules& rules) {
  const uint32_t buckets = divide_up(count, rules.bucket_items);
  if (buckets <= rules.most_buckets_on_one_level()) return true;
  const uint32_t children = children_for(buckets);
  return rules.row_entries > children + 2 &&
         plan_range(count, rules).second.buckets * children >= buckets + buckets / 4;
}

/// Bounds what any `ranges` or fewer ranges of `count` items in all can need. A range of b buckets has at
/// most 3b entries beyond its whole tiles' rows, as many starts, and twice as many slots as starts.
inline reservation most_needs(uint32_t count, uint32_t ranges, const level_rules& rules) {
  const uint32_t buckets = count / rules.bucket_items + ranges;
  const uint32_t whole_tiles = count / rules.tile_items;
  const range_plan longest = plan_range(count, rules);
  const uint32_t one_level = rules.most_buckets_on_one_level();
  const bool two = longest.children() > 0;
  // Children grow as a square root, so the shortest range that has them has the most for its length.
  const uint32_t children = two ? divide_up(buckets, one_level) * (children_for(one_level) + 1) : 0;
  const uint32_t slots = (two ? 6 : 2) * buckets + fewest_buckets * ranges;
  return {.tiles = whole_tiles + ranges,
          .child_tiles = two ? whole_tiles + children : 0,
          .children = children,
          .entries = whole_tiles * (two ? rules.row_entries : longest.first.row()) + 3 * buckets,
          .starts = 3 * buckets,
          .search_vectors = slots / 16 * (rules.code_bytes + 2 * rules.cells_per_slot) + 16};
}

}  // namespace lanewise::detail::gpu

// Every loop that looks at keys. Each is compiled per instruction set, and Highway picks one at run time.
// A "code" is a key after key_order's transform, made canonical if the sort is stable.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "cpu/bucket_map.hpp"
#include "cpu/items.hpp"

namespace lanewise::detail::cpu {

/// A position inside a leaf: a range that is sorted in cache.
using leaf_position = std::uint16_t;
inline constexpr std::size_t max_leaf_items = std::size_t{1} << (8 * sizeof(leaf_position));

/// Keys are classified this many at a time: enough to hide a call, few enough to stay in the first cache.
inline constexpr std::size_t batch_items = 512;

/// From this width on, vector quicksort outruns scalar radix passes.
inline constexpr std::size_t wide_vector_bytes = 64;

/// Below this, vqsort's set-up shows.
inline constexpr std::size_t min_quicksort_items = 512;

/// A power of two. Up to this length the network beats radix passes, and few tags tie.
inline constexpr std::size_t max_bundle_items = 2048;

/// Consecutive short segments, none of them empty, that are sorted in one call.
struct segment_bundle {
  std::size_t segments = 0;
  std::array<std::uint16_t, max_bundle_items + 1> starts{};  // from 0, and then the end of the last

  [[nodiscard]] std::size_t size() const { return starts[segments]; }
};

std::size_t vector_bytes();

void encode_keys(const item_format& format, const std::byte* keys, std::size_t count, std::uint64_t* codes);

bool keys_are_sorted(const item_format& format, const std::byte* keys, std::size_t count);

/// Finds the buckets of `count` keys. `buckets` has room for a full batch.
void classify_batch(const item_format& format, const bucket_map& map, const std::byte* keys,
                    std::size_t count, std::uint32_t* buckets);

/// In these three, `count` is at most `max_leaf_items`, and `work` and `spare` have room for as many items.
void sort_codes(std::uint64_t* codes, std::size_t count, std::uint64_t* spare);

/// Sorts bare keys into `target`. They may lie in `target` or in `spare`.
void sort_leaf_keys(const item_format& format, const std::byte* keys, std::size_t count, std::uint64_t* work,
                    std::uint64_t* spare, std::byte* target);

/// Leaves the stable order of the keys in `work`, as a `leaf_position` in the low bits of each entry.
void order_leaf(const item_format& format, const std::byte* keys, std::size_t count, std::uint64_t* work,
                std::uint64_t* spare);

/// Sorts each segment of `source` into `target`, which lies apart from it.
void sort_bundle(const item_format& format, const_columns source, const segment_bundle& bundle,
                 columns target);

/// Moves bare 32 or 64-bit keys to `target`, where they may lie already: first those with codes below
/// `pivot`. Returns how many those are.
std::size_t split_keys(const item_format& format, const std::byte* keys, std::size_t count,
                       std::uint64_t pivot, std::byte* target);

/// Sorts any number of such keys with vqsort.
void quicksort_keys(const item_format& format, std::byte* keys, std::size_t count);

}  // namespace lanewise::detail::cpu

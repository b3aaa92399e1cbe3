// Arrays of keys with optional values: how they are laid out, filled and checked, on host and device alike.
//
// The check shares no code with any sort. An item's value is its position in the input, so a result is right
// if its keys never fall, equal keys have rising values, and its items hash to the same sum as the input's.
// The number of an item's segment is part of its hash, so no item can leave its segment unnoticed.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "distributions.hpp"

namespace lanewise::bench {

LANEWISE_BENCH_PORTABLE std::uint64_t load_bits(const void* from, std::size_t bytes) {
  if (bytes == 4) return *static_cast<const std::uint32_t*>(from);
  if (bytes == 8) return *static_cast<const std::uint64_t*>(from);
  if (bytes == 2) return *static_cast<const std::uint16_t*>(from);
  return bytes == 1 ? *static_cast<const std::uint8_t*>(from) : 0;
}

LANEWISE_BENCH_PORTABLE void store_bits(void* to, std::size_t bytes, std::uint64_t bits) {
  if (bytes == 1) *static_cast<std::uint8_t*>(to) = static_cast<std::uint8_t>(bits);
  if (bytes == 2) *static_cast<std::uint16_t*>(to) = static_cast<std::uint16_t>(bits);
  if (bytes == 4) *static_cast<std::uint32_t*>(to) = static_cast<std::uint32_t>(bits);
  if (bytes == 8) *static_cast<std::uint64_t*>(to) = bits;
}

/// CSR offsets that cover an array. Without any, the array is segment 0.
struct segment_list {
  const std::uint32_t* offsets = nullptr;
  std::uint64_t count = 1;

  [[nodiscard]] constexpr std::uint64_t begin(std::uint64_t segment) const {
    return offsets == nullptr ? 0 : offsets[segment];
  }

  /// The last segment that begins at or before `index`.
  [[nodiscard]] constexpr std::uint64_t segment_of(std::uint64_t index) const {
    std::uint64_t first = 0;
    for (std::uint64_t size = count; size > 1; size -= size / 2) {
      if (offsets[first + size / 2] <= index) first += size / 2;
    }
    return first;
  }
};

/// One block of memory, so that one call copies or poisons it: either the keys and then the values, or
/// records laid out as `struct { Key key; Value value; }`.
struct item_array {
  key_type type = key_type::u32;
  std::size_t value_bytes = 0;
  std::uint64_t count = 0;
  bool interleaved = false;
  std::byte* data = nullptr;
  const std::byte* indexed_keys = nullptr;  // if set, the values are positions in these keys
  bool indexed_within_segment = false;
  segment_list segments{};

  [[nodiscard]] constexpr std::size_t record_bytes() const {
    return 2 * std::max(size_of(type), value_bytes);
  }

  [[nodiscard]] constexpr std::size_t values_offset() const {
    constexpr std::size_t alignment = 256;  // what an allocation of their own would have
    return interleaved ? record_bytes() / 2 : (count * size_of(type) + alignment - 1) / alignment * alignment;
  }

  [[nodiscard]] constexpr std::size_t bytes() const {
    if (interleaved) return count * record_bytes();
    return value_bytes == 0 ? count * size_of(type) : values_offset() + count * value_bytes;
  }

  [[nodiscard]] constexpr std::byte* key_at(std::uint64_t index) const {
    return data + index * (interleaved ? record_bytes() : size_of(type));
  }

  [[nodiscard]] constexpr std::byte* value_at(std::uint64_t index) const {
    if (value_bytes == 0) return nullptr;
    return data + values_offset() + index * (interleaved ? record_bytes() : value_bytes);
  }
};

struct key_source {
  key_recipe recipe;
  const std::byte* given_keys = nullptr;  // if set, they replace the recipe's
};

/// What a sort promises. The orders differ only in where they put the zeros and NaNs of a float.
enum class order_rule : std::uint8_t {
  none,          // a copy
  bit_patterns,  // Lanewise, keys only: -0 before +0, then positive NaNs, then negative NaNs
  stable,        // Lanewise with values: the zeros tie, and all NaNs tie at the top
  peer,          // the zeros tie, and a NaN goes to the end that its sign names
};

constexpr std::uint64_t sign_bit_of(key_type type) { return std::uint64_t{1} << (width_of(type) - 1); }

/// A number that rises with the key, and is equal for keys that tie.
constexpr std::uint64_t rank_of(key_type type, std::uint64_t key, order_rule rule) {
  const std::uint64_t sign = sign_bit_of(type);
  if (!is_float(type)) return is_unsigned(type) ? key : key ^ sign;

  const std::uint64_t magnitude = key & (sign - 1);
  const std::uint64_t rank = key < sign ? sign + magnitude : sign - 1 - magnitude;
  // Ranks below that of minus infinity wrap round to the top.
  if (rule == order_rule::bit_patterns) return rank - (sign - 1 - infinity_bits(type));
  if (rule == order_rule::stable && magnitude > infinity_bits(type)) return ~std::uint64_t{0};
  return magnitude == 0 ? sign : rank;
}

/// Sums over items, in any order.
struct tally {
  std::uint64_t fingerprint = 0;     // of every item but for the signs of zeros
  std::uint64_t negative_zeros = 0;  // the fingerprint of those items alone
  std::uint64_t misplaced = 0;

  friend constexpr tally operator+(const tally& left, const tally& right) {
    return {left.fingerprint + right.fingerprint, left.negative_zeros + right.negative_zeros,
            left.misplaced + right.misplaced};
  }
};

/// A peer may change the sign of a zero, as vqsort's minimum and maximum instructions do.
constexpr bool is_right(const tally& result, const tally& input, order_rule rule) {
  return result.misplaced == 0 && result.fingerprint == input.fingerprint &&
         (rule == order_rule::peer || result.negative_zeros == input.negative_zeros);
}

struct item {
  std::uint64_t key = 0;
  std::uint64_t value = 0;
  std::uint64_t segment = 0;

  [[nodiscard]] constexpr tally counted(key_type type, bool in_order) const {
    const bool negative_zero = is_float(type) && key == sign_bit_of(type);
    const std::uint64_t hash = scramble(scramble(scramble(~(negative_zero ? 0 : key)) + value) + segment);
    return {hash, negative_zero ? hash : 0, in_order ? 0U : 1U};
  }
};

/// Writes one item of the input.
struct fill_step {
  item_array items;
  key_source source;

  LANEWISE_BENCH_PORTABLE tally operator()(std::uint64_t index) const {
    const std::size_t key_bytes = size_of(items.type);
    const item made{source.given_keys != nullptr ? load_bits(source.given_keys + index * key_bytes, key_bytes)
                                                 : source.recipe.bits(index),
                    items.value_bytes != 0 ? index : 0, items.segments.segment_of(index)};
    store_bits(items.key_at(index), key_bytes, made.key);
    store_bits(items.value_at(index), items.value_bytes, made.value);
    return made.counted(items.type, true);
  }
};

/// Compares one item of a result with the one before it.
struct check_step {
  item_array items;
  order_rule rule = order_rule::none;

  LANEWISE_BENCH_PORTABLE tally operator()(std::uint64_t index) const {
    const std::uint64_t segment = items.segments.segment_of(index);
    const item current = read(index, segment);
    const bool in_order = rule == order_rule::none || index == items.segments.begin(segment) ||
                          may_follow(read(index - 1, segment), current);
    return current.counted(items.type, in_order);
  }

 private:
  [[nodiscard]] LANEWISE_BENCH_PORTABLE item read(std::uint64_t index, std::uint64_t segment) const {
    const std::size_t key_bytes = size_of(items.type);
    const std::uint64_t value = load_bits(items.value_at(index), items.value_bytes) +
                                (items.indexed_within_segment ? items.segments.begin(segment) : 0);
    if (items.indexed_keys == nullptr) return {load_bits(items.key_at(index), key_bytes), value, segment};
    // A wild index must not fault; it still spoils the fingerprint.
    return {value < items.count ? load_bits(items.indexed_keys + value * key_bytes, key_bytes) : 0, value,
            segment};
  }

  [[nodiscard]] constexpr bool may_follow(const item& previous, const item& current) const {
    const std::uint64_t previous_rank = rank_of(items.type, previous.key, rule);
    const std::uint64_t current_rank = rank_of(items.type, current.key, rule);
    if (previous_rank != current_rank) return previous_rank < current_rank;
    return items.value_bytes == 0 || previous.value < current.value;
  }
};

}  // namespace lanewise::bench

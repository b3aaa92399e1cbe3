// Composite keys: a key's rank with its segment's number above it, so that one plain sort orders every
// segment. These steps run off the clock.
#pragma once

#include <cstddef>
#include <cstdint>

#include "items.hpp"

namespace lanewise::bench {

struct composite_keys {
  std::uint32_t* data = nullptr;
  int words = 0;     // to a key, the lowest first: 1, 2 or 3
  int key_bits = 0;  // below the segment's number
};

struct pack_step {
  item_array items;
  composite_keys packed;

  LANEWISE_BENCH_PORTABLE tally operator()(std::uint64_t index) const {
    const std::uint64_t key = load_bits(items.key_at(index), size_of(items.type));
    const std::uint64_t segment = items.segments.segment_of(index);
    const std::uint64_t low =
        rank_of(items.type, key, order_rule::peer) | (packed.key_bits < 64 ? segment << packed.key_bits : 0);
    std::uint32_t* const words = packed.data + index * packed.words;
    words[0] = static_cast<std::uint32_t>(low);
    if (packed.words > 1) words[1] = static_cast<std::uint32_t>(low >> 32);
    if (packed.words > 2) words[2] = static_cast<std::uint32_t>(segment >> (64 - packed.key_bits));
    return {};
  }
};

/// Restores the keys, but for the signs of zeros.
struct unpack_step {
  item_array items;
  composite_keys packed;

  LANEWISE_BENCH_PORTABLE tally operator()(std::uint64_t index) const {
    const std::uint32_t* const words = packed.data + index * packed.words;
    const std::uint64_t low = words[0] | (packed.words > 1 ? std::uint64_t{words[1]} << 32 : 0);
    const std::uint64_t rank = low & (~std::uint64_t{0} >> (64 - packed.key_bits));
    const std::uint64_t sign = is_unsigned(items.type) ? 0 : sign_bit_of(items.type);
    store_bits(items.key_at(index), size_of(items.type),
               is_float(items.type) && rank < sign ? ~rank : rank ^ sign);
    return {};
  }
};

}  // namespace lanewise::bench

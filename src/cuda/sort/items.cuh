// Keys and values in global memory, of any width and stride, and the codes that kernels sort.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>

#include "core/key_order.hpp"
#include "cuda/hardware.cuh"
#include "lanewise/group/reduce.hpp"

namespace lanewise::detail::gpu {

/// An array, or one field of an array of records.
struct column {
  std::byte* data = nullptr;
  uint32_t stride = 0;

  template <class T = std::byte, class Index>
  [[nodiscard]] LANEWISE_ANYWHERE T* at(Index index) const {
    return reinterpret_cast<T*>(data + static_cast<uint64_t>(index) * stride);
  }

  [[nodiscard]] LANEWISE_ANYWHERE column from(uint64_t index) const {
    return {data == nullptr ? nullptr : at(index), stride};
  }
};

struct item_columns {
  column keys;
  column values;

  [[nodiscard]] LANEWISE_ANYWHERE item_columns from(uint64_t index) const {
    return {keys.from(index), values.from(index)};
  }
};

/// Calls `visit` with a zero of the unsigned type of that many bytes, at most `Widest`'s.
template <class Widest, class Visit>
LANEWISE_DEVICE void with_word(uint32_t bytes, Visit visit) {
  if (bytes == sizeof(Widest)) {
    visit(Widest{});
  } else if (sizeof(Widest) > 4 && bytes == 4) {
    visit(uint32_t{});
  } else if (bytes == 2) {
    visit(uint16_t{});
  } else {
    visit(uint8_t{});
  }
}

struct value_format {
  uint32_t bytes = 0;
  uint32_t word = 1;  // the widest access, up to 8 bytes, that every value is made of and aligned to

  /// Calls `visit` for each word of a value, with a zero word, that word's column and its offset.
  template <class Visit>
  LANEWISE_DEVICE void each_word(column values, Visit visit) const {
    with_word<uint64_t>(word, [&](auto zero) {
#pragma unroll 1
      for (uint32_t offset = 0; offset < bytes; offset += sizeof(zero)) {
        visit(zero, column{values.data + offset, fresh(values.stride)}, offset);
      }
    });
  }
};

/// The format of values that move between two columns.
inline value_format format_of(uint32_t bytes, column from, column to) {
  const std::uintptr_t offsets = reinterpret_cast<std::uintptr_t>(from.data) | from.stride |
                                 reinterpret_cast<std::uintptr_t>(to.data) | to.stride;
  return {bytes, 1U << std::countr_zero(offsets | bytes | sizeof(uint64_t))};
}

/// `key_order` for keys as wide as `Code` or, if that has 32 bits, narrower.
template <class Code>
struct key_codec {
  // Transforms a key that has been shifted to the top of a `Code`; its ties are between unshifted codes.
  key_order<Code> order;
  uint32_t key_bytes = sizeof(Code);

  key_codec() = default;

  key_codec(key_type type, sort_order direction) : key_bytes(static_cast<uint32_t>(size_of(type))) {
    if (key_bytes == 1) {
      widen(key_order<uint8_t>(type, direction));
    } else if (key_bytes == 2) {
      widen(key_order<uint16_t>(type, direction));
    } else {
      order = key_order<Code>(type, direction);
    }
  }

  [[nodiscard]] constexpr bool changes_bits() const { return order.flip != 0 || order.is_float(); }
  [[nodiscard]] constexpr Code encode(Code key) const { return order.encode(key << gap()) >> gap(); }
  [[nodiscard]] constexpr Code decode(Code code) const { return order.decode(code << gap()) >> gap(); }

  /// Whether other bit patterns share this canonical code, in a float type: a zero or a NaN.
  [[nodiscard]] constexpr bool is_shared(Code canonical) const {
    return canonical == order.first_zero || canonical == (order.lowest != 0 ? order.lowest : order.highest);
  }

  /// The codes that a stable sort treats as equal to this one.
  [[nodiscard]] constexpr group::extremes<Code> ties_of(Code code) const {
    const Code canonical = order.canonical(code);
    const Code high = canonical == order.highest      ? order.all_ones
                      : canonical == order.first_zero ? order.second_zero
                                                      : canonical;
    return {canonical == order.lowest ? Code{0} : canonical, high};
  }

  /// Calls `visit` with a zero of the keys' stored type.
  template <class Visit>
  LANEWISE_DEVICE void with_stored_type(Visit visit) const {
    if constexpr (sizeof(Code) == 8) {
      visit(Code{});
    } else {
      with_word<Code>(key_bytes, visit);
    }
  }

  template <class Index>
  [[nodiscard]] LANEWISE_DEVICE Code load(column keys, Index index) const {
    Code bits = 0;
    with_stored_type([&](auto zero) { bits = *keys.at<decltype(zero)>(index); });
    return bits;
  }

  template <class Index>
  LANEWISE_DEVICE void store(column keys, Index index, Code bits) const {
    with_stored_type([&](auto zero) { *keys.at<decltype(zero)>(index) = static_cast<decltype(zero)>(bits); });
  }

 private:
  [[nodiscard]] constexpr uint32_t gap() const { return sizeof(Code) == 8 ? 0 : 32 - 8 * key_bytes; }

  template <class Narrow>
  void widen(const key_order<Narrow>& narrow) {
    order.flip = Code{narrow.flip} << gap();
    order.flip_if_negative = Code{narrow.flip_if_negative} << gap();
    order.rotation = Code{narrow.rotation} << gap();
    order.lowest = narrow.lowest;
    order.highest = narrow.highest;
    order.first_zero = narrow.first_zero;
    order.second_zero = narrow.second_zero;
  }
};

/// What a kernel reads.
struct item_source {
  item_columns columns;
  bool encoded = false;   // the keys are codes already: an earlier kernel wrote them
  bool numbered = false;  // each item's value is its position, and there is no column of them
};

/// Maps a range of codes evenly onto bins, never decreasing.
template <class Code>
struct linear_bins {
  static constexpr int width = 8 * sizeof(Code);

  Code low;
  uint32_t shift;  // brings the range's highest bit to the top
  uint32_t scale;

  /// For at most 2^15 bins.
  static LANEWISE_DEVICE linear_bins over(Code low, Code high, uint32_t bins) {
    const uint32_t shift = leading_zeros(static_cast<Code>((high - low) | 1));
    const auto top = static_cast<uint32_t>((high - low) << shift >> (width - 16));
    return {low, shift, (bins << 16) / (top + 1)};
  }

  /// The bin is `code - low`, which has at most this many bits.
  static LANEWISE_DEVICE linear_bins one_each(Code low, int bits) {
    return {low, static_cast<uint32_t>(width - bits), 1U << bits};
  }

  LANEWISE_DEVICE uint32_t operator()(Code code) const {
    if constexpr (width == 32) {
      // One multiply-add, which leaves the busier integer unit alone.
      const uint32_t factor = opaque(1U << shift);
      return __umulhi(code * factor + opaque(0 - low * factor), scale);
    } else {
      return __umulhi(static_cast<uint32_t>((code - low) << shift >> 32), scale);
    }
  }
};

}  // namespace lanewise::detail::gpu

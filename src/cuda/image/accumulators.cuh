// A thread's running totals over 16-byte vectors. Value `i` of every vector goes to slot `i % Slots`, so no
// accumulator knows about channels: three slots serve three channels, and four serve one, two or four.
//
// `add` takes one vector. `settle` moves narrow sums into wide ones, and is due after at most 8 vectors.
#pragma once

#include <limits>

#include "core/image_totals.hpp"
#include "cuda/image/packed_math.cuh"
#include "lanewise/group/reduce.hpp"

namespace lanewise::detail::gpu {

using pixel_vector = uint32_t[4];

/// The sRGB table, once for each lane, so that lookups never meet in a bank.
struct srgb_banks {
  float linear[256][group::cuda_warp::size];
};

template <class Wide, class Narrow, int Slots>
struct tiered_sums {
  Wide wide[Slots] = {};
  Narrow narrow[Slots] = {};

  LANEWISE_DEVICE void settle() {
#pragma unroll
    for (int slot = 0; slot < Slots; ++slot) {
      wide[slot] += narrow[slot];
      narrow[slot] = 0;
    }
  }
};

/// 8 and 16-bit integers, compared two at a time. Pairs that hold the same two slots share their extremes.
template <int Bits, int Slots>
class narrow_accumulator {
 public:
  LANEWISE_DEVICE narrow_accumulator(const pixel_coding& coding, const srgb_banks* /*srgb*/)
      : flip_(coding.flip * (Bits == 8 ? 0x01010101 : 0x00010001)), floor_(coding.floor * 0x00010001) {
#pragma unroll
    for (uint32_t& low : low_) low = ~0U;
  }

  LANEWISE_DEVICE void add(const pixel_vector& words) {
#pragma unroll
    for (int word = 0; word < 4; ++word) {
#pragma unroll
      for (int parity = 0; parity < gap; ++parity) {
        const uint32_t codes = words[word] ^ flip_;
        const uint32_t pair = max_halves(Bits == 8 ? spread_bytes(codes, parity) : codes, floor_);
        const int slot = (2 * gap * word + parity) % Slots;
        low_[slot] = min_halves(low_[slot], pair);
        high_[slot] = max_halves(high_[slot], pair);
        if constexpr (Bits == 8) {
          pair_sums_[slot] += pair;
        } else {
          sums_.narrow[slot] = add_half(sums_.narrow[slot], pair, 0);
          sums_.narrow[partner(slot)] = add_half(sums_.narrow[partner(slot)], pair, 1);
        }
      }
    }
  }

  LANEWISE_DEVICE void settle() {
#pragma unroll
    for (int slot = 0; slot < Slots; ++slot) {
      sums_.narrow[slot] += pair_sums_[slot] & 0xffff;
      sums_.narrow[partner(slot)] += pair_sums_[slot] >> 16;
      pair_sums_[slot] = 0;
    }
    sums_.settle();
  }

  [[nodiscard]] LANEWISE_DEVICE channel_total total(int slot) const {
    const int other = (slot + Slots - gap) % Slots;
    if (Slots == 4 && !leads_pair(slot))
      return {sums_.wide[slot], 0, 0, low_[other] >> 16, high_[other] >> 16};
    channel_total sum{sums_.wide[slot], 0, 0, low_[slot] & 0xffff, high_[slot] & 0xffff};
    if (Slots == 3) sum.merge({.low = low_[other] >> 16, .high = high_[other] >> 16});
    return sum;
  }

 private:
  static constexpr int gap = 16 / Bits;  // between the two values of a pair
  static constexpr int partner(int slot) { return (slot + gap) % Slots; }
  static constexpr bool leads_pair(int slot) { return slot / gap % 2 == 0; }

  uint32_t flip_;
  uint32_t floor_;
  uint32_t low_[Slots];
  uint32_t high_[Slots] = {};
  uint32_t pair_sums_[Slots] = {};
  tiered_sums<uint64_t, uint32_t, Slots> sums_;
};

/// Adds a vector's floats to their slots. Going through a sum for the vector keeps the longest chain of
/// roundings at 12, which is 7.2e-7 of the magnitudes.
template <int Slots, int Count>
LANEWISE_DEVICE void add_floats(tiered_sums<double, float, Slots>& sums, const float (&values)[Count]) {
#pragma unroll
  for (int slot = 0; slot < Slots; ++slot) {
    float sum = values[slot];
#pragma unroll
    for (int index = slot + Slots; index < Count; index += Slots) sum += values[index];
    sums.narrow[slot] += sum;
  }
}

/// Sums every slot both as codes and as linear values, because only the end knows which one is alpha.
template <int Slots>
class srgb_accumulator {
 public:
  LANEWISE_DEVICE srgb_accumulator(const pixel_coding& /*coding*/, const srgb_banks* srgb)
      : codes_({}, srgb), table_(reinterpret_cast<const std::byte*>(srgb)) {}

  LANEWISE_DEVICE void add(const pixel_vector& words) {
    codes_.add(words);
    const uint32_t column = group::cuda_warp::lane() * sizeof(float);
    float values[16];
#pragma unroll
    for (int index = 0; index < 16; ++index) {
      const uint32_t offset = add_byte(column, words[index / 4], index % 4, sizeof(srgb_banks::linear[0]));
      values[index] = *reinterpret_cast<const float*>(table_ + offset);
    }
    add_floats(sums_, values);
  }

  LANEWISE_DEVICE void settle() {
    codes_.settle();
    sums_.settle();
  }

  [[nodiscard]] LANEWISE_DEVICE channel_total total(int slot) const {
    channel_total sum = codes_.total(slot);
    sum.real_sum = sums_.wide[slot];
    return sum;
  }

 private:
  narrow_accumulator<8, Slots> codes_;
  const std::byte* table_;
  tiered_sums<double, float, Slots> sums_;
};

/// 32-bit integers, and the fields of RGB10A2.
template <texel_layout Layout, int Slots>
class word_accumulator {
 public:
  LANEWISE_DEVICE word_accumulator(const pixel_coding& coding, const srgb_banks* /*srgb*/)
      : flip_(fields == 1 ? coding.flip : 0) {}

  LANEWISE_DEVICE void add(const pixel_vector& words) {
#pragma unroll
    for (int index = 0; index < 4 * fields; ++index) {
      const uint32_t code = field_of(Layout, words[index / fields], index % fields) ^ flip_;
      extremes_[index % Slots].include(code);
      if constexpr (fields == 1) {
        sums_.wide[index % Slots] += code;
      } else {
        sums_.narrow[index % Slots] += code;
      }
    }
  }

  LANEWISE_DEVICE void settle() { sums_.settle(); }

  [[nodiscard]] LANEWISE_DEVICE channel_total total(int slot) const {
    return {sums_.wide[slot], 0, 0, extremes_[slot].low, extremes_[slot].high};
  }

 private:
  static constexpr int fields = fields_of(Layout);

  uint32_t flip_;
  group::extremes<uint32_t> extremes_[Slots];
  tiered_sums<uint64_t, uint32_t, Slots> sums_;
};

template <texel_layout Layout, int Slots>
class float_accumulator {
 public:
  LANEWISE_DEVICE float_accumulator(const pixel_coding& /*coding*/, const srgb_banks* /*srgb*/) {
#pragma unroll
    for (int slot = 0; slot < Slots; ++slot) {
      low_[slot] = std::numeric_limits<float>::infinity();
      high_[slot] = -low_[slot];
    }
  }

  LANEWISE_DEVICE void add(const pixel_vector& words) {
    float values[count];
    float probe = 0;  // one test of a sum is cheaper than a test of each value
#pragma unroll
    for (int index = 0; index < count; ++index) {
      values[index] = value_of(words[index / per_word], index % per_word);
      probe = index == 0 ? values[index] : probe + values[index];
      low_[index % Slots] = min_number(low_[index % Slots], values[index]);
      high_[index % Slots] = max_number(high_[index % Slots], values[index]);
    }
    if (is_nan(probe)) [[unlikely]] {
#pragma unroll
      for (int index = 0; index < count; ++index) {
        if (!is_nan(values[index])) continue;
        ++nans_[index % Slots];
        values[index] = 0;
      }
    }
    if constexpr (Layout == texel_layout::float32) {
      // Straight to doubles: a sum of two floats can overflow.
#pragma unroll
      for (int index = 0; index < count; ++index) sums_.wide[index % Slots] += values[index];
    } else {
      add_floats(sums_, values);
    }
  }

  LANEWISE_DEVICE void settle() {
    if constexpr (Layout != texel_layout::float32) sums_.settle();
  }

  [[nodiscard]] LANEWISE_DEVICE channel_total total(int slot) const {
    return {0, sums_.wide[slot], nans_[slot], code_of_float(low_[slot]), code_of_float(high_[slot])};
  }

 private:
  static constexpr int per_word = 4 / unit_bytes(Layout) * fields_of(Layout);
  static constexpr int count = 4 * per_word;

  static LANEWISE_DEVICE bool is_nan(float value) { return !(value <= value); }  // NOLINT(misc-redundant-*)

  static LANEWISE_DEVICE float value_of(uint32_t word, int index) {
    if (Layout == texel_layout::float32) return std::bit_cast<float>(word);
    if (Layout == texel_layout::float16) return widen_half(word, index);
    return widen_half(field_of(Layout, word, index), 0);
  }

  float low_[Slots];
  float high_[Slots];
  uint32_t nans_[Slots] = {};  // a thread's share of any memory is far below 2^32 values
  tiered_sums<double, float, Slots> sums_;
};

template <texel_layout Layout, int Slots>
using accumulator = std::conditional_t<
    is_real(Layout), float_accumulator<Layout, Slots>,
    std::conditional_t<Layout == texel_layout::srgb8, srgb_accumulator<Slots>,
                       std::conditional_t<unit_bytes(Layout) == 4, word_accumulator<Layout, Slots>,
                                          narrow_accumulator<8 * unit_bytes(Layout), Slots>>>>;

}  // namespace lanewise::detail::gpu

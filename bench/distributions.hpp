// Key distributions for benchmarks and tests, on the host and on the device.
//
// A key is a pure function of its recipe and its index, so any thread can make any key. Floats are always
// finite, because most peers give NaNs no defined place. Keys that pass through log, exp or cos may differ
// in their last bits between host and device. nvcc needs --expt-relaxed-constexpr.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numbers>
#include <string_view>

#include "lanewise/keys.hpp"

#ifdef __CUDACC__
#define LANEWISE_BENCH_PORTABLE __host__ __device__ inline
#else
#define LANEWISE_BENCH_PORTABLE inline
#endif

namespace lanewise::bench {

enum class distribution : std::uint8_t {
  uniform,         // integers: the whole range; floats: -1 to 1
  normal,          // integers: centred, with a deviation of 1/16 of the range; floats: standard
  sorted,          // uniform, in rising order
  reversed,        // uniform, in falling order
  nearly_sorted,   // sorted, with 1% of the keys replaced at random
  all_equal,       // one key
  distinct_2,      // drawn from 2 uniform keys
  distinct_256,    // drawn from 256
  distinct_65536,  // drawn from 65,536
  zipf,            // whole numbers k from 1 up to the count, with frequency 1/k
  log_normal,      // exp(2 * normal); integers are scaled by the square root of their range
  and_2,           // bit patterns: the AND of 2 random words
  and_3,           // of 3
  and_4,           // of 4
  and_5,           // of 5
  clusters,        // 16 tight neighbouring clusters, and 0.1% outliers from the whole range
  dominant_key,    // one key makes up 60%, the rest is uniform
  from_bf16,       // normal, cut to the precision of bf16 (integers: to their upper 16 bits)
  small_numbers,   // whole numbers of 20 bits in 64-bit keys, 10 in 32-bit keys, and so on
};

// Both lists are in the order of their enumeration.
inline constexpr auto distribution_names = std::to_array<std::string_view>(
    {"uniform", "normal", "sorted", "reversed", "nearly_sorted", "all_equal", "distinct_2", "distinct_256",
     "distinct_65536", "zipf", "log_normal", "and_2", "and_3", "and_4", "and_5", "clusters", "dominant_key",
     "from_bf16", "small_numbers"});
inline constexpr auto key_type_names = std::to_array<std::string_view>(
    {"u8", "u16", "u32", "u64", "i8", "i16", "i32", "i64", "f16", "bf16", "f32", "f64"});

constexpr std::string_view name_of(distribution shape) {
  return distribution_names[static_cast<std::size_t>(shape)];
}
constexpr std::string_view name_of(key_type type) { return key_type_names[static_cast<std::size_t>(type)]; }

template <class Enumeration, std::size_t Count>
constexpr std::array<Enumeration, Count> enumerators() {
  std::array<Enumeration, Count> all{};
  for (std::size_t index = 0; index < Count; ++index) all[index] = static_cast<Enumeration>(index);
  return all;
}

inline constexpr auto all_distributions = enumerators<distribution, distribution_names.size()>();
inline constexpr auto all_key_types = enumerators<key_type, key_type_names.size()>();

constexpr int width_of(key_type type) { return 8 * static_cast<int>(size_of(type)); }
constexpr bool is_float(key_type type) { return type >= key_type::f16; }
constexpr bool is_unsigned(key_type type) { return type <= key_type::u64; }

/// The finaliser of SplitMix64: one to one, and every input bit reaches every output bit.
constexpr std::uint64_t scramble(std::uint64_t word) {
  word = (word ^ (word >> 30)) * 0xbf58476d1ce4e5b9;
  word = (word ^ (word >> 27)) * 0x94d049bb133111eb;
  return word ^ (word >> 31);
}

/// The bits of a float key near `value`, which must be within the type's range. 16-bit floats truncate.
constexpr std::uint64_t float_bits(key_type type, double value) {
  if (type == key_type::f64) return std::bit_cast<std::uint64_t>(value);
  // Scaling by the difference of the biases lines up the exponents of f32 and f16, subnormals included.
  const auto single = static_cast<float>(type == key_type::f16 ? value * 0x1p-112 : value);
  const auto bits = std::bit_cast<std::uint32_t>(single);
  if (type == key_type::f16) return (bits >> 16 & 0x8000) | (bits >> 13 & 0x7fff);
  return type == key_type::bf16 ? bits >> 16 : bits;
}

/// The bits of a float type's positive infinity. Larger magnitudes are NaNs.
constexpr std::uint64_t infinity_bits(key_type type) {
  using enum key_type;
  return type == f16 ? 0x7c00 : type == bf16 ? 0x7f80 : type == f32 ? 0x7f800000 : 0x7ff0000000000000;
}

/// Describes one array of keys. `recipe.bits(index)` gives a key in the low bits of a word.
struct key_recipe {
  distribution shape = distribution::uniform;
  key_type type = key_type::u32;
  std::uint64_t seed = 0;
  std::uint64_t count = 0;

  [[nodiscard]] LANEWISE_BENCH_PORTABLE std::uint64_t bits(std::uint64_t index) const {
    using enum distribution;
    const std::uint64_t word = random(0, index);
    switch (shape) {
      case uniform:
        return at_fraction(word);
      case normal:
        return normal_key(index);
      case sorted:
        return rising_key(index);
      case reversed:
        return rising_key(count - 1 - index);
      case nearly_sorted:
        return word % 100 == 0 ? at_fraction(random(1, index)) : rising_key(index);
      case all_equal:
        return pooled_key(0);
      case distinct_2:
        return pooled_key(word % 2);
      case distinct_256:
        return pooled_key(word % 256);
      case distinct_65536:
        return pooled_key(word % 65536);
      case zipf:
        return near_number(std::floor(std::pow(std::min(1.0 + double(count), largest()), unit(word))));
      case log_normal:
        return near_number(std::exp(2 * standard_normal(index)) *
                           (is_float(type) ? 1 : double(std::uint64_t{1} << width_of(type) / 2)));
      case and_2:
      case and_3:
      case and_4:
      case and_5:
        return and_key(index, 2 + static_cast<int>(shape) - static_cast<int>(and_2));
      case clusters:
        return from_pattern(word % 1000 == 0 ? random(1, index) : cluster_pattern(index));
      case dominant_key:
        return word % 10 < 6 ? pooled_key(0) : at_fraction(random(1, index));
      case from_bf16:
        return normal_key(index) >> bits_beyond_bf16() << bits_beyond_bf16();
      case small_numbers:
        return near_number(double(word >> (64 - width_of(type) * 5 / 16)));
    }
    return 0;
  }

 private:
  static constexpr std::uint64_t top_bit = std::uint64_t{1} << 63;
  static constexpr int pool_stream = 7;  // streams below it are indexed by position

  [[nodiscard]] constexpr std::uint64_t random(int stream, std::uint64_t index) const {
    constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    return scramble(scramble(seed * 8 + stream + golden_ratio) + index * golden_ratio);
  }

  static constexpr double unit(std::uint64_t word) { return double(word >> 11) * 0x1p-53; }

  [[nodiscard]] constexpr std::uint64_t upper_bits(std::uint64_t word) const {
    return word >> (64 - width_of(type));
  }

  // The key that lies `fraction` / 2^64 of the way through the uniform range.
  [[nodiscard]] constexpr std::uint64_t at_fraction(std::uint64_t fraction) const {
    if (is_float(type)) return float_bits(type, 2 * unit(fraction) - 1);
    return upper_bits(is_unsigned(type) ? fraction : fraction ^ top_bit);
  }

  // A number that the type can hold, close to the largest.
  [[nodiscard]] constexpr double largest() const {
    if (is_float(type)) return type == key_type::f16 ? 65504 : 0x1p127;
    return double(upper_bits(~std::uint64_t{2047} >> (is_unsigned(type) ? 0 : 1)));
  }

  [[nodiscard]] constexpr std::uint64_t near_number(double positive) const {
    const double value = std::min(positive, largest());
    return is_float(type) ? float_bits(type, value) : static_cast<std::uint64_t>(value);
  }

  [[nodiscard]] constexpr std::uint64_t from_pattern(std::uint64_t word) const {
    const std::uint64_t key = upper_bits(word);
    const bool is_finite = !is_float(type) || (key & infinity_bits(type)) != infinity_bits(type);
    return is_finite ? key : key ^ upper_bits(top_bit >> 1);
  }

  [[nodiscard]] constexpr std::uint64_t pooled_key(std::uint64_t choice) const {
    return at_fraction(random(pool_stream, choice));
  }

  [[nodiscard]] constexpr std::uint64_t rising_key(std::uint64_t rank) const {
    const std::uint64_t step = ~std::uint64_t{0} / count;
    return at_fraction(rank * step + static_cast<std::uint64_t>(unit(random(2, rank)) * double(step)));
  }

  [[nodiscard]] constexpr std::uint64_t and_key(std::uint64_t index, int words) const {
    std::uint64_t pattern = ~std::uint64_t{0};
    for (int stream = 0; stream < words; ++stream) pattern &= random(stream, index);
    return from_pattern(pattern);
  }

  // The centres share 1/256 of the range; a cluster varies in the lowest 3/8 of the key's bits.
  [[nodiscard]] constexpr std::uint64_t cluster_pattern(std::uint64_t index) const {
    const std::uint64_t centre = (top_bit >> 1) + (random(pool_stream, random(2, index) % 16) >> 8);
    return centre + (random(1, index) >> (width_of(type) * 5 / 8));
  }

  [[nodiscard]] constexpr int bits_beyond_bf16() const {
    return type == key_type::f16 ? 3 : type == key_type::f64 ? 45 : std::max(width_of(type) - 16, 0);
  }

  // Box and Muller's transform.
  [[nodiscard]] LANEWISE_BENCH_PORTABLE double standard_normal(std::uint64_t index) const {
    const double radius = std::sqrt(-2 * std::log(1 - unit(random(0, index))));
    return radius * std::cos(2 * std::numbers::pi * unit(random(1, index)));
  }

  [[nodiscard]] LANEWISE_BENCH_PORTABLE std::uint64_t normal_key(std::uint64_t index) const {
    const double value = standard_normal(index);
    if (is_float(type)) return float_bits(type, value);
    const auto offset = static_cast<std::int64_t>(std::clamp(value, -7.9, 7.9) * 0x1p60);
    // A double has too few digits to fill the lowest bits of a 64-bit key.
    return at_fraction((top_bit + static_cast<std::uint64_t>(offset)) ^ (random(2, index) % 2048));
  }
};

/// Writes `recipe.count` keys of `recipe.type` to host memory of any alignment.
inline void generate_keys(const key_recipe& recipe, void* keys) {
  static_assert(std::endian::native == std::endian::little, "a key is the first bytes of its word");
  const std::size_t key_bytes = size_of(recipe.type);
  for (std::uint64_t index = 0; index < recipe.count; ++index) {
    const auto bytes = std::bit_cast<std::array<std::byte, 8>>(recipe.bits(index));
    std::copy_n(bytes.begin(), key_bytes, static_cast<std::byte*>(keys) + index * key_bytes);
  }
}

}  // namespace lanewise::bench

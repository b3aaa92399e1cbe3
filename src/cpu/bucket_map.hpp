// A rising map from codes to buckets of about equal population: a piecewise-linear fit of a sample's CDF.
#pragma once

#include <hwy/base.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>

#include "cpu/items.hpp"

namespace lanewise::detail::cpu {

class bucket_map {
 public:
  static constexpr std::size_t max_buckets = 1024;  // their write positions still fit the nearest caches
  static constexpr int sample_bits_per_bucket = 3;
  static constexpr int cell_bits = 12;  // enough to give each exponent of a double a cell of its own
  static constexpr int fraction_bits = 16;
  static constexpr int rank_bits = 16;

  static constexpr std::size_t sample_size(std::size_t buckets) {
    return (buckets << sample_bits_per_bucket) - 1;  // so that even the highest rank has a bucket
  }

  /// `sample` is sorted, and its size comes from `sample_size`.
  bucket_map(std::span<const std::uint64_t> sample, key_type key);

  /// Whether so much of the sample shares cells that buckets are likely to be uneven.
  [[nodiscard]] bool is_crowded() const { return crowding_ > 1.0F / 32; }

  /// Finds each code's place: its cell, followed by `fraction_bits` that say where in the cell it is.
  template <class Code>
  HWY_INLINE void locate(const Code* codes, std::size_t count, std::uint32_t* HWY_RESTRICT places) const {
    constexpr int width = 8 * sizeof(Code);
    const auto offset = [lowest = static_cast<Code>(low_), highest = static_cast<Code>(high_)](Code code) {
      return (code < lowest ? lowest : code > highest ? highest : code) - lowest;
    };
    if (logarithmic_) {
      for (std::size_t i = 0; i < count; ++i) places[i] = logarithm(offset(codes[i]));
    } else {
      for (std::size_t i = 0; i < count; ++i) {
        const Code scaled = offset(codes[i]) << (width - span_bits_);
        places[i] = static_cast<std::uint32_t>(scaled >> (width - place_bits)) | half_step_;
      }
    }
  }

  /// Per cell: the samples in it, shifted above `rank_bits` that count the samples before it.
  [[nodiscard]] const std::uint32_t* cells() const { return cells_.data(); }

 private:
  static constexpr int place_bits = cell_bits + fraction_bits;

  /// Six bits of exponent and the leading mantissa of `offset + 1` as a double. Each half is converted by
  /// planting it in the mantissa of a power of two, because AVX2 cannot convert 64-bit integers.
  static std::uint32_t logarithm(std::uint64_t offset) {
    const auto plant = [](std::uint64_t half, double power) {
      return std::bit_cast<double>(std::bit_cast<std::uint64_t>(power) | half) - power;
    };
    const double number = plant(offset >> 32, 0x1p84) + (plant(offset & 0xFFFFFFFF, 0x1p52) + 1);
    const std::uint64_t above_one = std::bit_cast<std::uint64_t>(number) - std::bit_cast<std::uint64_t>(1.0);
    return std::min(static_cast<std::uint32_t>(above_one >> (52 + 6 - place_bits)), (1U << place_bits) - 1);
  }

  void fit(std::span<const std::uint64_t> sample, bool on_logarithmic_scale);

  std::uint64_t low_;  // codes outside low_..high_ count as these
  std::uint64_t high_;
  int span_bits_;
  std::uint32_t half_step_;  // centres a code in the ranks it covers, so a frequent key gets its own bucket
  bool logarithmic_;         // cells widen with the distance from `low_`, which suits long-tailed integers
  float crowding_;           // the chance that two samples share a cell
  std::array<std::uint32_t, std::size_t{1} << cell_bits> cells_;
};

/// Fills `sample` with the codes of keys from all over `keys[0..count)`, in order. `spare` is as large.
void draw_sample(const item_format& format, const std::byte* keys, std::size_t count,
                 std::span<std::uint64_t> sample, std::uint64_t* spare);

/// Fills `sample` evenly from the lowest code to the highest. A map made from it may balance badly, but each
/// of its buckets spans a small fraction of that range, whatever the keys are.
void spread_sample(const item_format& format, const std::byte* keys, std::size_t count,
                   std::span<std::uint64_t> sample);

}  // namespace lanewise::detail::cpu

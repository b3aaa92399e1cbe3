// A rising map from codes to buckets of about equal population: a piecewise-linear fit of a sample's CDF.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "cpu/items.hpp"

namespace lanewise::detail::cpu {

struct bucket_map {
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

  /// The cell of a code, followed by `fraction_bits` that place it inside the cell.
  template <class Code>
  [[nodiscard]] std::uint32_t locate(Code code) const {
    constexpr int width = 8 * sizeof(Code);
    const auto lowest = static_cast<Code>(low);
    const auto highest = static_cast<Code>(high);
    const Code offset = (code < lowest ? lowest : code > highest ? highest : code) - lowest;
    const Code scaled = offset << (width - span_bits);
    return static_cast<std::uint32_t>(scaled >> (width - cell_bits - fraction_bits)) | half_step;
  }

  std::uint64_t low;  // codes outside low..high count as these
  std::uint64_t high;
  int span_bits;
  std::uint32_t half_step;  // centres a code in the ranks it covers, so a frequent key gets its own bucket

  /// The samples in a cell, shifted above `rank_bits` that count the samples before it.
  std::array<std::uint32_t, std::size_t{1} << cell_bits> cells{};
};

/// Fills `sample` with the codes of keys from all over `keys[0..count)`, in order. `spare` is as large.
void draw_sample(const item_format& format, const std::byte* keys, std::size_t count,
                 std::span<std::uint64_t> sample, std::uint64_t* spare);

/// Fills `sample` evenly from the lowest code to the highest. A map made from it may balance badly, but each
/// of its buckets spans a small fraction of that range, whatever the keys are.
void spread_sample(const item_format& format, const std::byte* keys, std::size_t count,
                   std::span<std::uint64_t> sample);

}  // namespace lanewise::detail::cpu

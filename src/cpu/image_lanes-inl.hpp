// Totals over a stream of vectors in which each lane always holds the same channel. Highway includes this
// file once per instruction set.
#include <hwy/highway.h>

#include <array>
#include <cstring>

#include "cpu/image_kernels.hpp"

#if defined(LANEWISE_CPU_IMAGE_LANES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef LANEWISE_CPU_IMAGE_LANES_INL
#undef LANEWISE_CPU_IMAGE_LANES_INL
#else
#define LANEWISE_CPU_IMAGE_LANES_INL
#endif

#if HWY_TARGET != HWY_SCALAR
HWY_BEFORE_NAMESPACE();
namespace lanewise::detail::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using word_tag = hn::CappedTag<std::uint32_t, 16>;
using words = hn::Vec<word_tag>;

/// Every `period`-th vector of each row of a tile, from vector `start`.
struct vector_stream {
  pixel_tile tile;
  const std::byte* next_tile;
  std::size_t vector_bytes;
  std::size_t start;
  std::size_t period;
  int channels;

  /// Each stream fetches its own part of the next tile, so that memory is busy while the others run.
  template <class Visit>
  HWY_INLINE void for_each(const Visit& visit) const {
    const std::size_t end = tile.row_bytes / vector_bytes * vector_bytes;
    const std::size_t ahead = tile.row_bytes / period * start;
    for (std::size_t row = 0; row < tile.rows; ++row) {
      const std::byte* pixels = tile.first + row * tile.pitch;
      const std::byte* wanted = next_tile + row * tile.pitch + ahead;
      for (std::size_t at = start * vector_bytes; at < end; at += period * vector_bytes) {
        __builtin_prefetch(wanted, 0, 2);
        wanted += vector_bytes;
        visit(pixels + at);
      }
    }
  }

  /// Calls `visit(total, lane)` for each of a vector's `count` units, with the total of its channel.
  template <class Visit>
  HWY_INLINE void for_each_unit(std::size_t count, image_totals& totals, const Visit& visit) const {
    for (int first = 0; first < channels; ++first) {
      channel_total total;
      for (std::size_t unit = first; unit < count; unit += channels) visit(total, unit);
      totals.of[(start * count + first) % channels].merge(total);
    }
  }
};

template <class Tag>
HWY_INLINE hn::Vec<Tag> load(Tag tag, const std::byte* at) {
  return hn::LoadU(tag, reinterpret_cast<const hn::TFromD<Tag>*>(at));
}

template <class Tag>
HWY_INLINE auto lanes_of(Tag tag, hn::Vec<Tag> vector) {
  std::array<hn::TFromD<Tag>, 64 / sizeof(hn::TFromD<Tag>)> lanes;
  hn::StoreU(vector, tag, lanes.data());
  return lanes;
}

/// Integers of 8, 16 or 32 bits. Sums are taken over the bytes of a word for the first, else over its halves.
template <class Unit>
void total_integers(const vector_stream& stream, const pixel_coding& coding, image_totals& totals) {
  const word_tag word;
  const hn::Repartition<Unit, word_tag> unit;
  constexpr int part_bits = sizeof(Unit) == 1 ? 8 : 16;
  const auto flip = hn::Set(unit, static_cast<Unit>(coding.flip));
  const auto floor = hn::Set(unit, static_cast<Unit>(coding.floor));
  const words mask = hn::Set(word, (1U << part_bits) - 1);
  auto high = hn::Zero(unit);
  auto low = hn::Not(high);
  words first = hn::Zero(word), second = first, third = first, last = first;

  stream.for_each([&](const std::byte* at) HWY_ATTR {
    const auto codes = hn::Max(hn::Xor(load(unit, at), flip), floor);
    low = hn::Min(low, codes);
    high = hn::Max(high, codes);
    const words parts = hn::BitCast(word, codes);
    first = hn::Add(first, hn::And(parts, mask));
    last = hn::Add(last, hn::ShiftRight<32 - part_bits>(parts));
    if constexpr (part_bits == 8) {
      second = hn::Add(second, hn::And(hn::ShiftRight<8>(parts), mask));
      third = hn::Add(third, hn::And(hn::ShiftRight<16>(parts), mask));
    }
  });

  const auto lows = lanes_of(unit, low), highs = lanes_of(unit, high);
  const std::array sums{lanes_of(word, first), lanes_of(word, part_bits == 8 ? second : last),
                        lanes_of(word, third), lanes_of(word, last)};
  stream.for_each_unit(hn::Lanes(unit), totals, [&](channel_total& total, std::size_t lane) {
    constexpr std::size_t per_word = 4 / sizeof(Unit);
    std::uint64_t sum = sums[lane % per_word][lane / per_word];
    if (per_word == 1) sum += std::uint64_t{sums[1][lane]} << 16;
    total.merge({sum, 0, 0, lows[lane], highs[lane]});
  });
}

/// The linear sums of sRGB, over the first `row_bytes` of each row.
HWY_INLINE void total_linear(const pixel_tile& tile, std::size_t row_bytes, int channels,
                             image_totals& totals) {
  constexpr std::size_t chains = 12;  // a multiple of every count of channels, and enough to hide latency
  static constexpr auto linear = [] {
    std::array<double, 256> widened{};
    for (int code = 0; code < 256; ++code) widened[code] = host_srgb.linear[code];
    return widened;
  }();
  std::array<double, chains> sums{};
  for (std::size_t row = 0; row < tile.rows; ++row) {
    const auto* codes = reinterpret_cast<const std::uint8_t*>(tile.first + row * tile.pitch);
    std::size_t at = 0;
    for (; at + chains <= row_bytes; at += chains) {
      for (std::size_t chain = 0; chain < chains; ++chain) sums[chain] += linear[codes[at + chain]];
    }
    for (; at < row_bytes; ++at) totals.of[at % channels].real_sum += linear[codes[at]];
  }
  for (std::size_t chain = 0; chain < chains; ++chain) totals.of[chain % channels].real_sum += sums[chain];
}

/// Fields are compared and added in pairs, as the halves of a word: red with blue, and green with alpha.
HWY_INLINE void total_rgb10a2(const vector_stream& stream, image_totals& totals) {
  const word_tag word;
  const hn::Repartition<std::uint16_t, word_tag> half;
  const words mask = hn::Set(word, 0x3ff);
  auto high_even = hn::Zero(half), high_odd = high_even;
  auto low_even = hn::Not(high_even), low_odd = low_even;
  words even_sum = hn::Zero(word), odd_sum = even_sum, blue = even_sum, alpha = even_sum;

  stream.for_each([&](const std::byte* at) HWY_ATTR {
    const words pixels = load(word, at);
    const auto pair = [&](words lower, words upper)
                          HWY_ATTR { return hn::OrAnd(hn::ShiftLeft<16>(upper), lower, mask); };
    const words blues = hn::And(hn::ShiftRight<20>(pixels), mask), alphas = hn::ShiftRight<30>(pixels);
    const words even = pair(pixels, blues), odd = pair(hn::ShiftRight<10>(pixels), alphas);
    low_even = hn::Min(low_even, hn::BitCast(half, even));
    high_even = hn::Max(high_even, hn::BitCast(half, even));
    low_odd = hn::Min(low_odd, hn::BitCast(half, odd));
    high_odd = hn::Max(high_odd, hn::BitCast(half, odd));
    even_sum = hn::Add(even_sum, even);
    odd_sum = hn::Add(odd_sum, odd);
    blue = hn::Add(blue, blues);
    alpha = hn::Add(alpha, alphas);
  });

  const auto lower_sum = [&](words both, words upper)
                             HWY_ATTR { return lanes_of(word, hn::Sub(both, hn::ShiftLeft<16>(upper))); };
  const std::array sums{lower_sum(even_sum, blue), lower_sum(odd_sum, alpha), lanes_of(word, blue),
                        lanes_of(word, alpha)};
  const std::array lows{lanes_of(half, low_even), lanes_of(half, low_odd)};
  const std::array highs{lanes_of(half, high_even), lanes_of(half, high_odd)};
  for (std::size_t lane = 0; lane < hn::Lanes(word); ++lane) {
    for (std::size_t field = 0; field < 4; ++field) {
      const std::size_t place = 2 * lane + field / 2;
      totals.of[field].merge({sums[field][lane], 0, 0, lows[field % 2][place], highs[field % 2][place]});
    }
  }
}

}  // namespace lanewise::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif
#endif

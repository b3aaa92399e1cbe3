// The loops over pixels, compiled once per instruction set: Highway includes this file again for each.
#include "cpu/image_kernels.hpp"

#include <cmath>
#include <numeric>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/image_kernels.cpp"
#include <hwy/foreach_target.h>  // must come before highway.h

#include <hwy/highway.h>

#include "cpu/image_lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace lanewise::detail::cpu::HWY_NAMESPACE {

/// The plain decoder, over each row from `first_byte`.
template <texel_layout Layout>
void total_units(const pixel_coding& coding, const pixel_tile& tile, std::size_t first_byte,
                 image_totals& totals) {
  const std::size_t first = first_byte / unit_bytes(Layout);
  const int first_channel = static_cast<int>(first % coding.channels);
  for (std::size_t row = 0; row < tile.rows; ++row) {
    int channel = first_channel;
    for (std::size_t at = first_byte; at < tile.row_bytes; at += unit_bytes(Layout)) {
      unit_t<Layout> unit = 0;
      std::memcpy(&unit, tile.first + row * tile.pitch + at, sizeof unit);
      include_unit<Layout>(totals, channel, unit, coding, host_srgb);
      channel = channel + 1 == coding.channels ? 0 : channel + 1;
    }
  }
}

#if HWY_TARGET == HWY_SCALAR
template <texel_layout Layout>
std::size_t total_vectors(const pixel_coding&, const pixel_tile&, const std::byte*, image_totals&) {
  return 0;
}
#else
using float_tag = hn::Rebind<float, word_tag>;
using floats = hn::Vec<float_tag>;

/// Halves, each in the low bits of a word.
HWY_INLINE floats widen_halves(words halves) {
  const float_tag real;
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
  const hn::Rebind<std::uint16_t, word_tag> half;
  const auto narrow = hn::DemoteTo(half, hn::BitCast(hn::RebindToSigned<word_tag>(), halves));
  return hn::PromoteTo(real, hn::BitCast(hn::Rebind<hwy::float16_t, word_tag>(), narrow));
#else
  // Highway's portable conversion knows no infinity or NaN.
  const hn::RebindToSigned<word_tag> whole;
  const auto magnitude = hn::And(hn::BitCast(whole, halves), hn::Set(whole, 0x7fff));
  const auto is_special = hn::Gt(magnitude, hn::Set(whole, 0x7bff));
  const auto bias = hn::IfThenElse(is_special, hn::Set(whole, 224 << 23), hn::Set(whole, 112 << 23));
  const floats small = hn::Mul(hn::ConvertTo(real, magnitude), hn::Set(real, 0x1p-24F));
  const auto bits = hn::IfThenElse(hn::Lt(magnitude, hn::Set(whole, 0x400)), hn::BitCast(whole, small),
                                   hn::Add(hn::ShiftLeft<13>(magnitude), bias));
  return hn::CopySignToAbs(hn::BitCast(real, bits), hn::BitCast(real, hn::ShiftLeft<16>(halves)));
#endif
}

template <texel_layout Layout, int Field>
HWY_INLINE floats load_floats(const std::byte* at) {
  const word_tag word;
  if constexpr (Layout == texel_layout::float32) {
    return load(float_tag(), at);
  } else if constexpr (Layout == texel_layout::float16) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
    return hn::PromoteTo(float_tag(), load(hn::Rebind<hwy::float16_t, word_tag>(), at));
#else
    return widen_halves(hn::PromoteTo(word, load(hn::Rebind<std::uint16_t, word_tag>(), at)));
#endif
  } else {
    const words bits = hn::And(hn::ShiftRight<field_shift(Layout, Field)>(load(word, at)),
                               hn::Set(word, field_mask(Layout, Field)));
    return widen_halves(hn::ShiftLeft<15 - field_bits(Layout, Field)>(bits));
  }
}

/// Looking for NaNs doubles the work, so the first attempt does not. If it meets one it adds nothing, and a
/// careful second attempt reads the tile again from the cache.
template <texel_layout Layout, int Field = 0, bool Careful = false>
void total_floats(const vector_stream& stream, image_totals& totals) {
  const word_tag word;
  const hn::RebindToSigned<word_tag> whole;
  const hn::Half<float_tag> half;
  const hn::Repartition<double, word_tag> wide;
  // The bits of floats that have one sign are in order, so three integer extremes give the two float ones.
  words greatest = hn::Zero(word), least = hn::Not(greatest), nans = greatest;
  auto greatest_signed = hn::Set(whole, std::numeric_limits<std::int32_t>::min());
  auto lower_sum = hn::Zero(wide), upper_sum = lower_sum;

  stream.for_each([&](const std::byte* at) HWY_ATTR {
    floats values = load_floats<Layout, Field>(at);
    words nan = hn::Zero(word);
    if constexpr (Careful) nan = hn::VecFromMask(word, hn::RebindMask(word, hn::IsNaN(values)));
    const words bits = hn::AndNot(nan, hn::BitCast(word, values));
    nans = hn::Sub(nans, nan);
    greatest = hn::Max(greatest, bits);
    least = hn::Min(least, hn::Or(bits, nan));
    greatest_signed = hn::Max(greatest_signed, hn::BitCast(whole, hn::Or(bits, hn::ShiftLeft<31>(nan))));
    values = hn::BitCast(float_tag(), bits);
    lower_sum = hn::Add(lower_sum, hn::PromoteTo(wide, hn::LowerHalf(half, values)));
    upper_sum = hn::Add(upper_sum, hn::PromoteTo(wide, hn::UpperHalf(half, values)));
  });
  if constexpr (!Careful) {
    const bool clean = hn::AllFalse(wide, hn::IsNaN(hn::Add(lower_sum, upper_sum)));
    if (!clean) return total_floats<Layout, Field, true>(stream, totals);
  }

  const auto tops = lanes_of(word, greatest), bottoms = lanes_of(word, least), counts = lanes_of(word, nans);
  const auto signed_tops = lanes_of(whole, greatest_signed);
  const std::array sums{lanes_of(wide, lower_sum), lanes_of(wide, upper_sum)};
  const auto include = [&](channel_total& total, std::size_t lane) {
    const auto code = [](std::uint32_t bits) { return code_of_float(std::bit_cast<float>(bits)); };
    total.nans += counts[lane];
    if (bottoms[lane] == ~0U) return;
    total.merge({0, sums[lane / hn::Lanes(wide)][lane % hn::Lanes(wide)], 0,
                 code(tops[lane] >> 31 != 0 ? tops[lane] : bottoms[lane]),
                 code(signed_tops[lane] >= 0 ? signed_tops[lane] : bottoms[lane])});
  };
  if constexpr (fields_of(Layout) == 1) {
    stream.for_each_unit(hn::Lanes(word), totals, include);
  } else {
    for (std::size_t lane = 0; lane < hn::Lanes(word); ++lane) include(totals.of[Field], lane);
  }
}

/// Returns how many bytes of each row it has read.
template <texel_layout Layout>
std::size_t total_vectors(const pixel_coding& coding, const pixel_tile& tile, const std::byte* next,
                          image_totals& totals) {
  using enum texel_layout;
  const std::size_t vector_bytes = hn::Lanes(word_tag()) * (Layout == float16 ? 2 : 4);
  const std::size_t done = tile.row_bytes / vector_bytes * vector_bytes;
  if (done == 0) return 0;
  const std::size_t period = coding.pixel_bytes() / std::gcd<std::size_t>(coding.pixel_bytes(), vector_bytes);
  for (std::size_t start = 0; start < period; ++start) {
    const vector_stream stream{tile, next, vector_bytes, start, period, coding.channels};
    if constexpr (Layout == rgb10a2) {
      total_rgb10a2(stream, totals);
    } else if constexpr (is_real(Layout)) {
      total_floats<Layout>(stream, totals);
    } else {
      total_integers<unit_t<Layout>>(stream, coding, totals);
    }
    if constexpr (Layout == rg11b10) {
      total_floats<Layout, 1>(stream, totals);
      total_floats<Layout, 2>(stream, totals);
    }
  }
  if constexpr (Layout == srgb8) total_linear(tile, done, coding.channels, totals);
  return done;
}
#endif

void total_tile(const pixel_coding& coding, const pixel_tile& tile, const std::byte* next,
                image_totals& totals) {
  with_layout(coding.layout, [&]<texel_layout Layout>() {
    total_units<Layout>(coding, tile, total_vectors<Layout>(coding, tile, next, totals), totals);
  });
}

}  // namespace lanewise::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lanewise::detail::cpu {

HWY_EXPORT(total_tile);

void total_tile(const pixel_coding& coding, const pixel_tile& tile, const std::byte* next,
                image_totals& totals) {
  HWY_DYNAMIC_DISPATCH(total_tile)(coding, tile, next, totals);
}

}  // namespace lanewise::detail::cpu
#endif

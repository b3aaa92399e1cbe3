// Searches and CDFs for one key at a time, inside your own kernels. A view is a few words: pass it by value.
// It reads its owner's memory, so a CUDA context's view is for device code and a CPU context's for the host.
#pragma once

#include <cstdint>
#include <cstring>
#include <type_traits>

#include "lanewise/keys.hpp"
#include "lanewise/search_layout.hpp"

namespace lanewise {
namespace detail {

/// Narrow keys have 32-bit codes too, so that all code comes in two widths.
template <class Key>
using code_for = std::conditional_t<sizeof(Key) == 8, std::uint64_t, std::uint32_t>;

/// Turns keys into codes that compare as `argsort` compares the keys. A search never needs a key's bits back,
/// so unlike the sort's codes these can simply fold a float's magnitude round the middle of the range.
template <class Code>
struct search_codec {
  static constexpr Code all_ones = ~Code{0};

  Code sign = 0;      // of a signed type
  Code infinity = 0;  // of a float type
  std::uint32_t key_bytes = sizeof(Code);
  int mantissa_gap = 0;  // with `scale`, makes a float's magnitude a double
  double scale = 1;

  /// For keys that are codes already.
  search_codec() = default;

  explicit search_codec(key_type type) : key_bytes(static_cast<std::uint32_t>(size_of(type))) {
    using enum key_type;
    if (type >= i8) sign = Code{1} << (8 * key_bytes - 1);
    if (type < f16) return;
    const int mantissa_bits = type == f16 ? 10 : type == bf16 ? 7 : type == f32 ? 23 : 52;
    infinity = sign - (Code{1} << mantissa_bits);
    mantissa_gap = 52 - mantissa_bits;
    scale = type == f16 ? 0x1p1008 : type == f64 ? 1 : 0x1p896;  // the difference of the exponents' biases
  }

  [[nodiscard]] LANEWISE_HOST_DEVICE Code encode(Code bits) const {
    if (infinity == 0) return bits ^ sign;
    const Code magnitude = bits & (sign - 1);
    return magnitude > infinity ? all_ones : bits == magnitude ? sign + magnitude : sign - magnitude;
  }

  template <class Key>
  [[nodiscard]] LANEWISE_HOST_DEVICE Code encode_key(Key key) const {
    Code bits = 0;
    memcpy(&bits, &key, sizeof key);
    return encode(bits);
  }

  [[nodiscard]] LANEWISE_HOST_DEVICE Code load_bits(const void* keys, std::uint64_t position) const {
    if (sizeof(Code) == 8 || key_bytes == 4) return read<Code>(keys, position);
    return key_bytes == 2 ? Code{read<std::uint16_t>(keys, position)}
                          : Code{read<std::uint8_t>(keys, position)};
  }

  [[nodiscard]] LANEWISE_HOST_DEVICE Code load(const void* keys, std::uint64_t position) const {
    return encode(load_bits(keys, position));
  }

  [[nodiscard]] LANEWISE_HOST_DEVICE bool is_nan(Code code) const {
    return infinity != 0 && code == all_ones;
  }
  [[nodiscard]] LANEWISE_HOST_DEVICE bool is_finite(Code code) const {
    return infinity == 0 || (code > sign - infinity && code < sign + infinity);
  }

  /// How far the key of `code` is along the way from `low` to `high`.
  [[nodiscard]] LANEWISE_HOST_DEVICE double fraction(Code low, Code code, Code high) const {
    if (infinity == 0) return static_cast<double>(code - low) / static_cast<double>(high - low);
    const double first = value_of(low);
    const double last = value_of(high);
    // Halving loses a subnormal's last bit, so it is kept for differences that would overflow.
    const double shrink = last - first > 0x1p1023 ? 0.5 : 1;
    return (value_of(code) * shrink - first * shrink) / (last * shrink - first * shrink);
  }

 private:
  template <class Word>
  LANEWISE_HOST_DEVICE static Word read(const void* keys, std::uint64_t position) {
#if defined(__CUDA_ARCH__)
    return static_cast<const Word*>(keys)[position];
#else
    Word word;  // the keys may be floats, which an integer pointer must not read
    memcpy(&word, static_cast<const Word*>(keys) + position, sizeof word);
    return word;
#endif
  }

  [[nodiscard]] LANEWISE_HOST_DEVICE double value_of(Code code) const {
    const std::uint64_t bits = std::uint64_t{code < sign ? sign - code : code - sign} << mantissa_gap;
    double magnitude = 0;
    memcpy(&magnitude, &bits, sizeof bits);
    return magnitude * (code < sign ? -scale : scale);
  }
};

/// A query as the searches see it. They only count codes below a target, so an upper bound aims one higher.
template <class Code>
struct search_query {
  Code code;
  bool upper;

  [[nodiscard]] LANEWISE_HOST_DEVICE Code target() const { return code + Code{upper}; }

  /// Nothing is above the highest code, whose target has wrapped round.
  [[nodiscard]] LANEWISE_HOST_DEVICE std::uint64_t position(std::uint64_t below, std::uint64_t count) const {
    return upper && target() == 0 ? count : below;
  }
};

/// The CDF through `count` samples. In both functions, `position` of them are up to and including `code`.
struct cdf_curve {
  std::uint64_t count;
  double step;  // rounded to nearest, `count - 1` steps never come to more than 1

  static cdf_curve through(std::uint64_t count) {
    return {count, count < 2 ? 0 : 1 / static_cast<double>(count - 1)};
  }

  /// `low` and `high` are the samples on either side, where both exist.
  template <class Code>
  [[nodiscard]] LANEWISE_HOST_DEVICE double between(const search_codec<Code>& codec, std::uint64_t position,
                                                    Code low, Code code, Code high) const {
    const std::uint64_t steps = position - 1;
    if (steps < count - 1) return (static_cast<double>(steps) + codec.fraction(low, code, high)) * step;
    return codec.is_nan(code) ? __builtin_nan("") : position == 0 ? 0 : 1;
  }

  template <class Code>
  [[nodiscard]] LANEWISE_HOST_DEVICE double at(const search_codec<Code>& codec, std::uint64_t position,
                                               const Code* samples, Code code) const {
    const std::uint64_t next = position == 0 || position == count ? 1 : position;
    return between(codec, position, samples[next - 1], code, samples[next]);
  }
};

LANEWISE_HOST_DEVICE std::uint64_t bucket_of(double cdf, std::uint64_t buckets) {
  const double scaled = cdf * static_cast<double>(buckets);
  return scaled < static_cast<double>(buckets) ? static_cast<std::uint64_t>(scaled) : buckets - 1;
}

template <class Code>
struct index_view {
  const Code* codes;
  index_shape shape;
  search_codec<Code> codec;

  [[nodiscard]] LANEWISE_HOST_DEVICE std::uint64_t find(search_query<Code> query) const {
    const Code targets[1] = {query.target()};
    std::uint64_t below[1];
    shape.count_below(codes, targets, below);
    return query.position(below[0], shape.count);
  }
};

}  // namespace detail

/// From `search_index::view`. Any thread may call it, alone or with others.
template <class Key>
struct search_view {
  detail::index_view<detail::code_for<Key>> index;

  [[nodiscard]] LANEWISE_HOST_DEVICE std::uint64_t size() const { return index.shape.count; }

  [[nodiscard]] LANEWISE_HOST_DEVICE std::uint64_t lower_bound(Key key) const {
    return index.find({index.codec.encode_key(key), false});
  }
  [[nodiscard]] LANEWISE_HOST_DEVICE std::uint64_t upper_bound(Key key) const {
    return index.find({index.codec.encode_key(key), true});
  }
};

/// From `sample_cdf::view`.
template <class Key>
struct cdf_view {
  detail::index_view<detail::code_for<Key>> index;
  detail::cdf_curve curve;

  [[nodiscard]] LANEWISE_HOST_DEVICE double evaluate(Key key) const {
    const auto code = index.codec.encode_key(key);
    return curve.at(index.codec, index.find({code, true}), index.codes, code);
  }

  /// `buckets` is from 1 to 2^53.
  [[nodiscard]] LANEWISE_HOST_DEVICE std::uint64_t bucket(Key key, std::uint64_t buckets) const {
    return detail::bucket_of(evaluate(key), buckets);
  }
};

}  // namespace lanewise

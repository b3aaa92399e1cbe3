// The order of keys, as a transform of their bits. Every back end sorts unsigned integers of the key's
// width; sign, floating point and direction are data here, so that code is instantiated by width alone.
#pragma once

#include <concepts>
#include <cstdint>

#include "lanewise/keys.hpp"

namespace lanewise::detail {

template <std::unsigned_integral Bits>
struct key_order {
  static constexpr int width = 8 * sizeof(Bits);
  static constexpr Bits all_ones = static_cast<Bits>(~Bits{0});
  static constexpr Bits sign_bit = Bits{1} << (width - 1);

  Bits flip = 0;              // toggled in every key: the sign bit and the direction
  Bits flip_if_negative = 0;  // a float's magnitude, which falls as a negative value rises
  Bits rotation = 0;          // added last; carries negative NaNs round to the positive ones

  // The codes that stable sorts treat as equal. Integers have none.
  Bits lowest = 0;          // codes below this one tie with it (NaNs, descending)
  Bits highest = all_ones;  // codes above this one tie with it (NaNs, ascending)
  Bits second_zero = 0;     // the later of the two zeros' codes...
  Bits first_zero = 0;      // ...ties with the earlier

  constexpr key_order() = default;

  constexpr key_order(key_type type, sort_order order) {
    using enum key_type;
    const int mantissa_bits = type == f16 ? 10 : type == bf16 ? 7 : type == f32 ? 23 : type == f64 ? 52 : 0;
    const bool is_unsigned = type == u8 || type == u16 || type == u32 || type == u64;
    flip = static_cast<Bits>((is_unsigned ? 0 : sign_bit) ^ (order == descending ? all_ones : 0));
    if (mantissa_bits == 0) return;

    const auto nans_per_sign = static_cast<Bits>((std::uint64_t{1} << mantissa_bits) - 1);
    flip_if_negative = sign_bit - 1;
    rotation = order == descending ? nans_per_sign : static_cast<Bits>(0 - nans_per_sign);
    (order == descending ? lowest : highest) = encode(static_cast<Bits>(sign_bit - nans_per_sign));
    first_zero = encode(order == descending ? Bits{0} : sign_bit);
    second_zero = first_zero + 1;
  }

  /// The key's code: one to one, and rising in the order of a keys-only sort.
  [[nodiscard]] constexpr Bits encode(Bits key) const {
    return static_cast<Bits>((key ^ negative_part(key) ^ flip) + rotation);
  }

  [[nodiscard]] constexpr Bits decode(Bits code) const {
    const auto bits = static_cast<Bits>(static_cast<Bits>(code - rotation) ^ flip);
    return bits ^ negative_part(bits);
  }

  /// What a stable sort compares: one code for both zeros, and one for all NaNs.
  [[nodiscard]] constexpr Bits canonical(Bits code) const {
    const Bits clamped = code < lowest ? lowest : code > highest ? highest : code;
    return clamped == second_zero ? first_zero : clamped;
  }

  [[nodiscard]] constexpr bool is_float() const { return flip_if_negative != 0; }

 private:
  [[nodiscard]] constexpr Bits negative_part(Bits bits) const {
    return static_cast<Bits>(static_cast<std::make_signed_t<Bits>>(bits) >> (width - 1)) & flip_if_negative;
  }
};

}  // namespace lanewise::detail

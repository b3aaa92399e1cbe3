// The key types that Lanewise sorts, the kinds of sort, and the two directions.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>

struct __half;         // NOLINT(bugprone-reserved-identifier): CUDA's own names, so that
struct __nv_bfloat16;  // NOLINT(bugprone-reserved-identifier): its 16-bit floats are keys too.

namespace lanewise {

/// The bits of an IEEE 754 binary16 number.
struct float16 {
  std::uint16_t bits;
};

/// The bits of a bfloat16 number: the upper half of a float.
struct bfloat16 {
  std::uint16_t bits;
};

enum class key_type : std::uint8_t { u8, u16, u32, u64, i8, i16, i32, i64, f16, bf16, f32, f64 };

enum class sort_kind : std::uint8_t {
  keys,     // keys_in -> keys_out, in the unique order over bit patterns
  pairs,    // keys_in, values_in -> keys_out, values_out; stable
  indices,  // keys_in -> values_out, which receives the stable order
  records,  // values_in -> values_out; each value starts with its key; stable
};

enum class sort_order : std::uint8_t { ascending, descending };
inline constexpr sort_order ascending = sort_order::ascending;
inline constexpr sort_order descending = sort_order::descending;

namespace detail {
template <class T, class... Candidates>
concept one_of = (std::same_as<T, Candidates> || ...);
}

template <class T>
concept key = (std::integral<T> && sizeof(T) <= 8) ||
              detail::one_of<T, float, double, float16, bfloat16, __half, __nv_bfloat16>;

template <key T>
inline constexpr key_type key_type_of = [] {
  using enum key_type;
  if constexpr (detail::one_of<T, float16, __half>) {
    return f16;
  } else if constexpr (detail::one_of<T, bfloat16, __nv_bfloat16>) {
    return bf16;
  } else if constexpr (std::floating_point<T>) {
    return sizeof(T) == 4 ? f32 : f64;
  } else if constexpr (std::is_signed_v<T>) {
    return sizeof(T) == 1 ? i8 : sizeof(T) == 2 ? i16 : sizeof(T) == 4 ? i32 : i64;
  } else {
    return sizeof(T) == 1 ? u8 : sizeof(T) == 2 ? u16 : sizeof(T) == 4 ? u32 : u64;
  }
}();

constexpr std::size_t size_of(key_type type) {
  using enum key_type;
  if (type == u8 || type == i8) return 1;
  if (type == u32 || type == i32 || type == f32) return 4;
  if (type == u64 || type == i64 || type == f64) return 8;
  return 2;
}

}  // namespace lanewise

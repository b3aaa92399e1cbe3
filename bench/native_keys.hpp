// From a key type known at run time to the C++ type that holds its values.
#pragma once

#include <cstdint>

#include "lanewise/keys.hpp"

namespace lanewise::bench {

constexpr bool is_half(key_type type) { return type == key_type::f16 || type == key_type::bf16; }

/// Calls `visit` with a zero of that C++ type, which for 16-bit floats is `float`.
template <class Visit>
void with_native_type(key_type type, Visit visit) {
  const key_type native = is_half(type) ? key_type::f32 : type;
  const auto offer = [&]<class... Key>(Key... zero) {
    ((key_type_of<Key> == native ? visit(zero) : void()), ...);
  };
  offer(std::uint8_t{}, std::uint16_t{}, std::uint32_t{}, std::uint64_t{}, std::int8_t{}, std::int16_t{},
        std::int32_t{}, std::int64_t{}, float{}, double{});
}

}  // namespace lanewise::bench

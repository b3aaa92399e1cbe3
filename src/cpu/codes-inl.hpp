// Turns keys into codes and back. The loops are plain so that key_order stays the only definition of the
// order; the compiler vectorises them for each target. Included by kernels.cpp once per target.

#include <hwy/highway.h>

#include <cstring>

#include "core/key_order.hpp"
#include "cpu/items.hpp"

HWY_BEFORE_NAMESPACE();
namespace lanewise::detail::cpu::HWY_NAMESPACE {

template <class Bits>
HWY_INLINE Bits load(const std::byte* address) {
  Bits bits;
  std::memcpy(&bits, address, sizeof bits);
  return bits;
}

/// Narrow keys are widened. `codes` may be `keys` itself if both have one width.
template <class Code, class Bits = Code>
HWY_NOINLINE void encode(const item_format& format, const std::byte* keys, std::size_t count, Code* codes) {
  if constexpr (sizeof(Bits) > 1) {
    using narrower = hwy::UnsignedFromSize<sizeof(Bits) / 2>;
    if (size_of(format.key) < sizeof(Bits)) return encode<Code, narrower>(format, keys, count, codes);
  }
  const key_order<Bits> order(format.key, format.order);
  const std::size_t stride = format.key_stride;
  if (stride != sizeof(Bits)) {
    for (std::size_t i = 0; i < count; ++i) codes[i] = load<Bits>(keys + i * stride);
    for (std::size_t i = 0; i < count; ++i) {
      codes[i] = order.canonical(order.encode(static_cast<Bits>(codes[i])));
    }
  } else if (!order.is_float()) {
    for (std::size_t i = 0; i < count; ++i) {
      codes[i] = static_cast<Bits>(load<Bits>(keys + i * sizeof(Bits)) ^ order.flip);
    }
  } else if (format.is_stable()) {
    for (std::size_t i = 0; i < count; ++i) {
      codes[i] = order.canonical(order.encode(load<Bits>(keys + i * sizeof(Bits))));
    }
  } else {
    for (std::size_t i = 0; i < count; ++i) codes[i] = order.encode(load<Bits>(keys + i * sizeof(Bits)));
  }
}

/// The inverse of `encode`, for bare keys.
template <class Code, class Bits = Code>
HWY_NOINLINE void decode(const item_format& format, const Code* codes, std::size_t count, std::byte* keys) {
  if constexpr (sizeof(Bits) > 1) {
    using narrower = hwy::UnsignedFromSize<sizeof(Bits) / 2>;
    if (size_of(format.key) < sizeof(Bits)) return decode<Code, narrower>(format, codes, count, keys);
  }
  const key_order<Bits> order(format.key, format.order);
  for (std::size_t i = 0; i < count; ++i) {
    const Bits key = order.decode(static_cast<Bits>(codes[i]));
    std::memcpy(keys + i * sizeof key, &key, sizeof key);
  }
}

}  // namespace lanewise::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

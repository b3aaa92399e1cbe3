// Arithmetic on narrow numbers, several to a word. Each function has a plain form for the simulator.
#pragma once

#include "core/image_format.hpp"
#include "cuda/hardware.cuh"

namespace lanewise::detail::gpu {

/// These two treat a word as two unsigned halves.
LANEWISE_DEVICE uint32_t min_halves(uint32_t a, uint32_t b) {
#if LANEWISE_ARCHITECTURE > 0
  return __vminu2(a, b);
#else
  return lesser(a & 0xffffU, b & 0xffffU) | lesser(a >> 16, b >> 16) << 16;
#endif
}

LANEWISE_DEVICE uint32_t max_halves(uint32_t a, uint32_t b) {
#if LANEWISE_ARCHITECTURE > 0
  return __vmaxu2(a, b);
#else
  return ~min_halves(~a, ~b);
#endif
}

/// `sum` plus one byte of `word` times a weight below 256, in one instruction outside the busy integer unit.
LANEWISE_DEVICE uint32_t add_byte(uint32_t sum, uint32_t word, int byte, uint32_t weight) {
#if LANEWISE_ARCHITECTURE > 0
  return __dp4a(word, weight << 8 * byte, sum);
#else
  return sum + (word >> 8 * byte & 0xff) * weight;
#endif
}

/// The same for one half.
LANEWISE_DEVICE uint32_t add_half(uint32_t sum, uint32_t word, int half) {
#if LANEWISE_ARCHITECTURE > 0
  return __dp2a_lo(word, 1U << 8 * half, sum);
#else
  return sum + (word >> 16 * half & 0xffff);
#endif
}

/// Bytes `parity` and `parity + 2`, as halves.
LANEWISE_DEVICE uint32_t spread_bytes(uint32_t word, int parity) {
#if LANEWISE_ARCHITECTURE > 0
  return __byte_perm(word, 0, parity == 0 ? 0x4240 : 0x4341);
#else
  return word >> 8 * parity & 0x00ff00ff;
#endif
}

LANEWISE_DEVICE float widen_half(uint32_t word, int half) {
#if LANEWISE_ARCHITECTURE > 0
  float value = 0;
  asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(static_cast<uint16_t>(word >> 16 * half)));
  return value;
#else
  return float_from_half(word >> 16 * half);
#endif
}

/// These two ignore a NaN in `value`, and put -0 below +0, as PTX defines its instructions.
LANEWISE_DEVICE float min_number(float least, float value) {
#if LANEWISE_ARCHITECTURE > 0
  return fminf(least, value);
#else
  return !__builtin_isnan(value) && code_of_float(value) < code_of_float(least) ? value : least;
#endif
}

LANEWISE_DEVICE float max_number(float greatest, float value) {
#if LANEWISE_ARCHITECTURE > 0
  return fmaxf(greatest, value);
#else
  return -min_number(-greatest, -value);
#endif
}

}  // namespace lanewise::detail::gpu

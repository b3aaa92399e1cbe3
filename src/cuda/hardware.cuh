// Thin wrappers over what only some GPUs have. Each has a plain form for the rest and for the simulator.
#pragma once

#include <cstddef>
#include <cstdint>

#include "lanewise/group/cuda.hpp"

#if defined(__CUDA_ARCH__)
#define LANEWISE_ARCHITECTURE __CUDA_ARCH__
#else
#define LANEWISE_ARCHITECTURE 0
#endif

#define LANEWISE_ANYWHERE __host__ __device__ inline

namespace lanewise::detail::gpu {

using group::fresh;
using group::opaque;
using std::uint16_t;
using std::uint32_t;
using std::uint64_t;
using std::uint8_t;

/// The block's shared memory, which starts with a `Storage`.
template <class Storage>
LANEWISE_DEVICE Storage& shared_memory() {
#if defined(__CUDACC__)
  extern __shared__ uint4 dynamic_shared_memory[];
  return *reinterpret_cast<Storage*>(dynamic_shared_memory);
#else
  return *static_cast<Storage*>(simulated_shared_memory());
#endif
}

/// Lets the next kernel's blocks start early, up to their own `wait_for_previous_kernel`.
LANEWISE_DEVICE void release_next_kernel() {
#if LANEWISE_ARCHITECTURE >= 900
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}

/// Returns when the previous kernel has finished and its writes are visible. Every block of a kernel that
/// was launched early must call this, so that the wait carries on down the chain.
LANEWISE_DEVICE void wait_for_previous_kernel() {
#if LANEWISE_ARCHITECTURE >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

/// Reads a struct where the call stands. Left to itself the compiler puts each field's load off until its
/// first use, and their latencies add up.
template <class T>
LANEWISE_DEVICE T load_now(const T* global) {
#if LANEWISE_ARCHITECTURE > 0
  static_assert(alignof(T) == sizeof(uint4));
  union {
    uint4 vectors[sizeof(T) / sizeof(uint4)];
    T value;
  } copy{};
#pragma unroll
  for (std::size_t i = 0; i < sizeof(T) / sizeof(uint4); ++i) {
    uint4& to = copy.vectors[i];
    asm volatile("ld.global.v4.u32 {%0, %1, %2, %3}, [%4];"
                 : "=r"(to.x), "=r"(to.y), "=r"(to.z), "=r"(to.w)
                 : "l"(reinterpret_cast<const uint4*>(global) + i));
  }
  return copy.value;
#else
  return *global;
#endif
}

/// Copies one word from global to shared memory without holding a register for it.
template <class Word>
LANEWISE_DEVICE void start_copy(Word* shared, const Word* global) {
#if LANEWISE_ARCHITECTURE >= 800
  if constexpr (sizeof(Word) >= 4) {
    const auto address = static_cast<uint32_t>(__cvta_generic_to_shared(shared));
    asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(address), "l"(global), "n"(sizeof(Word)));
    return;
  }
#endif
  *shared = *global;
}

/// Waits for this thread's copies. Other threads see them after the next barrier.
LANEWISE_DEVICE void finish_copies() {
#if LANEWISE_ARCHITECTURE >= 800
  asm volatile("cp.async.wait_all;" ::: "memory");
#endif
}

/// Asks for a range of global memory to be brought into the L2 cache.
LANEWISE_DEVICE void prefetch([[maybe_unused]] const std::byte* first,
                              [[maybe_unused]] const std::byte* end) {
#if LANEWISE_ARCHITECTURE > 0
  constexpr uint32_t line = 128;
  constexpr uint32_t longest = 8 * line;  // loads from a longer range use whole lines, and keep up unaided
  const auto start = reinterpret_cast<std::uintptr_t>(first);
  const auto last = start + min(static_cast<uint32_t>(end - first), longest);
#pragma unroll 1
  for (auto at = start; at < last; at = (at | (line - 1)) + 1)
    asm volatile("prefetch.global.L2 [%0];" ::"l"(at));
#endif
}

LANEWISE_DEVICE int leading_zeros(uint32_t bits) { return __clz(static_cast<int>(bits)); }
LANEWISE_DEVICE int leading_zeros(uint64_t bits) { return __clzll(static_cast<long long>(bits)); }

template <class T>
constexpr T lesser(T a, T b) {
  return b < a ? b : a;
}

template <class T>
constexpr T greater(T a, T b) {
  return a < b ? b : a;
}

template <class T>
constexpr T divide_up(T amount, T unit) {
  return (amount + unit - 1) / unit;
}

template <class T>
constexpr T round_up(T amount, T unit) {
  return divide_up(amount, unit) * unit;
}

}  // namespace lanewise::detail::gpu

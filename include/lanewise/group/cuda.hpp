// The CUDA target of the collectives: a warp and a block, and every intrinsic that they need.
#pragma once

#include <cuda_runtime.h>

#include <concepts>
#include <cstdint>

#define LANEWISE_DEVICE __device__ __forceinline__

namespace lanewise::group {

/// The same value, of whose origin the compiler knows nothing.
LANEWISE_DEVICE std::uint32_t opaque(std::uint32_t value) {
#if defined(__CUDA_ARCH__)
  asm("" : "+r"(value));
#endif
  return value;
}

/// The same value, made anew here. What is computed from it is then not kept from earlier, or from outside a
/// loop, in a register for every row of a tile.
LANEWISE_DEVICE std::uint32_t fresh(std::uint32_t value) {
#if defined(__CUDA_ARCH__)
  asm volatile("mov.b32 %0, %0;" : "+r"(value));
#endif
  return value;
}

/// Gives registers a value that nobody will read. Left unset they would count as live since the start of
/// every enclosing loop; set to a known constant they would be set again at every branch.
template <class T, int Items>
LANEWISE_DEVICE void discard(T (&registers)[Items]) {
#pragma unroll
  for (T& value : registers) {
    value = 0;
#if defined(__CUDA_ARCH__)
    if constexpr (sizeof(T) == 8) {  // NOLINT(bugprone-branch-clone): the check does not read assembly
      asm volatile("mov.b64 %0, 0;" : "=l"(value));
    } else {
      asm volatile("mov.b32 %0, 0;" : "=r"(value));
    }
#endif
  }
}

/// Puts two items in order.
template <class T>
LANEWISE_DEVICE void compare_exchange(T& low, T& high) {
  const T first = low;
  const T second = high;
#if defined(__CUDA_ARCH__)
  if constexpr (std::same_as<T, std::uint64_t>) {
    // In halves, or the compiler sees a minimum and a maximum and compares once for each.
    asm("{ .reg .pred swap; .reg .b32 a<2>, b<2>, l<2>;"
        "  mov.b64 {a0, a1}, %2; mov.b64 {b0, b1}, %3; setp.lt.u64 swap, %3, %2;"
        "  selp.b32 l0, b0, a0, swap; selp.b32 l1, b1, a1, swap;"
        "  @swap mov.b32 b0, a0; @swap mov.b32 b1, a1;"
        "  mov.b64 %0, {l0, l1}; mov.b64 %1, {b0, b1}; }"
        : "=l"(low), "=l"(high)
        : "l"(first), "l"(second));
    return;
  }
#endif
  const bool swap = second < first;
  low = swap ? second : first;
  high = swap ? first : second;
}

/// The calling thread's warp. Every lane must make the same calls.
struct cuda_warp {
  static constexpr int size = 32;
  using mask = std::uint32_t;

  static LANEWISE_DEVICE int lane() { return static_cast<int>(threadIdx.x % size); }
  static LANEWISE_DEVICE mask lanes_below() { return (mask{1} << lane()) - 1; }
  static LANEWISE_DEVICE int count(mask lanes) { return __popc(lanes); }
  static LANEWISE_DEVICE int highest(mask lanes) {
#if defined(__CUDA_ARCH__)
    int lane = 0;  // nvcc spends three instructions on the plain form
    asm("bfind.u32 %0, %1;" : "=r"(lane) : "r"(lanes));
    return lane;
#else
    return size - 1 - __clz(static_cast<int>(lanes));
#endif
  }

  static LANEWISE_DEVICE void sync() { __syncwarp(); }
  static LANEWISE_DEVICE mask ballot(bool vote) { return __ballot_sync(everyone, vote); }
  /// The lanes that hold the same value as this one.
  static LANEWISE_DEVICE mask peers(std::uint32_t value) { return __match_any_sync(everyone, value); }

  template <class T>
  static LANEWISE_DEVICE T shuffle(T value, int from_lane) {
    return __shfl_sync(everyone, value, from_lane);
  }
  template <class T>
  static LANEWISE_DEVICE T shuffle_up(T value, int distance) {
    return __shfl_up_sync(everyone, value, distance);
  }
  template <class T>
  static LANEWISE_DEVICE T shuffle_xor(T value, int lane_bits) {
    return __shfl_xor_sync(everyone, value, lane_bits);
  }

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  // Single instructions, which the collectives prefer to shuffles where a target has them.
  static LANEWISE_DEVICE std::uint32_t sum(std::uint32_t value) { return __reduce_add_sync(everyone, value); }
  static LANEWISE_DEVICE std::uint32_t min(std::uint32_t value) { return __reduce_min_sync(everyone, value); }
#endif

 private:
  static constexpr mask everyone = ~mask{0};
};

/// The calling thread's one-dimensional block.
template <int Threads>
struct cuda_block {
  static_assert(Threads > 0 && Threads <= 1024 && Threads % cuda_warp::size == 0,
                "a block must be 1 to 32 whole warps");
  using warp = cuda_warp;
  static constexpr int size = Threads;
  static constexpr int warps = Threads / warp::size;

  static LANEWISE_DEVICE int thread() { return static_cast<int>(threadIdx.x); }
  static LANEWISE_DEVICE int warp_index() { return static_cast<int>(threadIdx.x / warp::size); }
  /// The same, in a form that tells the compiler that a branch on it does not split the warp.
  static LANEWISE_DEVICE int uniform_warp_index() { return warp::shuffle(warp_index(), 0); }

  static LANEWISE_DEVICE void sync() { __syncthreads(); }
  /// Barriers that also take a vote.
  static LANEWISE_DEVICE bool any(bool vote) { return __syncthreads_or(vote) != 0; }
  static LANEWISE_DEVICE int count(bool vote) { return __syncthreads_count(vote); }

  /// Runs `step` in every warp: if `in_order`, one after another, with a barrier between. Handing a named
  /// barrier from warp to warp is 2% faster, but racecheck cannot follow it.
  template <class Step>
  static LANEWISE_DEVICE void warp_by_warp(bool in_order, Step step) {
    const int my_turn = in_order ? uniform_warp_index() : 0;
#pragma unroll 1
    for (int turn = 0; turn < (in_order ? warps : 1); ++turn) {
      if (turn > 0) sync();
      if (turn == my_turn) step();
    }
  }

  static LANEWISE_DEVICE std::uint32_t fetch_add(std::uint32_t& counter, std::uint32_t amount) {
    return atomicAdd(&counter, amount);
  }
};

}  // namespace lanewise::group

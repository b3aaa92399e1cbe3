// The CUDA target of the collectives: a warp and a block, and every intrinsic that they need.
#pragma once

#include <cuda_runtime.h>

#include <concepts>
#include <cstdint>

#define LANEWISE_DEVICE __device__ __forceinline__

namespace lanewise::group {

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

  static LANEWISE_DEVICE std::uint32_t fetch_add(std::uint32_t& counter, std::uint32_t amount) {
    return atomicAdd(&counter, amount);
  }
};

}  // namespace lanewise::group

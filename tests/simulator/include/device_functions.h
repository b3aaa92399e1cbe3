// Stands in for what nvcc gives device code: qualifiers, built-in variables and intrinsics.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "cuda_runtime_api.h"
#include "simulator.hpp"

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): the names are CUDA's.

#define __global__
#define __device__
#define __host__
#define __forceinline__ inline
#define __noinline__  // empty, because the standard library uses this name inside __attribute__
#define __launch_bounds__(...)
#define __grid_constant__

inline uint3 threadIdx;
inline uint3 blockIdx;
inline dim3 blockDim;
inline dim3 gridDim;

using simulated_site = lanewise::simulator::call_site;

namespace lanewise::simulator {

template <class T>
std::uint64_t to_word(T value) {
  static_assert(std::is_arithmetic_v<T> && sizeof(T) <= 8, "lanes exchange numbers of at most 64 bits");
  std::uint64_t word = 0;
  std::memcpy(&word, &value, sizeof value);
  return word;
}

/// Reads from `source`, counted within the caller's group of `width` lanes, or from the caller if outside.
template <class T>
T shuffle(unsigned mask, T value, int source, int width, call_site site) {
  const lane_values& values = meet_warp(mask, to_word(value), site);
  const unsigned first = current_lane() & ~static_cast<unsigned>(width - 1);
  if (source < 0 || source >= width) return value;
  std::memcpy(&value, &values.of_lane[first + static_cast<unsigned>(source)], sizeof value);
  return value;
}

inline int lane_within(int width) { return static_cast<int>(current_lane()) & (width - 1); }

template <class T, class Update>
T atomic_update(T* address, Update update) {
  static_assert(
      std::is_same_v<T, int> || std::is_same_v<T, unsigned> || std::is_same_v<T, unsigned long long>,
      "CUDA's integer atomics take int, unsigned or unsigned long long");
  maybe_yield();
  const T old = *address;
  *address = update(old);
  return old;
}

}  // namespace lanewise::simulator

inline int __syncthreads_count(int predicate, simulated_site site = simulated_site::current()) {
  return static_cast<int>(lanewise::simulator::meet_block(predicate != 0, site));
}
inline int __syncthreads_or(int predicate, simulated_site site = simulated_site::current()) {
  return int{__syncthreads_count(predicate, site) != 0};
}
inline int __syncthreads_and(int predicate, simulated_site site = simulated_site::current()) {
  return int{__syncthreads_count(int{predicate == 0}, site) == 0};
}
inline void __syncthreads(simulated_site site = simulated_site::current()) { __syncthreads_count(0, site); }

inline unsigned __ballot_sync(unsigned mask, int predicate, simulated_site site = simulated_site::current()) {
  return lanewise::simulator::meet_warp(mask, std::uint64_t{predicate != 0}, site).nonzero_lanes;
}
inline int __any_sync(unsigned mask, int predicate, simulated_site site = simulated_site::current()) {
  return int{__ballot_sync(mask, predicate, site) != 0};
}
inline int __all_sync(unsigned mask, int predicate, simulated_site site = simulated_site::current()) {
  return int{__ballot_sync(mask, predicate, site) == mask};
}
inline void __syncwarp(unsigned mask = ~0U, simulated_site site = simulated_site::current()) {
  __ballot_sync(mask, 0, site);
}

template <class T>
unsigned __match_any_sync(unsigned mask, T value, simulated_site site = simulated_site::current()) {
  const std::uint64_t word = lanewise::simulator::to_word(value);
  const auto& words = lanewise::simulator::meet_warp(mask, word, site).of_lane;
  unsigned peers = 0;
  for (unsigned lane = 0; lane < words.size(); ++lane) peers |= unsigned{words[lane] == word} << lane;
  return peers;
}

template <class T>
T __shfl_sync(unsigned mask, T value, int lane, int width = 32,
              simulated_site site = simulated_site::current()) {
  return lanewise::simulator::shuffle(mask, value, lane & (width - 1), width, site);
}
template <class T>
T __shfl_up_sync(unsigned mask, T value, unsigned distance, int width = 32,
                 simulated_site site = simulated_site::current()) {
  const int source = lanewise::simulator::lane_within(width) - static_cast<int>(distance);
  return lanewise::simulator::shuffle(mask, value, source, width, site);
}
template <class T>
T __shfl_down_sync(unsigned mask, T value, unsigned distance, int width = 32,
                   simulated_site site = simulated_site::current()) {
  return __shfl_up_sync(mask, value, 0 - distance, width, site);
}
template <class T>
T __shfl_xor_sync(unsigned mask, T value, int flipped, int width = 32,
                  simulated_site site = simulated_site::current()) {
  return lanewise::simulator::shuffle(mask, value, lanewise::simulator::lane_within(width) ^ flipped, width,
                                      site);
}

template <class T>
T atomicAdd(T* address, std::type_identity_t<T> value) {
  return lanewise::simulator::atomic_update(address, [=](T old) { return old + value; });
}
template <class T>
T atomicOr(T* address, std::type_identity_t<T> value) {
  return lanewise::simulator::atomic_update(address, [=](T old) { return old | value; });
}
template <class T>
T atomicAnd(T* address, std::type_identity_t<T> value) {
  return lanewise::simulator::atomic_update(address, [=](T old) { return old & value; });
}
template <class T>
T atomicMin(T* address, std::type_identity_t<T> value) {
  return lanewise::simulator::atomic_update(address, [=](T old) { return std::min(old, value); });
}
template <class T>
T atomicMax(T* address, std::type_identity_t<T> value) {
  return lanewise::simulator::atomic_update(address, [=](T old) { return std::max(old, value); });
}
template <class T>
T atomicExch(T* address, std::type_identity_t<T> value) {
  return lanewise::simulator::atomic_update(address, [=](T /*old*/) { return value; });
}
template <class T>
T atomicCAS(T* address, std::type_identity_t<T> expected, std::type_identity_t<T> value) {
  return lanewise::simulator::atomic_update(address, [=](T old) { return old == expected ? value : old; });
}

inline void __threadfence() { lanewise::simulator::maybe_yield(); }
inline void __nanosleep(unsigned /*nanoseconds*/, simulated_site site = simulated_site::current()) {
  lanewise::simulator::sleep(site);
}

inline int __popc(unsigned bits) { return std::popcount(bits); }
inline int __popcll(unsigned long long bits) { return std::popcount(bits); }
inline int __clz(unsigned bits) { return std::countl_zero(bits); }
inline int __clzll(unsigned long long bits) { return std::countl_zero(bits); }
inline int __ffsll(unsigned long long bits) { return bits == 0 ? 0 : std::countr_zero(bits) + 1; }
inline int __ffs(unsigned bits) { return __ffsll(bits); }
inline unsigned __umulhi(unsigned left, unsigned right) {
  return static_cast<unsigned>(std::uint64_t{left} * right >> 32);
}
inline unsigned long long __umul64hi(unsigned long long left, unsigned long long right) {
  return static_cast<unsigned long long>(static_cast<__uint128_t>(left) * right >> 64);
}

template <class T>
T __ldg(const T* address) {
  return *address;
}
template <class T>
T __ldcs(const T* address) {
  return *address;
}
template <class T>
T __ldcg(const T* address) {
  return *address;
}
template <class T>
void __stcs(T* address, std::type_identity_t<T> value) {
  *address = value;
}

// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

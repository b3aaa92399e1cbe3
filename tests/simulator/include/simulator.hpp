// The simulated GPU: its shape, the controls that tests have over it, and the few operations from which
// the stand-in CUDA headers build every intrinsic.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <source_location>

namespace lanewise::simulator {

// A small sm_90.
inline constexpr unsigned multiprocessors = 4;  // each holds one block at a time
inline constexpr unsigned warp_lanes = 32;
inline constexpr unsigned most_block_threads = 1024;
inline constexpr std::size_t default_shared_bytes = std::size_t{48} << 10;
inline constexpr std::size_t most_shared_bytes = std::size_t{227} << 10;

/// Restarts the sequence that orders blocks, warps and lanes. Equal seeds give equal schedules.
void seed_schedule(std::uint64_t seed);

/// Sets the size of device memory, and returns the size that it had.
std::size_t set_memory_capacity(std::size_t bytes);

/// What each lane brought to a warp collective.
struct lane_values {
  std::array<std::uint64_t, warp_lanes> of_lane{};
  unsigned nonzero_lanes = 0;
};

// Threads that meet must have come from the same place in the source.
using call_site = std::source_location;

/// Waits for the whole warp. The result is valid until the caller's next collective.
const lane_values& meet_warp(unsigned mask, std::uint64_t value, call_site site);

/// Waits for the whole block, and counts the true predicates.
unsigned meet_block(bool predicate, call_site site);

void meet_grid(call_site site);

/// Waits until no other thread can run.
void sleep(call_site site);

/// Now and then, lets other threads run first.
void maybe_yield();

unsigned current_lane();

}  // namespace lanewise::simulator

/// The running block's dynamic shared memory.
void* simulated_shared_memory();

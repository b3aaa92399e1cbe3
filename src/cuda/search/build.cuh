// The kernels that draw samples and fill an index.
#pragma once

#include "core/fault.hpp"
#include "core/search_job.hpp"
#include "cuda/search/query_order.cuh"
#include "lanewise/group/reduce.hpp"

namespace lanewise::detail::gpu {

inline constexpr int build_threads = 256;

LANEWISE_DEVICE uint64_t thread_in_grid() { return uint64_t{blockIdx.x} * blockDim.x + threadIdx.x; }
LANEWISE_DEVICE uint64_t threads_in_grid() { return uint64_t{gridDim.x} * blockDim.x; }

template <class Job, class Code>
struct build_arguments {
  Job job;
  search_codec<Code> codec;
  uint32_t* faults = nullptr;
  code_array<Code> queries{};  // with `only_for`, decides whether a temporary index is built
  query_order only_for = query_order::any;
};

template <class Code>
__global__ void __launch_bounds__(build_threads) sample_keys(const build_arguments<sample_job, Code> given) {
  const sample_job& job = given.job;
  for (uint64_t sample = thread_in_grid(); sample < job.count; sample += threads_in_grid()) {
    static_cast<Code*>(job.codes)[sample] = given.codec.load(job.population.data(), job.source_of(sample));
  }
}

/// Widens the first two samples, which start as one key of the population, to its least and greatest.
template <class Code>
__global__ void __launch_bounds__(build_threads) sample_ends(const build_arguments<sample_job, Code> given) {
  const span<const void> keys = given.job.population;
  group::extremes<Code> mine;
#pragma unroll 4
  for (uint64_t position = thread_in_grid(); position < keys.size(); position += threads_in_grid()) {
    mine.include(given.codec.load(keys.data(), position));
  }
  const group::cuda_warp warp;
  const group::extremes<Code> ours = group::warp_extremes(warp, mine);
  if (warp.lane() != 0) return;
  using word = std::conditional_t<sizeof(Code) == 8, unsigned long long, unsigned>;
  atomicMin(static_cast<word*>(given.job.codes), word{ours.low});
  atomicMax(static_cast<word*>(given.job.codes) + 1, word{ours.high});
}

template <class Code>
__global__ void __launch_bounds__(build_threads) fill_entries(const build_arguments<index_job, Code> given) {
  release_next_kernel();
  if (!has_order(given.queries, given.only_for)) return;
  const index_job& job = given.job;
  for (uint64_t entry = job.first_entry() + thread_in_grid(); entry < job.shape.entries;
       entry += threads_in_grid()) {
    job.write_entry(given.codec, entry);
  }
  if (thread_in_grid() != 0 || !job.of_samples()) return;
  // Sorting has brought any sample that is not finite to an end.
  const auto* const samples = static_cast<const Code*>(job.codes);
  if (!given.codec.is_finite(samples[0]) || !given.codec.is_finite(samples[job.shape.count - 1])) {
    given.faults[static_cast<int>(fault::sample_not_finite)] = 1;
  }
}

}  // namespace lanewise::detail::gpu

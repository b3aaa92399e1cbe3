// The search kernel. Each multiprocessor gets one block, which loads its top tree once; each warp takes a
// stretch of the queries, in rows of 32.
#pragma once

#include "core/search_job.hpp"
#include "cuda/search/finders.cuh"
#include "cuda/search/query_order.cuh"

namespace lanewise::detail::gpu {

inline constexpr uint32_t most_search_threads = 1024;

template <class Code, class Finder>
struct search_arguments {
  search_job job;
  code_array<Code> queries;
  code_array<Code> sorted;  // null if the layout has no sorted array
  Finder finder;
  uint64_t warp_queries;  // whole rows
  query_order only_for;
};

/// Sorted queries need little searching. Each lane finds the first target of one row in a run, and then every
/// row lies between two known positions.
template <class Code>
struct row_fences {
  static constexpr uint32_t rows = warp_lanes - 1;
  static constexpr uint32_t fewest_rows = 3;        // that repay the extra search
  static constexpr uint32_t longest_bisected = 48;  // wider rows wait on memory, narrower on arithmetic

  Code target = 0;
  uint64_t below = 0;
  uint32_t width = 0;
  uint32_t narrow_rows = 0;  // a bit for each

  template <class Finder>
  LANEWISE_DEVICE void place(const Finder& finder, Code first_target) {
    const group::cuda_warp warp;
    target = first_target;
    below = finder.count_below(target);
    const uint64_t gap = __shfl_down_sync(~0U, below, 1) - below;
    width = static_cast<uint32_t>(gap);
    narrow_rows = warp.ballot(gap <= Finder::widest_window);
  }

  /// The same answer for the whole warp.
  [[nodiscard]] LANEWISE_DEVICE bool enclose(int row, Code row_target) const {
    if ((narrow_rows >> row & 1) == 0) return false;
    const group::cuda_warp warp;
    const Code low = warp.shuffle(target, row);
    const Code high = warp.shuffle(target, row + 1);
    return warp.ballot(row_target < low || row_target > high) == 0;
  }

  [[nodiscard]] LANEWISE_DEVICE uint64_t count_below(const code_array<Code>& sorted, int row,
                                                     Code row_target) const {
    const group::cuda_warp warp;
    const uint64_t first = warp.shuffle(below, row);
    const uint32_t keys = warp.shuffle(width, row);
    // The next row's keys follow these, and are about as many. Fetched any earlier, they would be evicted.
    constexpr uint32_t line_keys = line_bytes / sizeof(Code);
    const uint32_t ahead = static_cast<uint32_t>(warp.lane()) * line_keys;
    if (ahead < keys && keys <= warp_lanes * line_keys && first + keys + ahead < sorted.count) {
      prefetch_line(sorted.address_of(first + keys + ahead));
    }
    return sorted.count_below(first, keys + 1, longest_bisected, row_target);
  }
};

template <class Code, class Finder, bool Cdf>
__global__ void __launch_bounds__(most_search_threads, 1)
    search_queries(const __grid_constant__ search_arguments<Code, Finder> given) {
  using fences = row_fences<Code>;
  const search_job& job = given.job;
  const code_array<Code>& queries = given.queries;
  const uint64_t count = job.shape.count;
  const uint32_t lane = threadIdx.x % warp_lanes;
  // The shuffle tells the compiler that the loops below are the same for a whole warp.
  const uint32_t warp_in_block = group::cuda_warp::shuffle(threadIdx.x / warp_lanes, 0);
  const uint64_t first = (blockIdx.x * (blockDim.x / warp_lanes) + warp_in_block) * given.warp_queries;
  const uint64_t end = lesser(first + given.warp_queries, queries.count);

  release_next_kernel();
  Code next = queries.bits_at(lesser(first + lane, queries.count - 1));
  const bool wanted = has_order(queries, given.only_for);
  wait_for_previous_kernel();
  if (!wanted) return;
  given.finder.load_top();
  __syncthreads();

  for (uint64_t run = first; run < end; run += fences::rows * warp_lanes) {
    // Lanes help each other, so those past the end search for the last query, and store nothing.
    const auto last = static_cast<uint32_t>(lesser<uint64_t>(end - run, 2 * fences::rows * warp_lanes)) - 1;
    const auto rows = static_cast<int>(lesser(last / warp_lanes + 1, fences::rows));
    const code_array<Code> mine = queries.from(run);

    fences known;
    if (rows >= int{fences::fewest_rows} && given.sorted.keys != nullptr &&
        rises_across_warp(queries.codec.encode(next))) {
      known.place(given.finder, job.query_for(mine[lesser(lane * warp_lanes, last)]).target());
    }

#pragma unroll 1
    for (int row = 0; row < rows; ++row) {
      const uint32_t index = static_cast<uint32_t>(row) * warp_lanes + lane;
      const search_query<Code> query = job.query_for(queries.codec.encode(next));
      next = mine.bits_at(lesser(index + warp_lanes, last));
      // One row a warp in flight is too little to keep memory busy when the table is short.
      if (index + 3 * warp_lanes <= last) prefetch_line(mine.address_of(index + 3 * warp_lanes));

      const bool enclosed = known.enclose(row, query.target());
      if constexpr (Cdf) {
        const neighbours<Code> found =
            enclosed ? given.sorted.around(known.count_below(given.sorted, row, query.target()))
                     : given.finder.surround(query.target());
        const double cdf = job.curve.between(queries.codec, query.position(found.below, count), found.low,
                                             query.code, found.high);
        if (index <= last) job.store_cdf(run + index, cdf);
      } else {
        const uint64_t below = enclosed ? known.count_below(given.sorted, row, query.target())
                                        : given.finder.count_below(query.target());
        if (index <= last) job.store_integer(run + index, query.position(below, count));
      }
    }
  }
}

}  // namespace lanewise::detail::gpu

// The kernel for sorted queries in a long table without an index. A block narrows the table to the range
// between the least and the greatest query of a tile, and searches only that.
#pragma once

#include "core/search_job.hpp"
#include "cuda/search/query_order.cuh"
#include "lanewise/group/reduce.hpp"

namespace lanewise::detail::gpu {

inline constexpr uint32_t tile_threads = 256;
inline constexpr uint32_t tile_rows = 4;
inline constexpr uint32_t resident_tiles = 5;  // on a multiprocessor: some stream while others narrow

using tile_block = group::cuda_block<tile_threads>;

template <class Code>
struct tile_arguments {
  search_job job;
  code_array<Code> queries;
  code_array<Code> sorted;
  uint32_t tile_queries;
  uint32_t longest_streamed;  // a longer range has too many cache lines that no query needs
};

template <class Code>
struct tile_storage {
  // An odd count spreads the probes of a bisection over the banks.
  static constexpr uint32_t thread_codes = 64 / sizeof(Code) - 1;
  static constexpr uint32_t piece_codes = tile_threads * thread_codes;

  Code piece[piece_codes];
  group::extremes_storage<tile_block, Code> extremes;
  uint64_t range[2];
};

/// Positions from `first` to `last`, both included.
struct position_range {
  uint64_t first;
  uint64_t last;
};

/// A short range round the target's position. Each wait for memory cuts it in 32.
template <class Code>
LANEWISE_DEVICE position_range locate_as_warp(const code_array<Code>& sorted, Code target) {
  constexpr uint64_t close_enough = 64;
  const group::cuda_warp warp;
  position_range range{0, sorted.count};
  while (range.last - range.first > close_enough) {
    const uint64_t step = (range.last - range.first) / warp_lanes + 1;
    const uint64_t probe = range.first + (threadIdx.x % warp_lanes + 1) * step - 1;
    const bool below = probe < range.last && sorted[probe] < target;
    range.first += static_cast<uint32_t>(warp.count(warp.ballot(below))) * step;
    range.last = lesser(range.last, range.first + step - 1);
  }
  return range;
}

/// A range that holds the positions of all the block's targets, whatever their order.
template <class Code>
LANEWISE_DEVICE position_range locate_as_block(tile_storage<Code>& shared, const code_array<Code>& sorted,
                                               const Code (&targets)[tile_rows]) {
  group::extremes<Code> mine;
#pragma unroll
  for (const Code target : targets) mine.include(target);
  const group::extremes<Code> ours = group::block_extremes(tile_block{}, mine, shared.extremes);
  const int warp_index = tile_block::uniform_warp_index();
  if (warp_index < 2) {
    const position_range found = locate_as_warp(sorted, warp_index == 0 ? ours.low : ours.high);
    if (group::cuda_warp::lane() == 0) shared.range[warp_index] = warp_index == 0 ? found.first : found.last;
  }
  __syncthreads();
  return {shared.range[0], greater(shared.range[0], shared.range[1])};
}

/// Replaces the piece in shared memory with `count` of the keys: the last of every 2^`shift`.
template <class Code>
LANEWISE_DEVICE void load_piece(tile_storage<Code>& shared, const code_array<Code>& keys, uint32_t count,
                                int shift) {
  constexpr uint32_t thread_codes = tile_storage<Code>::thread_codes;
  Code bits[thread_codes];
#pragma unroll
  for (uint32_t i = 0; i < thread_codes; ++i) {
    const uint64_t slot = lesser(i * tile_threads + threadIdx.x, count - 1);
    bits[i] = keys.bits_at(((slot + 1) << shift) - 1);
  }
  __syncthreads();  // the previous piece has been searched
#pragma unroll
  for (uint32_t i = 0; i < thread_codes; ++i) {
    shared.piece[i * tile_threads + threadIdx.x] = keys.codec.encode(bits[i]);
  }
  __syncthreads();
}

template <class Code>
LANEWISE_DEVICE uint32_t count_in_piece(const tile_storage<Code>& shared, uint32_t outcomes, Code target) {
  uint32_t below[1] = {0};
  bisect(outcomes, [&](uint32_t slot) { return shared.piece[slot]; }, {target}, below);
  return below[0];
}

/// One thread's queries of a tile.
template <class Code>
struct tile_part {
  const search_job& job;
  uint64_t first_query;
  Code targets[tile_rows];
  uint32_t open_rows = 0;  // a bit for each query that has no answer yet

  LANEWISE_DEVICE tile_part(const tile_arguments<Code>& given, uint64_t tile)
      : job(given.job), first_query(tile + threadIdx.x) {
    const code_array<Code> queries = given.queries.from(tile);
    const auto count = static_cast<uint32_t>(lesser<uint64_t>(queries.count, given.tile_queries));
#pragma unroll
    for (uint32_t row = 0; row < tile_rows; ++row) {
      const uint32_t index = row * tile_threads + threadIdx.x;
      targets[row] = queries.bits_at(lesser(index, count - 1));
      open_rows |= uint32_t{index < count} << row;
    }
#pragma unroll
    for (Code& target : targets) target = job.query_for(queries.codec.encode(target)).target();
  }

  [[nodiscard]] LANEWISE_DEVICE bool is_open(uint32_t row) const { return (open_rows >> row & 1) != 0; }

  LANEWISE_DEVICE void answer(uint32_t row, uint64_t below) {
    search_query<Code> query = job.query_for(targets[row]);
    query.code -= Code{query.upper};
    job.store_integer(first_query + uint64_t{row} * tile_threads, query.position(below, job.shape.count));
    open_rows &= ~(1U << row);
  }
};

/// A short range passes through shared memory, and each piece answers the targets that it reaches.
template <class Code>
LANEWISE_DEVICE void stream_range(tile_storage<Code>& shared, const code_array<Code>& sorted,
                                  position_range range, tile_part<Code>& mine) {
  constexpr uint32_t piece_codes = tile_storage<Code>::piece_codes;
  for (uint64_t first = range.first; first < range.last; first += piece_codes) {
    const auto left = static_cast<uint32_t>(range.last - first);
    // The next piece travels while this one is searched.
    const uint32_t ahead = piece_codes + threadIdx.x * static_cast<uint32_t>(line_bytes / sizeof(Code));
    if (ahead < lesser(left, 2 * piece_codes)) prefetch_line(sorted.address_of(first + ahead));
    const uint32_t codes = lesser(left, piece_codes);
    load_piece(shared, sorted.from(first), codes, 0);
    const Code reach = shared.piece[codes - 1];
#pragma unroll
    for (uint32_t row = 0; row < tile_rows; ++row) {
      if (mine.is_open(row) && mine.targets[row] <= reach) {
        mine.answer(row, first + count_in_piece(shared, codes, mine.targets[row]));
      }
    }
  }
#pragma unroll
  for (uint32_t row = 0; row < tile_rows; ++row) {
    if (mine.is_open(row)) mine.answer(row, range.last);
  }
}

/// A long range is cut by at most about one splitter for each query, all fetched in one wait. They lie at
/// multiples of a power of two, so tiles whose ranges overlap find each other's probes in the cache.
template <class Code>
LANEWISE_DEVICE void split_range(tile_storage<Code>& shared, const tile_arguments<Code>& given,
                                 position_range range, tile_part<Code>& mine) {
  int shift = 0;
  while ((range.last - range.first) >> shift > given.tile_queries) ++shift;
  const uint64_t base = range.first >> shift << shift;
  const auto splitters = static_cast<uint32_t>((range.last - base) >> shift);
  load_piece(shared, given.sorted.from(base), splitters, shift);
#pragma unroll
  for (uint32_t row = 0; row < tile_rows; ++row) {
    if (!mine.is_open(row)) continue;
    const Code target = mine.targets[row];
    const uint64_t first = base + (uint64_t{count_in_piece(shared, splitters + 1, target)} << shift);
    const uint64_t last = lesser(first + (uint64_t{1} << shift) - 1, range.last);
    mine.answer(row, given.sorted.count_below_by_lines(first, last, target));
  }
}

template <class Code>
__global__ void __launch_bounds__(tile_threads, resident_tiles)
    search_tiles(const __grid_constant__ tile_arguments<Code> given) {
  auto& shared = shared_memory<tile_storage<Code>>();
  release_next_kernel();
  if (has_order(given.queries, query_order::rising)) {
    for (uint64_t tile = uint64_t{blockIdx.x} * given.tile_queries; tile < given.queries.count;
         tile += uint64_t{gridDim.x} * given.tile_queries) {
      tile_part<Code> mine(given, tile);
      const position_range range = locate_as_block(shared, given.sorted, mine.targets);
      if (range.last - range.first <= given.longest_streamed) {
        stream_range(shared, given.sorted, range, mine);
      } else {
        split_range(shared, given, range, mine);
      }
    }
  }
  wait_for_previous_kernel();  // which writes nothing that this one reads
}

}  // namespace lanewise::detail::gpu

// Merges what no block could sort whole: buckets that an unlucky sample left too long, and the slabs of an
// input too long for two levels. It bounds the worst case at O(n log n), and usually finds nothing to do.
#pragma once

#include "cuda/sort/level.cuh"
#include "cuda/sort/transfer.cuh"
#include "lanewise/group/windows.hpp"

namespace lanewise::detail::gpu {

/// A sorted run is cut into this many tasks, or more if they would be longer than `longest_merge_task`.
inline constexpr uint32_t merge_tasks_per_run = 4;
inline constexpr uint32_t longest_merge_task = 4096;

constexpr uint32_t merge_task_items(uint64_t run_items) {
  return static_cast<uint32_t>(lesser<uint64_t>(run_items / merge_tasks_per_run, longest_merge_task));
}

/// An even number, so that the result ends where the runs began: the last pass may be a copy.
constexpr uint32_t merge_passes(uint64_t count, uint64_t run_items) {
  uint32_t passes = 0;
  for (; run_items < count; run_items *= 4) passes += 2;
  return passes;
}

LANEWISE_DEVICE void append_merge_range(sort_progress& progress, merge_range* ranges, merge_range range,
                                        uint64_t run_items) {
  const auto tasks = divide_up<uint64_t>(range.count, merge_task_items(run_items));
  const uint64_t before = atomicAdd(&progress.ranges_and_tasks, (1ULL << 32) + tasks);
  range.first_task = static_cast<uint32_t>(before);
  ranges[before >> 32] = range;
  atomicMax(&progress.merge_passes, merge_passes(range.count, run_items));
}

template <class Code>
struct merge_arguments {
  key_codec<Code> codec;
  bool canonical = false;
  value_format values;
  item_columns out;    // holds the runs, and in the end the result
  item_columns spare;  // as long
  uint64_t run_items = 0;
  merge_range* ranges = nullptr;
  sort_progress* progress = nullptr;
};

template <class Code>
struct merger {
  using block_type = group::cuda_block<256>;
  static constexpr int thread_items = longest_merge_task / block_type::size;

  Code codes[longest_merge_task + 1];  // a cursor looks one ahead
  uint16_t origins[longest_merge_task];
  uint64_t splits[2];
  uint32_t ticket;

  /// Writes one task's items of a pass over a range.
  LANEWISE_DEVICE void run_task(block_type block, const merge_arguments<Code>& arguments, item_columns from,
                                item_columns to, const merge_range& range, uint64_t run_items,
                                uint64_t task_start) {
    const auto compared = [&](Code key) {
      const Code code = arguments.codec.encode(key);
      return arguments.canonical ? arguments.codec.order.canonical(code) : code;
    };
    const auto code_at = [&](uint64_t position) {
      return compared(arguments.codec.load(from.keys, position));
    };
    const uint64_t pair_start = task_start - task_start % (2 * run_items);
    const uint64_t left = greater<uint64_t>(pair_start, range.lead);
    const uint64_t right = lesser(pair_start + run_items, range.count);
    const uint64_t end = lesser(right + run_items, range.count);
    const uint64_t first = greater(task_start, left);
    const uint64_t last = lesser(task_start + merge_task_items(arguments.run_items), end);
    if (first >= last) return;

    // Two warps find how many of the items before each end of the task come from the left run. Each round,
    // every lane tries a guess.
    const group::cuda_warp warp;
    if (block.warp_index() < 2) {
      const uint64_t merged = (block.warp_index() == 0 ? first : last) - left;
      uint64_t low = merged - lesser(merged, end - right);
      uint64_t high = lesser(merged, right - left);
      while (low < high) {
        const auto step = divide_up<uint64_t>(high - low, warp.size);
        const uint64_t guess = low + warp.lane() * step;
        const int too_few = warp.count(
            warp.ballot(guess < high && code_at(left + guess) <= code_at(right + merged - 1 - guess)));
        high = lesser(high, low + too_few * step);
        if (too_few > 0) low += (too_few - 1) * step + 1;
      }
      if (warp.lane() == 0) splits[block.warp_index()] = left + low;
    }
    block.sync();
    const uint64_t left_first = splits[0];
    const uint64_t right_first = right + (first - left_first);
    const auto lefts = static_cast<int>(splits[1] - left_first);
    const auto items = static_cast<int>(last - first);
    const auto position_of = [&](int i) { return i < lefts ? left_first + i : right_first + (i - lefts); };

    arguments.codec.with_stored_type([&](auto zero) {
#pragma unroll
      for (int row = 0; row < thread_items; ++row) {
        const int i = row * block.size + block.thread();
        codes[i] = compared(*from.keys.at<decltype(zero)>(position_of(lesser(i, items - 1))));
      }
    });
    block.sync();
    find_origins(block, lefts, items);
    block.sync();

    copy_items(block, arguments.codec, arguments.values, from, to.from(first), items,
               [&](int i) { return position_of(origins[i]); });
  }

  LANEWISE_DEVICE void find_origins(block_type block, int lefts, int items) {
    struct code_list {
      const Code* codes;
      [[nodiscard]] LANEWISE_DEVICE Code load(int i) const { return codes[i]; }
    };
    constexpr int stretch = thread_items + 1;  // odd, to spread the lanes over the banks
    const int first = lesser(block.thread() * stretch, items);
    group::merge_cursor cursor(code_list{codes}, 0, lefts, items, first);
    for (int i = first; i < lesser(first + stretch, items); ++i)
      origins[i] = static_cast<uint16_t>(cursor.next().index);
  }
};

// Blocks draw tasks in order, pass after pass. A task waits only for tasks drawn before it, which running
// blocks hold, so the grid need not be resident all at once.
template <class Code>
__global__ void __launch_bounds__(merger<Code>::block_type::size)
    merge_runs(const __grid_constant__ merge_arguments<Code> arguments) {
  const typename merger<Code>::block_type block;
  auto& shared = shared_memory<merger<Code>>();
  sort_progress& progress = *arguments.progress;
  wait_for_previous_kernel();
  const auto ranges = static_cast<uint32_t>(progress.ranges_and_tasks >> 32);
  const auto tasks = static_cast<uint32_t>(progress.ranges_and_tasks);
  if (blockIdx.x >= tasks) return;
  const uint32_t tickets = tasks * progress.merge_passes;

  for (;;) {
    if (block.thread() == 0) {
      const uint32_t ticket = shared.ticket = atomicAdd(&progress.tasks_taken, 1U);
      while (ticket < tickets && atomicAdd(&progress.tasks_done, 0U) < ticket - ticket % tasks)
        __nanosleep(100);
      __threadfence();
    }
    block.sync();
    if (shared.ticket >= tickets) return;
    const uint32_t pass = shared.ticket / tasks;
    const uint32_t task = shared.ticket % tasks;

    uint32_t number = 0;
    for (uint32_t step = 1U << (31 - leading_zeros(ranges)); step > 0; step /= 2) {
      if (number + step < ranges && arguments.ranges[number + step].first_task <= task) number += step;
    }
    const merge_range range = arguments.ranges[number];
    if (pass < merge_passes(range.count, arguments.run_items)) {
      const item_columns out = arguments.out.from(range.start);
      const item_columns spare = arguments.spare.from(range.start);
      shared.run_task(block, arguments, pass % 2 == 0 ? out : spare, pass % 2 == 0 ? spare : out, range,
                      arguments.run_items << pass,
                      uint64_t{task - range.first_task} * merge_task_items(arguments.run_items));
    }
    block.sync();
    if (block.thread() == 0) {
      __threadfence();
      atomicAdd(&progress.tasks_done, 1U);
    }
  }
}

}  // namespace lanewise::detail::gpu

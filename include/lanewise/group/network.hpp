// Batcher's sorting and merging networks, of any length, on one thread's registers.
#pragma once

#include <cstddef>
#include <utility>

#include "lanewise/group/cuda.hpp"

namespace lanewise::group {
namespace detail {

inline constexpr int longest_network = 32;

struct network {
  int size = 0;
  int low[191] = {};  // as many comparators as the longest network has
  int high[191] = {};
};

// The odd-even merges of runs of `first_run`, a power of two, and so on up to `last_run`. The items lie on
// the wires from `first_wire`; the rest carry infinities that never move, so their comparators are left out.
constexpr network odd_even_merges(int first_run, int last_run, int first_wire, int items) {
  network result;
  for (int run = first_run; run <= last_run; run *= 2) {
    for (int gap = run; gap > 0; gap /= 2) {
      for (int low = first_wire; low + gap < first_wire + items; ++low) {
        const bool same_merge = low / (2 * run) == (low + gap) / (2 * run);
        if (!same_merge || (low / gap % 2 == 0) != (gap == run)) continue;
        result.low[result.size] = low - first_wire;
        result.high[result.size++] = low + gap - first_wire;
      }
    }
  }
  return result;
}

constexpr int power_of_two_from(int least) { return least <= 1 ? 1 : 2 * power_of_two_from((least + 1) / 2); }

template <int Items>
struct sorting_network {
  static constexpr network value = odd_even_merges(1, Items - 1, 0, Items);
};

template <int Items, int Left>
struct merging_network {
  static constexpr int half = power_of_two_from(2 * Left > Items ? Left : Items - Left);
  static constexpr network value = odd_even_merges(half, half, half - Left, Items);
};

template <int Items, int Run>
struct level_network {
  static constexpr network value = odd_even_merges(Run, Run, 0, Items);
};

template <int Low, int High, class T, int Items>
LANEWISE_DEVICE void run_comparator(T (&items)[Items]) {
  compare_exchange(items[Low], items[High]);
}

template <class Network, class T, int Items, std::size_t... Step>
LANEWISE_DEVICE void run_network(T (&items)[Items], std::index_sequence<Step...> /*steps*/) {
  static_assert(Items <= longest_network, "a network sorts at most 32 items");
  (run_comparator<Network::value.low[Step], Network::value.high[Step]>(items), ...);
}

}  // namespace detail

/// Not stable.
template <class T, int Items>
LANEWISE_DEVICE void thread_sort(T (&items)[Items]) {
  using network = detail::sorting_network<Items>;
  detail::run_network<network>(items, std::make_index_sequence<network::value.size>{});
}

/// Merges the first `Left` items with the rest, both being sorted. Not stable.
template <int Left, class T, int Items>
LANEWISE_DEVICE void thread_merge(T (&items)[Items]) {
  using network = detail::merging_network<Items, Left>;
  detail::run_network<network>(items, std::make_index_sequence<network::value.size>{});
}

/// Merges each pair of neighbouring sorted runs of `Run` items, a power of two. Not stable.
template <int Run, class T, int Items>
LANEWISE_DEVICE void thread_merge_runs(T (&items)[Items]) {
  using network = detail::level_network<Items, Run>;
  detail::run_network<network>(items, std::make_index_sequence<network::value.size>{});
}

}  // namespace lanewise::group

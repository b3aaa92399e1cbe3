// How a warp finds its 32 targets in each layout. Every way starts in a binary tree in shared memory.
//
// A finder has `load_top`, for the whole block, and `count_below`, for a whole warp. Those that serve a CDF
// also have `surround`. Up to `widest_window` keys, bisecting a known range is quicker than the finder.
#pragma once

#include "cuda/search/code_array.cuh"
#include "cuda/search/top_tree.cuh"

namespace lanewise::detail::gpu {

/// Keys or codes in sorted order. The top holds the last of every `stride`, and bisection does the rest.
template <class Code>
struct sorted_finder {
  static constexpr uint32_t widest_window = 4096;

  top_tree<Code> top;
  code_array<Code> sorted;
  uint64_t stride;
  uint32_t longest_bisected;
  bool by_lines;  // the keys are too many to stay in the cache

  LANEWISE_DEVICE void load_top() const {
    top.load([&](uint32_t rank) {
      const uint64_t end = rank * stride;
      const Code code = sorted[lesser(end, sorted.count) - 1];
      return end <= sorted.count ? code : ~Code{0};
    });
  }

  [[nodiscard]] LANEWISE_DEVICE uint64_t count_below(Code target) const {
    const uint32_t splitters = top.count_below(target);
    if (stride == 1) return splitters;
    // The last range is moved back to end at the last key, which spares every step a test.
    const uint64_t first = lesser(splitters * stride, sorted.count + 1 - stride);
    if (by_lines) return sorted.count_below_by_lines(first, first + stride - 1, target);
    return sorted.count_below(first, stride, longest_bisected, target);
  }

  /// Only for a stride of 1.
  [[nodiscard]] LANEWISE_DEVICE neighbours<Code> surround(Code target) const {
    const uint32_t below = top.count_below(target);
    return {below, top.at_rank(greater(below, 1U)), top.at_rank(lesser(below + 1, top.slots() - 1))};
  }
};

template <class Code>
struct eytzinger_finder {
  static constexpr uint32_t widest_window = 0;  // there is no sorted array to bisect

  top_tree<Code> top;  // a copy of some of the full levels
  const Code* nodes;
  eytzinger_shape shape;

  LANEWISE_DEVICE void load_top() const {
    for (uint32_t node = threadIdx.x; node < top.slots(); node += blockDim.x) {
      start_copy(top.nodes() + node, nodes + node);
    }
    finish_copies();
  }

  [[nodiscard]] LANEWISE_DEVICE uint64_t count_below(Code target) const {
    uint64_t node = top.slots() + top.count_below(target);
    for (int level = top.levels + 1; level < shape.levels; ++level) node = shape.child(nodes, node, target);
    return shape.finish(nodes, node, target);
  }
};

/// A load costs a cycle for each cache line that the warp touches, however much of it is read. So `Lanes`
/// neighbours take their targets in turn, each reading 16 bytes of the node, and a node costs one cycle.
template <class Code, int Lanes>
struct tree_finder {
  static constexpr uint32_t lane_codes = sizeof(uint4) / sizeof(Code);
  static constexpr uint32_t node_codes = Lanes * lane_codes;
  static constexpr int most_levels = 17;  // for 2^34 keys in nodes of 4
  static constexpr uint32_t widest_window = 128;

  top_tree<Code> top;
  const Code* top_row;  // the level that `top` holds
  uint32_t top_codes;
  int levels;  // below that one
  const Code* rows[most_levels];
  uint64_t warm_bytes;    // of the rows, to be fetched into the cache at the start
  bool transient_leaves;  // they are too many to stay in the cache, and must not evict the levels above

  LANEWISE_DEVICE void load_top() const {
    constexpr uint64_t line = 128;
    const auto* const bytes = reinterpret_cast<const std::byte*>(rows[0]);
    for (uint64_t at = (threadIdx.x * gridDim.x + blockIdx.x) * line; at < warm_bytes;
         at += gridDim.x * blockDim.x * line) {
      prefetch_line(bytes + at);
    }
    top.load([&](uint32_t rank) { return rank <= top_codes ? top_row[rank - 1] : ~Code{0}; });
  }

  [[nodiscard]] LANEWISE_DEVICE uint64_t count_below(Code target) const {
    return descend(target).own_below();
  }

  [[nodiscard]] LANEWISE_DEVICE neighbours<Code> surround(Code target) const {
    const team_search leaf = descend(target);
    neighbours<Code> found{leaf.own_below(), 0, 0};
    // In each turn every member offers its nearest codes, and the one whose turn it is keeps what it took.
    const uint32_t slot = leaf.count(member());
#pragma unroll
    for (int turn = 0; turn < Lanes; ++turn) {
      const neighbours<Code> offer = leaf.parts[turn].nearest(leaf.targets[turn]);
      const Code low = from_member(offer.low, static_cast<int>((slot - 1) / lane_codes % Lanes));
      const Code high = from_member(offer.high, static_cast<int>(slot / lane_codes % Lanes));
      if (turn == 0 || turn == member()) found = {found.below, low, high};
    }
    if (found.below % node_codes == 0 && found.below != 0) found.low = rows[0][found.below - 1];
    return found;
  }

 private:
  struct alignas(uint4) node_part {
    Code codes[lane_codes];

    [[nodiscard]] LANEWISE_DEVICE neighbours<Code> nearest(Code target) const {
      neighbours<Code> found{0, codes[0], codes[lane_codes - 1]};
#pragma unroll
      for (uint32_t i = 1; i < lane_codes; ++i) {
        const Code rising = codes[i];
        const Code falling = codes[lane_codes - 1 - i];
        found.low = rising < target ? rising : found.low;
        found.high = falling < target ? found.high : falling;
      }
      return found;
    }
  };

  static LANEWISE_DEVICE int member() { return static_cast<int>(threadIdx.x % Lanes); }

  template <class T>
  static LANEWISE_DEVICE T from_member(T value, int which) {
    return __shfl_sync(~0U, value, which, Lanes);
  }

  // Every member holds all of the team's searches.
  struct team_search {
    Code targets[Lanes];
    uint32_t nodes[Lanes];
    node_part parts[Lanes];
    uint32_t counts;  // a byte for each search: the codes of its node that are below its target

    [[nodiscard]] LANEWISE_DEVICE uint32_t count(int turn) const { return counts >> (8 * turn) & 0xff; }

    template <bool Transient = false>
    LANEWISE_DEVICE void compare(const Code* row) {
      // A size that the compiler cannot see through keeps each address to one multiply-add.
      const uint32_t node_bytes = opaque(Lanes * sizeof(uint4));
      const auto* const mine = reinterpret_cast<const std::byte*>(row + member() * lane_codes);
#pragma unroll
      for (int turn = 0; turn < Lanes; ++turn) {
        const auto* const part = reinterpret_cast<const uint4*>(mine + uint64_t{nodes[turn]} * node_bytes);
        const uint4 words = Transient ? __ldcs(part) : *part;
        memcpy(&parts[turn], &words, sizeof words);
      }
      counts = 0;
#pragma unroll
      for (int turn = 0; turn < Lanes; ++turn) {
#pragma unroll
        for (const Code code : parts[turn].codes) add_if_below(counts, 1U << (8 * turn), code, targets[turn]);
      }
#pragma unroll
      for (int bit = 1; bit < Lanes; bit *= 2) counts += __shfl_xor_sync(~0U, counts, bit);
    }

    [[nodiscard]] LANEWISE_DEVICE uint64_t own_below() const {
      uint32_t node = nodes[0];
#pragma unroll
      for (int turn = 1; turn < Lanes; ++turn) node = turn == member() ? nodes[turn] : node;
      return uint64_t{node} * node_codes + count(member());
    }
  };

  [[nodiscard]] LANEWISE_DEVICE team_search descend(Code target) const {
    const uint32_t node = top.count_below(target);
    team_search team;
#pragma unroll
    for (int turn = 0; turn < Lanes; ++turn) {
      team.targets[turn] = from_member(target, turn);
      team.nodes[turn] = from_member(node, turn);
    }
#pragma unroll 1
    for (int level = levels - 1; level > 0; --level) {
      team.compare(rows[level]);
#pragma unroll
      for (int turn = 0; turn < Lanes; ++turn)
        team.nodes[turn] = team.nodes[turn] * node_codes + team.count(turn);
    }
    if (transient_leaves) {
      team.template compare<true>(rows[0]);
    } else {
      team.compare(rows[0]);
    }
    return team;
  }
};

}  // namespace lanewise::detail::gpu

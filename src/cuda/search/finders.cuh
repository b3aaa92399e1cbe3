// How a warp finds its 32 targets in each layout. Every way starts in a binary tree in shared memory.
//
// A finder has `load_top`, for the whole block, and `count_below`, for a whole warp. Those that serve a CDF
// also have `surround`.
#pragma once

#include "cuda/hardware.cuh"
#include "lanewise/search_view.hpp"

namespace lanewise::detail::gpu {

template <class Code>
struct neighbours {
  uint64_t below;  // the number of codes below the target
  Code low;        // the last of them, if any
  Code high;       // the next, if any
};

/// A full binary tree in shared memory, breadth first: the first levels then have no bank conflicts, while a
/// sorted array of 2^k codes would have the worst.
template <class Code>
struct top_tree {
  int levels;

  [[nodiscard]] constexpr uint32_t slots() const { return 1U << levels; }
  static LANEWISE_DEVICE Code* nodes() { return &shared_memory<Code>(); }

  /// The node of the `rank`th code, counting from 1.
  [[nodiscard]] LANEWISE_DEVICE Code& at_rank(uint32_t rank) const {
    return nodes()[(slots() + rank) >> __ffs(rank)];
  }

  template <class CodeOfRank>
  LANEWISE_DEVICE void load(const CodeOfRank& code_of_rank) const {
    constexpr uint32_t in_flight = 4;
    for (uint32_t first = threadIdx.x + 1; first < slots(); first += in_flight * blockDim.x) {
      Code codes[in_flight];
#pragma unroll
      for (uint32_t i = 0; i < in_flight; ++i) codes[i] = code_of_rank(first + i * blockDim.x);
#pragma unroll
      for (uint32_t i = 0; i < in_flight; ++i) {
        if (first + i * blockDim.x < slots()) at_rank(first + i * blockDim.x) = codes[i];
      }
    }
  }

  [[nodiscard]] LANEWISE_DEVICE uint32_t count_below(Code target) const {
    uint32_t node = 1;
#pragma unroll 4
    for (int level = 0; level < levels; ++level) node = eytzinger_shape::child(nodes(), node, target);
    return node - slots();
  }
};

/// Keys or codes in sorted order. The top holds the last of every `stride`, and bisection does the rest.
template <class Code>
struct sorted_finder {
  top_tree<Code> top;
  search_codec<Code> codec;
  const void* keys;
  uint64_t count;
  uint64_t stride;

  LANEWISE_DEVICE void load_top() const {
    top.load([&](uint32_t rank) { return code_at(rank * stride - 1); });
  }

  [[nodiscard]] LANEWISE_DEVICE uint64_t count_below(Code target) const {
    const Code targets[1] = {target};
    uint64_t below[1] = {top.count_below(target) * stride};
    bisect(stride, [&](uint64_t position) { return code_at(position); }, targets, below);
    return below[0];
  }

  /// Only for a stride of 1.
  [[nodiscard]] LANEWISE_DEVICE neighbours<Code> surround(Code target) const {
    const uint32_t below = top.count_below(target);
    return {below, top.at_rank(greater(below, 1U)), top.at_rank(lesser(below + 1, top.slots() - 1))};
  }

 private:
  [[nodiscard]] LANEWISE_DEVICE Code code_at(uint64_t position) const {
    return position < count ? codec.load(keys, position) : codec.all_ones;
  }
};

template <class Code>
struct eytzinger_finder {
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
  static constexpr int most_levels = 17;

  top_tree<Code> top;
  const Code* top_row;  // the level that `top` holds
  uint32_t top_codes;
  int levels;  // below that one
  const Code* rows[most_levels];
  uint64_t warm_bytes;  // of the rows, to be fetched into the cache at the start

  LANEWISE_DEVICE void load_top() const {
    constexpr uint64_t line = 128;
    const auto* const bytes = reinterpret_cast<const std::byte*>(rows[0]);
    for (uint64_t at = (threadIdx.x * gridDim.x + blockIdx.x) * line; at < warm_bytes;
         at += gridDim.x * blockDim.x * line) {
      prefetch(bytes + at, bytes + at + 1);
    }
    top.load([&](uint32_t rank) { return rank <= top_codes ? top_row[rank - 1] : ~Code{0}; });
  }

  [[nodiscard]] LANEWISE_DEVICE uint64_t count_below(Code target) const {
    return descend(target).own_below();
  }

  [[nodiscard]] LANEWISE_DEVICE neighbours<Code> surround(Code target) const {
    const team_search leaf = descend(target);
    neighbours<Code> found{leaf.own_below(), 0, 0};
#pragma unroll
    for (int turn = 0; turn < Lanes; ++turn) {
      const Code low = leaf.code_in(turn, leaf.count(turn) - 1);
      const Code high = leaf.code_in(turn, leaf.count(turn));
      if (turn == member()) found = {found.below, low, high};
    }
    if (found.below % node_codes == 0 && found.below != 0) found.low = rows[0][found.below - 1];
    return found;
  }

 private:
  struct alignas(uint4) node_part {
    Code codes[lane_codes];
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

    LANEWISE_DEVICE void compare(const Code* row) {
      const uint4* const mine = reinterpret_cast<const uint4*>(row) + member();
#pragma unroll
      for (int turn = 0; turn < Lanes; ++turn) {
        const uint4 words = mine[uint64_t{nodes[turn]} * Lanes];
        memcpy(&parts[turn], &words, sizeof words);
      }
      counts = 0;
#pragma unroll
      for (int turn = 0; turn < Lanes; ++turn) {
#pragma unroll
        for (const Code code : parts[turn].codes) counts += code < targets[turn] ? 1U << (8 * turn) : 0;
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

    [[nodiscard]] LANEWISE_DEVICE Code code_in(int turn, uint32_t slot) const {
      Code code = 0;
#pragma unroll
      for (uint32_t i = 0; i < lane_codes; ++i) {
        const Code candidate = parts[turn].codes[i];  // read on every path, or the parts go to local memory
        code |= slot % lane_codes == i ? candidate : 0;
      }
      return from_member(code, static_cast<int>(slot / lane_codes % Lanes));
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
    team.compare(rows[0]);
    return team;
  }
};

}  // namespace lanewise::detail::gpu

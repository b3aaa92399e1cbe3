// How a search index lies in memory, and the walks over it that the host, the library's kernels and users'
// kernels share. An index holds codes: unsigned integers that rise with the keys.
#pragma once

#include <cstdint>

#include "lanewise/keys.hpp"

#if defined(__CUDACC__)
#define LANEWISE_HOST_DEVICE __host__ __device__ inline
#else
#define LANEWISE_HOST_DEVICE inline
#endif

namespace lanewise {

/// Every layout gives the same results.
enum class search_layout : std::uint8_t {
  sorted,     // the keys as they came
  eytzinger,  // a binary tree, breadth first
  tree_32,    // the sorted keys under a tree of 32-byte nodes
  tree_64,    // likewise, with nodes of 64 bytes; the fastest
};

namespace detail {

/// Moves each position on by the number of codes from there that are below its target, which must be less
/// than `outcomes`. Searches in a batch advance together, so that their waits for memory overlap.
template <class Count, class Code, int Batch, class CodeAt>
LANEWISE_HOST_DEVICE void bisect(Count outcomes, const CodeAt& code_at, const Code (&targets)[Batch],
                                 Count (&positions)[Batch]) {
  while (outcomes > 1) {
    const Count half = outcomes / 2;
    for (int i = 0; i < Batch; ++i) {
      positions[i] += half & (Count{0} - Count{code_at(positions[i] + half - 1) < targets[i]});
    }
    outcomes -= half;
  }
}

/// A complete binary tree, with the root at 1 and the children of n at 2n and 2n + 1.
struct eytzinger_shape {
  std::uint64_t count;  // at least 1
  int levels;           // all but the last are full

  template <class Code, class Node>
  LANEWISE_HOST_DEVICE static Node child(const Code* tree, Node node, Code target) {
    return 2 * node + Node{tree[node] < target};
  }

  /// Ends a search that has reached the last level, where `node` may be missing.
  template <class Code>
  [[nodiscard]] LANEWISE_HOST_DEVICE std::uint64_t finish(const Code* tree, std::uint64_t node,
                                                          Code target) const {
    const std::uint64_t gap = node - first_leaf();
    const bool present = node <= count;
    const std::uint64_t below = tree[present ? node : count] < target;
    return gap + (present ? gap + below : leaves());
  }

  /// Where a node's key stands in the sorted order.
  [[nodiscard]] LANEWISE_HOST_DEVICE std::uint64_t position_of(std::uint64_t node) const {
    // Shifted down to the level below the last, a node's gap is one more than its position in a full tree.
    std::uint64_t gap = 2 * node + 1;
    while (gap < 2 * first_leaf()) gap *= 2;
    gap -= 2 * first_leaf();
    return (gap <= 2 * leaves() ? gap : gap / 2 + leaves()) - 1;
  }

 private:
  [[nodiscard]] LANEWISE_HOST_DEVICE std::uint64_t first_leaf() const {
    return std::uint64_t{1} << (levels - 1);
  }
  [[nodiscard]] LANEWISE_HOST_DEVICE std::uint64_t leaves() const { return count + 1 - first_leaf(); }
};

/// In a tree, level 0 is the sorted codes, and each next level follows it with the last code of every node
/// but the last. Levels are padded to whole nodes with all ones, which is below no target. So no search
/// leaves the tree, even if the keys were not sorted.
struct index_shape {
  search_layout layout = search_layout::sorted;
  int node_bits = 0;  // a tree's nodes have 2^node_bits codes
  int levels = 0;
  std::uint64_t count = 0;    // of keys
  std::uint64_t entries = 0;  // of codes

  [[nodiscard]] LANEWISE_HOST_DEVICE eytzinger_shape eytzinger() const { return {count, levels}; }

  /// The codes of a level above 0, without its padding.
  [[nodiscard]] LANEWISE_HOST_DEVICE std::uint64_t separators(int level) const {
    return (count - 1) >> (level * node_bits);
  }
  [[nodiscard]] LANEWISE_HOST_DEVICE std::uint64_t level_entries(int level) const {
    return (separators(level + 1) + 1) << node_bits;
  }

  /// The sorted position of the key that an entry holds; `count` or more for padding.
  [[nodiscard]] LANEWISE_HOST_DEVICE std::uint64_t position_of(std::uint64_t entry) const {
    if (layout == search_layout::sorted) return entry;
    if (layout == search_layout::eytzinger) return entry == 0 ? count : eytzinger().position_of(entry);
    int level = 0;
    for (; entry >= level_entries(level); ++level) entry -= level_entries(level);
    return level > 0 && entry >= separators(level) ? count : ((entry + 1) << (level * node_bits)) - 1;
  }

  /// For each target, the number of codes below it.
  template <class Code, int Batch>
  LANEWISE_HOST_DEVICE void count_below(const Code* codes, const Code (&targets)[Batch],
                                        std::uint64_t (&positions)[Batch]) const {
    for (std::uint64_t& position : positions) position = layout == search_layout::eytzinger ? 1 : 0;
    if (layout == search_layout::sorted) {
      bisect(count + 1, [codes](std::uint64_t at) { return codes[at]; }, targets, positions);
    } else if (layout == search_layout::eytzinger) {
      for (int level = 1; level < levels; ++level) {
        for (int i = 0; i < Batch; ++i)
          positions[i] = eytzinger_shape::child(codes, positions[i], targets[i]);
      }
      for (int i = 0; i < Batch; ++i) positions[i] = eytzinger().finish(codes, positions[i], targets[i]);
    } else {
      const Code* row = codes + entries;
      for (int level = levels - 1; level >= 0; --level) {
        row -= level_entries(level);
        for (std::uint64_t& position : positions) position <<= node_bits;
        // Only the last leaf can be wholly below a target: any other node would not have been chosen.
        const std::uint64_t outcomes = (std::uint64_t{1} << node_bits) + (level == 0 ? 1 : 0);
        bisect(outcomes, [row](std::uint64_t at) { return row[at]; }, targets, positions);
      }
    }
  }
};

}  // namespace detail
}  // namespace lanewise

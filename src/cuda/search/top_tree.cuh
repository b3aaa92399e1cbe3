// The first steps of every search: a full binary tree in shared memory. It is breadth first, so that its
// upper levels have no bank conflicts; a sorted array of 2^k codes would have the worst.
#pragma once

#include "cuda/hardware.cuh"

namespace lanewise::detail::gpu {

/// A predicated add. Left to itself the compiler selects and then combines, both on the integer unit, which
/// is what limits a search.
template <class Code>
LANEWISE_DEVICE void add_if_below(uint32_t& sum, uint32_t amount, Code code, Code target) {
#if LANEWISE_ARCHITECTURE > 0
  if constexpr (sizeof(Code) == 8) {  // NOLINT(bugprone-branch-clone): the instructions differ
    asm("{.reg .pred p; setp.lt.u64 p, %1, %2; @p add.u32 %0, %0, %3;}"
        : "+r"(sum)
        : "l"(code), "l"(target), "r"(amount));
  } else {
    asm("{.reg .pred p; setp.lt.u32 p, %1, %2; @p add.u32 %0, %0, %3;}"
        : "+r"(sum)
        : "r"(code), "r"(target), "r"(amount));
  }
#else
  if (code < target) sum += amount;
#endif
}

template <class Code>
struct top_tree {
  int levels;

  [[nodiscard]] constexpr uint32_t slots() const { return 1U << levels; }
  static LANEWISE_DEVICE Code* nodes() { return &shared_memory<Code>(); }

  /// The node of the `rank`th code, counting from 1.
  [[nodiscard]] LANEWISE_DEVICE Code& at_rank(uint32_t rank) const {
    return nodes()[(slots() + rank) >> __ffs(rank)];
  }

  /// `code_of_rank` is also asked for ranks past the last.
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
    uint32_t offset = sizeof(Code);  // of the node, in bytes
    const auto descend = [&](int steps) {
#pragma unroll
      for (int step = 0; step < steps; ++step) {
        const Code code = *reinterpret_cast<const Code*>(&shared_memory<std::byte>() + offset);
        offset *= 2;
        add_if_below(offset, sizeof(Code), code, target);
      }
    };
    // A stretch of known length for each bit of the count, so that it can be unrolled.
#pragma unroll
    for (int steps = 8; steps > 0; steps /= 2) {
      if ((levels & steps) != 0) descend(steps);
    }
    return offset / static_cast<uint32_t>(sizeof(Code)) - slots();
  }

  static constexpr int most_levels = 15;
};

}  // namespace lanewise::detail::gpu

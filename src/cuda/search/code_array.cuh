// Keys in global memory, read as codes.
#pragma once

#include "cuda/hardware.cuh"
#include "lanewise/search_view.hpp"

namespace lanewise::detail::gpu {

inline constexpr uint32_t warp_lanes = group::cuda_warp::size;

LANEWISE_DEVICE void prefetch_line([[maybe_unused]] const void* global) {
#if LANEWISE_ARCHITECTURE > 0
  asm volatile("prefetch.global.L2 [%0];" ::"l"(global));
#endif
}

template <class Code>
struct neighbours {
  uint64_t below;  // the number of codes below a target
  Code low;        // the last of them, if any
  Code high;       // the next, if any
};

template <class Code>
struct code_array {
  const void* keys = nullptr;
  uint64_t count = 0;
  search_codec<Code> codec;

  [[nodiscard]] LANEWISE_DEVICE Code bits_at(uint64_t position) const {
    return codec.load_bits(keys, position);
  }
  LANEWISE_DEVICE Code operator[](uint64_t position) const { return codec.load(keys, position); }

  [[nodiscard]] LANEWISE_DEVICE const std::byte* address_of(uint64_t position) const {
    return static_cast<const std::byte*>(keys) + position * (sizeof(Code) == 8 ? 8 : codec.key_bytes);
  }

  [[nodiscard]] LANEWISE_DEVICE code_array from(uint64_t position) const {
    return {address_of(position), count - position, codec};
  }

  /// For a result that is known to be one of `outcomes` from `first` on, none of them past `count`. Ranges
  /// over `longest_bisected` are cut in four, which halves the waits for memory and adds half to the loads.
  template <class Count>
  [[nodiscard]] LANEWISE_DEVICE uint64_t count_below(uint64_t first, Count outcomes,
                                                     uint32_t longest_bisected, Code target) const {
    while (outcomes > longest_bisected) {
      const Count quarter = outcomes / 4;
      Code bits[3];
#pragma unroll
      for (uint32_t i = 0; i < 3; ++i) bits[i] = bits_at(first + (i + 1) * quarter - 1);
      Count skipped = 0;
#pragma unroll
      for (const Code probe : bits) skipped += codec.encode(probe) < target ? quarter : 0;
      first += skipped;
      outcomes -= 3 * quarter;
    }
    return bisected(first, static_cast<uint32_t>(outcomes), target);
  }

  [[nodiscard]] LANEWISE_DEVICE neighbours<Code> around(uint64_t below) const {
    return {below, (*this)[greater<uint64_t>(below, 1) - 1], (*this)[lesser(below, count - 1)]};
  }

 private:
  [[nodiscard]] LANEWISE_DEVICE uint64_t bisected(uint64_t first, uint32_t outcomes, Code target) const {
    const code_array window = from(first);
    uint32_t below[1] = {0};
    if (codec.infinity == 0 && codec.key_bytes == sizeof(Code)) {
      // Whole integers have a loop of their own, without the codec's branches.
      const auto* const words = static_cast<const Code*>(window.keys);
      bisect(outcomes, [&](uint32_t position) { return words[position] ^ codec.sign; }, {target}, below);
    } else {
      bisect(outcomes, [&](uint32_t position) { return window[position]; }, {target}, below);
    }
    return first + below[0];
  }
};

}  // namespace lanewise::detail::gpu

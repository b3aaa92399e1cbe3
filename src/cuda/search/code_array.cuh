// Keys in global memory, read as codes.
#pragma once

#include "cuda/hardware.cuh"
#include "lanewise/search_view.hpp"

namespace lanewise::detail::gpu {

inline constexpr uint32_t warp_lanes = group::cuda_warp::size;
inline constexpr uint32_t line_bytes = 64;  // that one miss or prefetch brings from memory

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

  /// For a result from `first` to `last`, among keys that are not in the cache. Memory sends a whole line for
  /// each probe, so the last steps read both ends of it, and stop at the first line that spans the target.
  [[nodiscard]] LANEWISE_DEVICE uint64_t count_below_by_lines(uint64_t first, uint64_t last,
                                                              Code target) const {
    constexpr uint32_t line_keys = line_bytes / sizeof(Code);
    constexpr uint32_t near = 16 * line_keys;  // in a longer range a line seldom spans the target
    while (last - first >= 1U << 31) {
      const uint64_t middle = (first + last) / 2;
      const bool past = (*this)[middle] < target;
      first = past ? middle + 1 : first;
      last = past ? last : middle;
    }
    const auto skew =
        static_cast<uint32_t>(reinterpret_cast<std::uintptr_t>(address_of(first)) / sizeof(Code));
    return search_from(first, [&](const auto& code_at) {
      uint32_t low = 0;
      auto high = static_cast<uint32_t>(last - first);
      const auto middle_line_end = [&] { return (((low + high) / 2 + skew) | (line_keys - 1)) - skew; };
      while (high - low > near) {
        const uint32_t end = middle_line_end();
        const bool past = code_at(end) < target;
        low = past ? end + 1 : low;
        high = past ? high : end;
      }
      while (high - low >= line_keys) {
        const uint32_t end = lesser(middle_line_end(), high - 1);
        const uint32_t start = greater(middle_line_end(), low + line_keys - 1) - (line_keys - 1);
        const bool past_start = code_at(start) < target;
        const bool past_end = code_at(end) < target;
        low = past_end ? end + 1 : past_start ? start + 1 : low;
        high = past_end ? high : past_start ? end : start;
      }
      uint32_t below[1] = {low};
      bisect(high - low + 1, code_at, {target}, below);
      return below[0];
    });
  }

  [[nodiscard]] LANEWISE_DEVICE neighbours<Code> around(uint64_t below) const {
    return {below, (*this)[greater<uint64_t>(below, 1) - 1], (*this)[lesser(below, count - 1)]};
  }

 private:
  /// Calls `search` with a function from a distance past `first` to the code there.
  template <class Search>
  [[nodiscard]] LANEWISE_DEVICE uint64_t search_from(uint64_t first, const Search& search) const {
    const code_array window = from(first);
    if (codec.infinity == 0 && codec.key_bytes == sizeof(Code)) {
      // Whole integers have a loop of their own, without the codec's branches.
      const auto* const words = static_cast<const Code*>(window.keys);
      return first + search([&](uint32_t position) { return words[position] ^ codec.sign; });
    }
    return first + search([&](uint32_t position) { return window[position]; });
  }

  [[nodiscard]] LANEWISE_DEVICE uint64_t bisected(uint64_t first, uint32_t outcomes, Code target) const {
    return search_from(first, [&](const auto& code_at) {
      uint32_t below[1] = {0};
      bisect(outcomes, code_at, {target}, below);
      return below[0];
    });
  }
};

}  // namespace lanewise::detail::gpu

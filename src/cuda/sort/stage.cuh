// Items in shared memory, in the forms that a block sorts them in.
#pragma once

#include <type_traits>

#include "cuda/hardware.cuh"

namespace lanewise::detail::gpu {

/// Entries before the first item and after the last: room for sentinels.
inline constexpr int stage_front = 32;
inline constexpr int stage_back = 40;

// A stage orders items by code and then by tag. The lower half of a tag is the item's origin, the number
// that it was read as. The stages for segments put the upper half, the segment's start, before all else.

/// Bare codes.
template <class Code>
class code_stage {
 public:
  static constexpr int item_bytes = sizeof(Code);
  static constexpr bool has_origins = false;

  LANEWISE_DEVICE code_stage(std::byte* memory, int /*capacity*/)
      : codes_(reinterpret_cast<Code*>(memory) + stage_front) {}

  static LANEWISE_DEVICE Code item_of(Code code, uint32_t /*tag*/) { return code; }

  [[nodiscard]] LANEWISE_DEVICE Code load(int i) const { return codes_[i]; }
  [[nodiscard]] LANEWISE_DEVICE Code code(int i) const { return codes_[i]; }
  LANEWISE_DEVICE void store(int i, Code item) const { codes_[i] = item; }
  LANEWISE_DEVICE void store(int i, Code code, uint32_t /*tag*/) const { codes_[i] = code; }

 private:
  Code* codes_;
};

/// 32-bit codes and their tags in one number.
template <bool Segmented>
class packed_stage {
 public:
  static constexpr int item_bytes = sizeof(uint64_t);
  static constexpr bool has_origins = true;

  LANEWISE_DEVICE packed_stage(std::byte* memory, int capacity) : items_(memory, capacity) {}

  static LANEWISE_DEVICE uint64_t item_of(uint32_t code, uint32_t tag) {
    if constexpr (!Segmented) return uint64_t{code} << 32 | tag;
    return uint64_t{(tag & 0xffff0000) | code >> 16} << 32 | (code << 16 | (tag & 0xffff));
  }
  static LANEWISE_DEVICE uint32_t origin_of(uint64_t item) {
    return Segmented ? item & 0xffff : static_cast<uint32_t>(item);
  }

  [[nodiscard]] LANEWISE_DEVICE uint64_t load(int i) const { return items_.load(i); }
  [[nodiscard]] LANEWISE_DEVICE uint32_t code(int i) const {
    return static_cast<uint32_t>(load(i) >> (Segmented ? 16 : 32));
  }
  [[nodiscard]] LANEWISE_DEVICE uint32_t origin(int i) const { return origin_of(load(i)); }
  LANEWISE_DEVICE void store(int i, uint64_t item) const { items_.store(i, item); }
  LANEWISE_DEVICE void store(int i, uint32_t code, uint32_t tag) const { store(i, item_of(code, tag)); }

 private:
  code_stage<uint64_t> items_;
};

/// A number too wide for one register pair.
struct wide_item {
  uint64_t high;
  uint32_t low;

  LANEWISE_DEVICE bool operator<(const wide_item& other) const {
    return (high < other.high) | ((high == other.high) & (low < other.low));
  }

  template <class Move>
  [[nodiscard]] LANEWISE_DEVICE wide_item by_parts(Move move) const {
    return {move(high), move(low)};
  }
};

/// 64-bit codes and their tags in two arrays.
template <bool Segmented>
class split_stage {
  using low_type = std::conditional_t<Segmented, uint32_t, uint16_t>;

 public:
  static constexpr int item_bytes = sizeof(uint64_t) + sizeof(low_type);
  static constexpr bool has_origins = true;

  LANEWISE_DEVICE split_stage(std::byte* memory, int capacity)
      : highs_(reinterpret_cast<uint64_t*>(memory) + stage_front),
        lows_(reinterpret_cast<low_type*>(highs_ + capacity + stage_back) + stage_front) {}

  static LANEWISE_DEVICE wide_item item_of(uint64_t code, uint32_t tag) {
    if constexpr (!Segmented) return {code, tag};
    return {uint64_t{tag >> 16} << 48 | code >> 16, static_cast<uint32_t>(code) << 16 | (tag & 0xffff)};
  }
  static LANEWISE_DEVICE uint32_t origin_of(const wide_item& item) { return item.low & 0xffff; }

  [[nodiscard]] LANEWISE_DEVICE wide_item load(int i) const { return {highs_[i], lows_[i]}; }
  [[nodiscard]] LANEWISE_DEVICE uint64_t code(int i) const {
    return Segmented ? highs_[i] << 16 | uint32_t{lows_[i]} >> 16 : highs_[i];
  }
  [[nodiscard]] LANEWISE_DEVICE uint32_t origin(int i) const { return lows_[i] & 0xffff; }
  LANEWISE_DEVICE void store(int i, uint64_t code, uint32_t tag) const { store(i, item_of(code, tag)); }
  LANEWISE_DEVICE void store(int i, wide_item item) const {
    highs_[i] = item.high;
    lows_[i] = static_cast<low_type>(item.low);
  }

 private:
  uint64_t* highs_;
  low_type* lows_;
};

template <class Code, bool Segmented>
using tagged_stage = std::conditional_t<sizeof(Code) == 4, packed_stage<Segmented>, split_stage<Segmented>>;

template <class Code, bool Stable>
using sort_stage = std::conditional_t<Stable, tagged_stage<Code, false>, code_stage<Code>>;

template <class Code>
using segment_stage = tagged_stage<Code, true>;

/// A kernel's shared memory: its `Storage`, then a `Stage`, then the values.
template <class Storage, class Stage>
struct shared_layout {
  static constexpr std::size_t stage_offset = round_up(sizeof(Storage), std::size_t{16});

  static constexpr std::size_t bytes(std::size_t capacity, std::size_t value_bytes) {
    return stage_offset + (stage_front + capacity + stage_back) * Stage::item_bytes + capacity * value_bytes;
  }

  static LANEWISE_DEVICE Storage& storage() { return shared_memory<Storage>(); }
  static LANEWISE_DEVICE std::byte* stage_memory() { return &shared_memory<std::byte>() + stage_offset; }
  static LANEWISE_DEVICE std::byte* value_memory(int capacity) {
    return stage_memory() + (stage_front + capacity + stage_back) * Stage::item_bytes;
  }
};

/// Puts the sentinels that sorting by windows needs round `count` items.
template <class Code, class Block, class Stage>
LANEWISE_DEVICE void place_sentinels(Block block, const Stage& stage, int count) {
  if (block.thread() >= stage_front) return;
  stage.store(-1 - block.thread(), Code{0}, 0);
  stage.store(count + block.thread(), static_cast<Code>(~Code{0}), ~uint32_t{0});
}

}  // namespace lanewise::detail::gpu

// Items in shared memory, in the three forms that a block sorts them in.
#pragma once

#include <type_traits>

#include "cuda/hardware.cuh"

namespace lanewise::detail::gpu {

/// Entries before the first item and after the last: room for sentinels.
inline constexpr int stage_front = 32;
inline constexpr int stage_back = 40;

/// Bare codes.
template <class Code>
class code_stage {
 public:
  static constexpr int item_bytes = sizeof(Code);

  LANEWISE_DEVICE code_stage(std::byte* memory, int /*capacity*/)
      : codes_(reinterpret_cast<Code*>(memory) + stage_front) {}

  [[nodiscard]] LANEWISE_DEVICE Code load(int i) const { return codes_[i]; }
  [[nodiscard]] LANEWISE_DEVICE Code code(int i) const { return codes_[i]; }
  LANEWISE_DEVICE void store(int i, Code item) const { codes_[i] = item; }
  LANEWISE_DEVICE void store(int i, Code code, uint32_t /*origin*/) const { codes_[i] = code; }

 private:
  Code* codes_;
};

/// 32-bit codes above the numbers they were read as, which break ties.
class packed_stage : public code_stage<uint64_t> {
 public:
  using code_stage::code_stage;
  using code_stage::store;

  [[nodiscard]] LANEWISE_DEVICE uint32_t code(int i) const { return static_cast<uint32_t>(load(i) >> 32); }
  [[nodiscard]] LANEWISE_DEVICE uint32_t origin(int i) const { return static_cast<uint32_t>(load(i)); }
  LANEWISE_DEVICE void store(int i, uint32_t code, uint32_t origin) const {
    store(i, uint64_t{code} << 32 | origin);
  }
};

/// 64-bit codes, and beside them the numbers they were read as.
class split_stage {
 public:
  static constexpr int item_bytes = sizeof(uint64_t) + sizeof(uint16_t);

  struct item {
    uint64_t code;
    uint32_t origin;

    LANEWISE_DEVICE bool operator<(const item& other) const {
      return (code < other.code) | ((code == other.code) & (origin < other.origin));
    }
  };

  LANEWISE_DEVICE split_stage(std::byte* memory, int capacity)
      : codes_(reinterpret_cast<uint64_t*>(memory) + stage_front),
        origins_(reinterpret_cast<uint16_t*>(codes_ + capacity + stage_back) + stage_front) {}

  [[nodiscard]] LANEWISE_DEVICE item load(int i) const { return {codes_[i], origins_[i]}; }
  [[nodiscard]] LANEWISE_DEVICE uint64_t code(int i) const { return codes_[i]; }
  [[nodiscard]] LANEWISE_DEVICE uint32_t origin(int i) const { return origins_[i]; }
  LANEWISE_DEVICE void store(int i, item value) const { store(i, value.code, value.origin); }
  LANEWISE_DEVICE void store(int i, uint64_t code, uint32_t origin) const {
    codes_[i] = code;
    origins_[i] = static_cast<uint16_t>(origin);
  }

 private:
  uint64_t* codes_;
  uint16_t* origins_;
};

template <class Code, bool Stable>
using sort_stage = std::conditional_t<!Stable, code_stage<Code>,
                                      std::conditional_t<sizeof(Code) == 4, packed_stage, split_stage>>;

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
  stage.store(count + block.thread(), static_cast<Code>(~Code{0}), 0xffff);
}

}  // namespace lanewise::detail::gpu

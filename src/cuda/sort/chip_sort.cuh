// Loads up to a block's worth of items, sorts them on chip and writes them out.
#pragma once

#include "cuda/sort/block_sort.cuh"
#include "cuda/sort/sort_run.cuh"
#include "cuda/sort/transfer.cuh"

namespace lanewise::detail::gpu {

/// What a kernel that sorts on chip reads and writes.
template <class Code>
struct chip_job {
  key_codec<Code> codec;
  bool canonical;
  bool keys_wanted;
  bool decoded;  // whether keys are written as keys, or left as codes
  int capacity;  // of a block, in items
  value_format values;
  index_format indices;
  item_source source;
  item_columns out;

  /// From the input to the output, for the slab at `start`.
  static chip_job of(const sort_run& run, uint64_t start, uint32_t capacity) {
    const column_job& job = run.job;
    return {.codec = {job.key, job.order},
            .canonical = run.canonical(),
            .keys_wanted = job.keys_wanted,
            .decoded = true,
            .capacity = static_cast<int>(capacity),
            .values = run.values,
            .indices = index_format::of(job.numbered ? job.value_bytes : 0, start, job.index_row_length),
            .source = {job.in.from(start), false, job.numbered},
            .out = job.out.from(start)};
  }

  template <class Block, class CodeAt>
  LANEWISE_DEVICE void write_keys(Block block, int count, column to, CodeAt code_at) const {
    codec.with_stored_type([&](auto zero) {
      if (!decoded || !codec.changes_bits()) {
        write_column<decltype(zero)>(block, count, to, code_at);
      } else {
        write_column<decltype(zero)>(block, count, to, [&](int i) { return codec.decode(code_at(i)); });
      }
    });
  }
};

/// The shared memory of such a kernel begins with this, and `Extra` is the kernel's own part.
template <class Code, class Stage, block_shape Shape, class Extra>
struct chip_sorter {
  using sorter_type = block_sorter<Code, Stage, Shape>;
  using block_type = typename sorter_type::block_type;
  using rows = typename sorter_type::rows;
  using layout = shared_layout<chip_sorter, Stage>;
  static constexpr block_shape shape = Shape;

  sorter_type sorter;
  Extra extra;
  // Set by the caller. They are needed only after the sort, which has no register to spare for them.
  uint32_t target;
  bool keys_wanted;

  template <class Locate>
  LANEWISE_DEVICE void sort(block_type block, const chip_job<Code>& job, const rows& tile, Locate locate) {
    sort(block, job, tile, locate, [&](const auto& codes, const Stage& stage) {
      sorter.sort(block, tile, codes, sorter.measure(block, tile, codes), stage);
    });
  }

  /// `order(codes, stage)` does the sorting.
  template <class Locate, class Order>
  LANEWISE_DEVICE void sort(block_type block, const chip_job<Code>& job, const rows& tile, Locate locate,
                            Order order) {
    const key_codec<Code>& codec = job.codec;
    const Stage stage(layout::stage_memory(), job.capacity);
    const value_stage values{layout::value_memory(job.capacity), job.values};

    Code codes[Shape.items];
    load_items<Stage::has_origins>(tile, codec, job.source, codes, values, locate);

    // Zeros and NaNs are sorted as one code each. Their own bits wait in the block's part of the output.
    bool parked = false;
    if (Stage::has_origins && job.canonical) {
      tile.each_row([&](int row) {
        const Code canonical = codec.order.canonical(codes[row]);
        if (keys_wanted && tile.holds(row) && codec.is_shared(canonical)) {
          codec.store(job.out.keys, target + tile.index(row), codes[row]);
          parked = true;
        }
        codes[row] = canonical;
      });
    }

    order(codes, stage);
    const item_columns out = job.out.from(target);

    if constexpr (Stage::has_origins) {
      finish_copies();
      if (block.any(parked)) restore_parked(block, codec, tile.count(), stage, out.keys);
      values.write(block, tile.count(), out.values, job.indices, [&](int i) { return stage.origin(i); });
    }
    if (keys_wanted) job.write_keys(block, tile.count(), out.keys, [&](int i) { return stage.code(i); });
  }

 private:
  static LANEWISE_DEVICE void restore_parked(block_type block, const key_codec<Code>& codec, int count,
                                             const Stage& stage, column parking) {
#pragma unroll 1
    for (int i = block.thread(); i < count; i += block.size) {
      if (codec.is_shared(stage.code(i)))
        stage.store(i, codec.load(parking, stage.origin(i)), stage.origin(i));
    }
    block.sync();
  }
};

}  // namespace lanewise::detail::gpu

// The last pass: each block sorts a piece on chip and writes it to the output. A short input
// is sorted in the same way, in tiles.
#pragma once

#include "cuda/sort/block_sort.cuh"
#include "cuda/sort/gather.cuh"
#include "cuda/sort/pieces.cuh"

namespace lanewise::detail::gpu {

template <class Code>
struct finish_arguments {
  key_codec<Code> codec;
  value_format values;
  item_source source;
  item_columns out;
  int capacity = 0;  // of a piece, in items

  // For a sort to indices, which travel as 32 bits from the start of their slab, and without keys.
  uint32_t index_bytes = 0;
  uint64_t index_base = 0;
  bool keys_wanted = true;

  uint32_t count = 0;   // of a short input, whose tiles hold `capacity` items
  bool decoded = true;  // whether keys are written as keys, or left as codes
  piece_list<Code> list;
};

template <class Code, bool Stable, block_shape Shape>
struct finisher {
  using sorter_type = block_sorter<Code, Stable, Shape>;
  using block_type = typename sorter_type::block_type;
  using rows = typename sorter_type::rows;
  using stage_type = typename sorter_type::stage_type;
  using layout = shared_layout<finisher, stage_type>;
  static constexpr block_shape shape = Shape;

  sorter_type sorter;
  piece_locator<block_type, Shape.items> locator;
  // Needed only after the sort, which has no register to spare for them.
  item_columns out;
  bool keys_wanted;
  uint32_t next_piece;

  /// `out` and `keys_wanted` must be set.
  template <class Locate>
  LANEWISE_DEVICE void sort(block_type block, const finish_arguments<Code>& arguments, const rows& tile,
                            Locate locate) {
    const key_codec<Code>& codec = arguments.codec;
    const stage_type stage(layout::stage_memory(), arguments.capacity);
    const value_stage values{layout::value_memory(arguments.capacity), arguments.values};

    Code codes[Shape.items];
    load_items<Stable>(tile, codec, arguments.source, codes, values, locate);

    // Zeros and NaNs are sorted as one code each. Their own bits wait in the piece's part of the output.
    bool parked = false;
    if (Stable && codec.order.is_float()) {
      tile.each_row([&](int row) {
        const Code canonical = codec.order.canonical(codes[row]);
        if (keys_wanted && tile.holds(row) && codec.is_shared(canonical)) {
          codec.store(out.keys, static_cast<uint32_t>(tile.index(row)), codes[row]);
          parked = true;
        }
        codes[row] = canonical;
      });
    }

    sorter.sort(block, tile, codes, sorter.measure(block, tile, codes), stage);

    if constexpr (Stable) {
      finish_copies();
      if (block.any(parked)) restore_parked(block, codec, tile.count(), stage, out.keys);
      write_values(block, arguments, tile.count(), stage, values, out.values);
    }
    if (keys_wanted) write_keys(block, codec, arguments.decoded, tile.count(), stage, out.keys);
  }

 private:
  static LANEWISE_DEVICE void restore_parked(block_type block, const key_codec<Code>& codec, int count,
                                             const stage_type& stage, column parking) {
#pragma unroll 1
    for (int i = block.thread(); i < count; i += block.size) {
      if (codec.is_shared(stage.code(i)))
        stage.store(i, codec.load(parking, stage.origin(i)), stage.origin(i));
    }
    block.sync();
  }

  static LANEWISE_DEVICE void write_keys(block_type block, const key_codec<Code>& codec, bool decoded,
                                         int count, const stage_type& stage, column out) {
    codec.with_stored_type([&](auto zero) {
      using stored = decltype(zero);
      if (!decoded || !codec.changes_bits()) {
        write_column<stored>(block, count, out, [&](int i) { return stage.code(i); });
      } else {
        write_column<stored>(block, count, out, [&](int i) { return codec.decode(stage.code(i)); });
      }
    });
  }

  static LANEWISE_DEVICE void write_values(block_type block, const finish_arguments<Code>& arguments,
                                           int count, const stage_type& stage, const value_stage& values,
                                           column out) {
    const auto index = [&](int i) { return arguments.index_base + values.words()[stage.origin(i)]; };
    if (arguments.index_bytes == 0) {
      values.write(block, count, out, [&](int i) { return stage.origin(i); });
    } else if (arguments.index_bytes == 4) {
      write_column<uint32_t>(block, count, out, index);
    } else {
      write_column<uint64_t>(block, count, out, index);
    }
  }
};

template <class Finisher, class Code>
__global__ void __launch_bounds__(Finisher::shape.threads, Finisher::shape.blocks)
    sort_tiles(const __grid_constant__ finish_arguments<Code> arguments) {
  const typename Finisher::block_type block;
  const uint32_t start = blockIdx.x * arguments.capacity;
  const typename Finisher::rows tile(block,
                                     lesser(static_cast<int>(arguments.count - start), arguments.capacity));
  release_next_kernel();
  Finisher& finisher = Finisher::layout::storage();
  if (block.thread() == 0) {
    finisher.out = arguments.out.from(start);
    finisher.keys_wanted = arguments.keys_wanted;
  }
  block.sync();
  finisher.sort(block, arguments, tile, by_index(tile, [&](int index) { return start + index; }));
}

template <class Finisher, class Code>
__global__ void __launch_bounds__(Finisher::shape.threads, Finisher::shape.blocks)
    finish_pieces(const __grid_constant__ finish_arguments<Code> arguments) {
  const typename Finisher::block_type block;
  Finisher& finisher = Finisher::layout::storage();
  auto* shifts = reinterpret_cast<uint32_t*>(Finisher::layout::stage_memory());
  release_next_kernel();
  wait_for_previous_kernel();

  // The grid is sized for the likely number of pieces, so most blocks take one.
#pragma unroll 1
  for (uint32_t number = blockIdx.x * arguments.list.pairing;;) {
    const piece part = arguments.list.take(block, number);
    if (part.count == 0) return;
    if (block.thread() == 0) {
      finisher.out = arguments.out.from(part.target);
      finisher.keys_wanted = arguments.keys_wanted || part.unfinished != 0;
      finisher.next_piece = number;
    }

    finisher.locator.build(block, part, arguments.list.last.table, arguments.source.columns, shifts);
    const typename Finisher::rows tile(block, static_cast<int>(part.count));
    finisher.sort(block, arguments, tile, [&](int first, auto& positions) {
      finisher.locator.locate(tile, shifts, first, positions);
    });
    number = finisher.next_piece;
    if (number == no_piece) return;
    block.sync();
  }
}

}  // namespace lanewise::detail::gpu

// One partition pass: each block rewrites a tile in bucket order and records where its buckets start.
#pragma once

#include "cuda/sort/gather.cuh"
#include "cuda/sort/stage.cuh"
#include "lanewise/group/counting.hpp"
#include "lanewise/group/settle.hpp"

namespace lanewise::detail::gpu {

struct tile_shape {
  int threads;
  int items;   // a thread
  int blocks;  // on one multiprocessor
};

template <class Code>
struct partition_arguments {
  key_codec<Code> codec;
  value_format values;
  item_source source;
  item_columns out;
  level<Code> own;

  uint32_t count = 0;  // on the first level, whose tiles are slices of the input
  bucket_table above;  // on the second, whose tiles are pieces of the first's buckets
  const piece* pieces = nullptr;
};

template <class Code, bool Stable, tile_shape Shape>
struct partitioner {
  using block_type = group::cuda_block<Shape.threads>;
  using rows = group::tile_rows<block_type, Shape.items>;
  using layout = shared_layout<partitioner, code_stage<Code>>;
  static constexpr tile_shape shape = Shape;
  static_assert(rows::overshoot <= stage_back && rows::capacity < 1 << 16);

  search_tables<Code> tables;
  group::bin_counters<block_type, most_buckets> counters;
  piece_locator<block_type, Shape.items> locator;

  /// Reads and writes tile number `blockIdx.x`, whose codes are loaded and whose values are on their way.
  LANEWISE_DEVICE void partition(block_type block, const partition_arguments<Code>& arguments, const rows& tile,
                                 const Code (&codes)[Shape.items], uint32_t parent, item_columns out) {
    const map_header<Code> header = arguments.own.maps[parent].header;
    const uint32_t buckets = arguments.own.parents[parent].buckets;
    counters.clear(block);
    if (header.searched != 0) fetch_tables(block, arguments.own.maps[parent].tables, buckets + (1U << header.steps));
    block.sync();

    uint32_t places[Shape.items] = {};
    if (Stable && arguments.codec.order.is_float()) {
      classify(header, tile, places, [&](int row) { return arguments.codec.order.canonical(codes[row]); });
    } else {
      classify(header, tile, places, [&](int row) { return codes[row]; });
    }
    tile.each_row([&](int row) { places[row] = counters.count(block, places[row], tile.holds(row)); });
    block.sync();
    counters.scan(block, Stable ? bucket_label : 0);
    block.sync();
    publish_starts(block, arguments.own.table, parent, buckets, tile.count());
    block.sync();
    counters.claim(block, tile, places, Stable ? group::claim_order::by_row : group::claim_order::any);

    if constexpr (Stable) {
      write_in_order(block, arguments, tile, codes, places, out);
    } else {
      const code_stage<Code> stage(layout::stage_memory(), 0);
      tile.each_item([&](int row) { stage.store(places[row], codes[row]); });
      block.sync();
      arguments.codec.with_stored_type([&](auto zero) {
#pragma unroll 4
        for (int i = block.thread(); i < tile.count(); i += block.size) {
          *out.keys.at<decltype(zero)>(static_cast<uint32_t>(i)) = static_cast<decltype(zero)>(stage.load(i));
        }
      });
    }
  }

  static LANEWISE_DEVICE value_stage staged_values(const partition_arguments<Code>& arguments) {
    return {layout::value_memory(static_cast<int>(arguments.own.table.tile_items)), arguments.values};
  }

 private:
  // In a stable sort a place carries its bucket in the upper half.
  static constexpr uint32_t bucket_label = 1 << 16;
  static constexpr uint32_t lower_half = bucket_label - 1;

  LANEWISE_DEVICE void fetch_tables(block_type block, const search_tables<Code>& from, uint32_t splitters) {
    for (uint32_t i = block.thread(); i < lesser(splitters, most_buckets); i += block.size) {
      tables.splitters[i] = from.splitters[i];
    }
    for (uint32_t i = block.thread(); i < guide_cells * sizeof(uint16_t) / sizeof(uint4); i += block.size) {
      reinterpret_cast<uint4*>(tables.guide)[i] = reinterpret_cast<const uint4*>(from.guide)[i];
    }
  }

  template <class CodeOf>
  LANEWISE_DEVICE void classify(const map_header<Code>& header, const rows& tile, uint32_t (&buckets)[Shape.items],
                                CodeOf code_of) const {
    tile.each_row([&](int row) { buckets[row] = header.cell(code_of(row)); });
    if (header.searched == 0) return;
    tile.each_row([&](int row) { buckets[row] = tables.guide[buckets[row]]; });
#pragma unroll 1
    for (uint32_t step = 1U << header.steps >> 1; step > 0; step /= 2) {
      const Code* last_of_step = tables.splitters + (step - 1);
      tile.each_row([&](int row) {
        if (last_of_step[buckets[row]] < code_of(row)) buckets[row] += step;
      });
    }
  }

  LANEWISE_DEVICE void publish_starts(block_type block, const bucket_table& table, uint32_t parent, uint32_t buckets,
                                      uint32_t count) {
    for (uint32_t bucket = block.thread(); bucket <= buckets; bucket += block.size) {
      const uint32_t start = bucket < buckets ? counters.counter(bucket) & lower_half : count;
      table.tile_starts[blockIdx.x * table.row + bucket] = static_cast<uint16_t>(start);
      atomicAdd(&table.parent_starts[parent * table.row + bucket], start);
    }
  }

  // Each item sends a tag of its bucket and its number to its place. The partition is stable exactly if the
  // tags then rise; they are sorted if not. Keys and values follow the tags.
  static LANEWISE_DEVICE void write_in_order(block_type block, const partition_arguments<Code>& arguments,
                                             const rows& tile, const Code (&codes)[Shape.items],
                                             uint32_t (&tags)[Shape.items], item_columns out) {
    const code_stage<uint32_t> tag_stage(layout::stage_memory(), 0);
    tile.each_item([&](int row) { tag_stage.store(tags[row] & lower_half, (tags[row] & ~lower_half) | tile.index(row)); });
    place_sentinels<uint32_t>(block, tag_stage, tile.count());
    block.sync();
#pragma unroll 1
    for (;;) {
      bool falls = false;
      tile.each_row([&](int row) {
        tags[row] = tag_stage.load(tile.index(row));
        falls |= tile.holds(row) & (tags[row] < tag_stage.load(tile.index(row) - 1));
      });
      if (!block.any(falls)) break;
      group::settle<5>(block, tag_stage, tile.count(), group::until_sorted);
    }

    const code_stage<Code> stage(layout::stage_memory(), 0);
    tile.each_item([&](int row) { stage.store(tile.index(row), codes[row]); });
    finish_copies();
    block.sync();

    tile.each_row([&](int row) { tags[row] = tile.holds(row) ? tags[row] & lower_half : 0; });
    const item_columns mine = out.from(static_cast<uint32_t>(tile.index(0)));
    const auto write_column = [&](column to, auto zero, auto read) {
      tile.each_row([&](int row) {
        const auto word = static_cast<decltype(zero)>(read(tags[row]));
        if (tile.holds(row)) *to.at<decltype(zero)>(static_cast<uint32_t>(row * rows::width)) = word;
      });
    };
    arguments.codec.with_stored_type([&](auto zero) {
      write_column(mine.keys, zero, [&](uint32_t origin) { return stage.load(origin); });
    });
    const value_stage values = staged_values(arguments);
    values.format.each_word(mine.values, [&](auto zero, column to, uint32_t offset) {
      const uint32_t bytes = fresh(values.format.bytes);
      write_column(to, zero, [&](uint32_t origin) {
        return *reinterpret_cast<const decltype(zero)*>(values.data + (origin * bytes + offset));
      });
    });
  }
};

template <class Partitioner, bool Stable, class Code>
__global__ void __launch_bounds__(Partitioner::shape.threads, Partitioner::shape.blocks)
    partition_tiles(const __grid_constant__ partition_arguments<Code> arguments) {
  const typename Partitioner::block_type block;
  Partitioner& partitioner = Partitioner::layout::storage();
  auto* shifts = reinterpret_cast<uint32_t*>(Partitioner::layout::stage_memory());
  const bool first_level = arguments.pieces == nullptr;
  release_next_kernel();

  piece part{};
  if (first_level) {
    part.target = blockIdx.x * arguments.own.table.tile_items;
    part.count = lesser(arguments.count - part.target, arguments.own.table.tile_items);
  } else {
    wait_for_previous_kernel();
    part = load_now(arguments.pieces + blockIdx.x);
    if (part.count == 0) return;
    partitioner.locator.build(block, part, arguments.above, shifts);
  }

  const typename Partitioner::rows tile(block, static_cast<int>(part.count));
  uint32_t positions[Partitioner::shape.items] = {};
  if (first_level) {
    tile.each_row([&](int row) { positions[row] = part.target + tile.index_or_last(row); });
  } else {
    partitioner.locator.locate(tile, shifts, positions);
  }
  Code codes[Partitioner::shape.items] = {};
  load_items<Stable>(tile, arguments.codec, arguments.source, positions, codes, Partitioner::staged_values(arguments));

  // The input is older than the sampling kernel, so it has been loading while that ran.
  if (first_level) wait_for_previous_kernel();
  partitioner.partition(block, arguments, tile, codes, part.parent, arguments.out.from(part.target));
}

}  // namespace lanewise::detail::gpu

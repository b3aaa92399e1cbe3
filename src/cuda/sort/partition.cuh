// One partition pass: each block rewrites a tile in bucket order and records where its buckets start.
#pragma once

#include "cuda/sort/gather.cuh"
#include "cuda/sort/stage.cuh"
#include "lanewise/group/counting.hpp"
#include "lanewise/group/windows.hpp"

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
  static_assert(rows::capacity < 1 << 16);

  search_tables<Code> tables;
  group::bin_counters<block_type, most_buckets> counters;
  piece_locator<block_type, Shape.items> locator;

  /// Reads and writes tile number `blockIdx.x`, whose codes are loaded and whose values are on their way.
  LANEWISE_DEVICE void partition(block_type block, const partition_arguments<Code>& arguments,
                                 const rows& tile, const Code (&codes)[Shape.items], uint32_t parent,
                                 item_columns out) {
    const map_header<Code> header = arguments.own.maps[parent].header;
    const uint32_t buckets = arguments.own.parents[parent].buckets;
    counters.clear(block);
    if (header.searched != 0)
      fetch_tables(block, arguments.own.maps[parent].tables, buckets + (1U << header.steps));
    block.sync();

    uint32_t tickets[Shape.items];
    group::discard(tickets);
    group::half_words<Shape.items> packed_tickets;
    tile.each_batch([&](int first) {
      uint32_t chosen[rows::batch];
      classify(arguments.codec, header, codes + first, chosen);
#pragma unroll
      for (int i = 0; i < rows::batch; ++i) {
        const uint32_t ticket = counters.ticket(chosen[i], tile.holds(first + i));
        counters.count(block, ticket);
        tickets[first + i] = ticket;
        packed_tickets.set(first + i, ticket);
      }
    });
    block.sync();
    // A tile of one bucket stays as it is, which spares its atomics a queue on one counter.
    const bool moves =
        !block.any(counters.scan(block, Stable ? bucket_label : 0) == static_cast<uint32_t>(tile.count()));
    publish_starts(block, arguments.own.table, parent, buckets, tile.count());
    block.sync();

    if constexpr (Stable) {
      if (moves) {
        counters.claim(block, tile, true, tickets);
        find_origins(block, tile, tickets);
      } else {
        tile.each_row([&](int row) { tickets[row] = tile.index(row); });
      }
      write_in_order(block, arguments, tile, codes, tickets, out);
    } else {
      const code_stage<Code> stage(layout::stage_memory(), 0);
      const auto put = [&](int row, uint32_t place) { stage.store(place, codes[row]); };
      if (moves) {
        counters.claim(block, tile, [&](int row) { return packed_tickets[row]; }, put);
      } else {
        tile.each_row([&](int row) { put(row, tile.index(row)); });
      }
      block.sync();
      arguments.codec.with_stored_type([&](auto zero) {
        write_column<decltype(zero)>(block, tile.count(), out.keys, [&](int i) { return stage.load(i); });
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

  LANEWISE_DEVICE void classify(const key_codec<Code>& codec, const map_header<Code>& header,
                                const Code* codes, uint32_t (&buckets)[rows::batch]) const {
    Code compared[rows::batch];
#pragma unroll
    for (int i = 0; i < rows::batch; ++i) compared[i] = codes[i];
    if (Stable && codec.order.is_float()) {
#pragma unroll
      for (Code& code : compared) code = codec.order.canonical(code);
    }
#pragma unroll
    for (int i = 0; i < rows::batch; ++i) buckets[i] = header.cell(compared[i]);
    if (header.searched == 0) return;
#pragma unroll
    for (uint32_t& bucket : buckets) bucket = tables.guide[bucket];
#pragma unroll 1
    for (uint32_t step = 1U << header.steps >> 1; step > 0; step /= 2) {
      const Code* last_of_step = tables.splitters + (step - 1);
#pragma unroll
      for (int i = 0; i < rows::batch; ++i) {
        if (last_of_step[buckets[i]] < compared[i]) buckets[i] += step;
      }
    }
  }

  LANEWISE_DEVICE void publish_starts(block_type block, const bucket_table& table, uint32_t parent,
                                      uint32_t buckets, uint32_t count) {
    for (uint32_t bucket = block.thread(); bucket <= buckets; bucket += block.size) {
      const uint32_t start = bucket < buckets ? counters.counter(bucket) & lower_half : count;
      table.start_in(blockIdx.x, bucket) = static_cast<uint16_t>(start);
      atomicAdd(&table.parent_starts[parent * table.row + bucket], start);
    }
  }

  // Replaces the place of each row's item by the number of the item that belongs at that row. Each item sends
  // a tag of its bucket and its number to its place; the partition is stable exactly if the tags then rise,
  // and they are sorted if not. Ends with a barrier.
  static LANEWISE_DEVICE void find_origins(block_type block, const rows& tile,
                                           uint32_t (&places)[Shape.items]) {
    const code_stage<uint32_t> tags(layout::stage_memory(), 0);
    tile.each_item([&](int row) {
      tags.store(places[row] & lower_half, (places[row] & ~lower_half) | tile.index(row));
    });
    place_sentinels<uint32_t>(block, tags, tile.count());
    block.sync();
#pragma unroll 1
    for (;;) {
      group::discard(places);
      bool falls = false;
      tile.each_row([&](int row) {
        const uint32_t tag = tags.load(tile.index(row));
        falls |= tile.holds(row) & (tag < tags.load(tile.index(row) - 1));
        places[row] = tile.holds(row) ? tag & lower_half : 0;
      });
      if (!block.any(falls)) return;
      group::sort_windows<5>(block, tags, tile.count());
      group::slide_windows<5>(block, tags, tile.count());
    }
  }

  static LANEWISE_DEVICE void write_in_order(block_type block, const partition_arguments<Code>& arguments,
                                             const rows& tile, const Code (&codes)[Shape.items],
                                             const uint32_t (&origins)[Shape.items], item_columns out) {
    const code_stage<Code> stage(layout::stage_memory(), 0);
    tile.each_row([&](int row) { stage.store(tile.index(row), codes[row]); });
    finish_copies();
    block.sync();

    const auto write_rows = [&](column to, auto zero, auto read) {
      using word = decltype(zero);
      tile.each_batch([&](int first) {
        word words[rows::batch];
#pragma unroll
        for (int i = 0; i < rows::batch; ++i) words[i] = static_cast<word>(read(origins[first + i]));
        const column from_here{to.at(static_cast<uint32_t>(tile.index(first))), to.stride};
#pragma unroll
        for (int i = 0; i < rows::batch; ++i) {
          if (tile.holds(first + i)) *from_here.at<word>(static_cast<uint32_t>(i * rows::width)) = words[i];
        }
      });
    };
    arguments.codec.with_stored_type(
        [&](auto zero) { write_rows(out.keys, zero, [&](uint32_t origin) { return stage.load(origin); }); });
    const value_stage values = staged_values(arguments);
    values.format.each_word(out.values, [&](auto zero, column to, uint32_t offset) {
      const uint32_t bytes = fresh(values.format.bytes);
      write_rows(to, zero, [&](uint32_t origin) {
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
    partitioner.locator.build(block, part, arguments.above, arguments.source.columns, shifts);
  }

  const typename Partitioner::rows tile(block, static_cast<int>(part.count));
  Code codes[Partitioner::shape.items];
  load_items<Stable>(tile, arguments.codec, arguments.source, codes, Partitioner::staged_values(arguments),
                     [&](int first, auto& positions) {
                       if (first_level) {
                         by_index(tile, [&](int index) { return part.target + index; })(first, positions);
                       } else {
                         partitioner.locator.locate(tile, shifts, first, positions);
                       }
                     });

  // The input is older than the sampling kernel, so it has been loading while that ran.
  if (first_level) wait_for_previous_kernel();
  partitioner.partition(block, arguments, tile, codes, part.parent, arguments.out.from(part.target));
}

}  // namespace lanewise::detail::gpu

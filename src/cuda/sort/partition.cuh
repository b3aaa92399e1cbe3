// One partition pass: each block rewrites a tile in bucket order and records where its buckets start.
#pragma once

#include "cuda/sort/gather.cuh"
#include "cuda/sort/stable_move.cuh"
#include "lanewise/group/counting.hpp"

namespace lanewise::detail::gpu {

template <class Code>
struct partition_arguments {
  key_codec<Code> codec;
  bool canonical = false;
  value_format values;
  item_source source;
  item_columns between;  // where a level goes that another follows
  item_columns last;     // and a last one
  level_memory<Code> memory;

  uint32_t whole_count = 0;  // of the whole input, whose tiles need no list
  const piece* tiles = nullptr;
  work_count count;
  bool gathered = false;  // whether tiles are pieces of buckets, or lie where they are going
};

template <class Code, bool Stable, tile_shape Shape>
class partitioner {
 public:
  using block_type = group::cuda_block<Shape.threads>;
  using rows = group::tile_rows<block_type, Shape.items>;
  using layout = shared_layout<partitioner, code_stage<Code>>;
  static constexpr tile_shape shape = Shape;
  static_assert(rows::capacity < bucket_label);

  LANEWISE_DEVICE void partition(block_type block, const partition_arguments<Code>& arguments,
                                 uint32_t number) {
    const level_memory<Code>& memory = arguments.memory;
    const value_stage values{layout::value_memory(static_cast<int>(memory.rules.tile_items)),
                             arguments.values};
    auto* shifts = reinterpret_cast<uint32_t*>(layout::stage_memory());

    piece part{};
    if (arguments.tiles == nullptr) {
      part.target = number * memory.rules.tile_items;
      part.count =
          static_cast<uint16_t>(lesser(arguments.whole_count - part.target, memory.rules.tile_items));
    } else {
      part = load_now(arguments.tiles + number);
      if (part.count == 0) return;
      fetch_parent(block, memory.parents[part.parent]);
      if (arguments.gathered) locator_.build(block, part, memory, arguments.source.columns, shifts);
      finish_copies();
    }
    if (block.thread() == 0) {
      target_ = part.target;
      number_ = number;
    }

    const rows tile(block, part.count);
    Code codes[Shape.items];
    load_items<Stable>(tile, arguments.codec, arguments.source, codes, values,
                       [&](int first, auto& positions) {
                         if (arguments.gathered) {
                           locator_.locate(tile, shifts, first, positions);
                         } else {
                           by_index(tile, [&](int index) { return part.target + index; })(first, positions);
                         }
                       });
    if (arguments.tiles == nullptr) {
      // The input is older than the sampling kernel, so it has been loading while that ran.
      wait_for_previous_kernel();
      fetch_parent(block, memory.parents[0]);
      finish_copies();
    }
    counters_.clear(block);
    block.sync();
    if (parent_.map.searched != 0) fetch_tables(block, memory);
    rearrange(block, arguments, tile, codes, values);
  }

 private:
  LANEWISE_DEVICE void fetch_parent(block_type block, const mapped_parent<Code>& from) {
    if (block.thread() >= static_cast<int>(sizeof(from) / sizeof(uint32_t))) return;
    start_copy(reinterpret_cast<uint32_t*>(&parent_) + block.thread(),
               reinterpret_cast<const uint32_t*>(&from) + block.thread());
  }

  LANEWISE_DEVICE void fetch_tables(block_type block, const level_memory<Code>& memory) {
    const auto fetch = [&](auto* to, const auto* from, uint32_t count) {
#pragma unroll 1
      for (uint32_t i = block.thread(); i < count * sizeof(*to) / sizeof(uint4); i += block.size) {
        start_copy(reinterpret_cast<uint4*>(to) + i, reinterpret_cast<const uint4*>(from) + i);
      }
    };
    fetch(splitters_, memory.splitters(parent_.range), parent_.range.slots);
    fetch(guide_, memory.guide(parent_.range), parent_.range.cells);
    finish_copies();
    block.sync();
  }

  LANEWISE_DEVICE void rearrange(block_type block, const partition_arguments<Code>& arguments,
                                 const rows& tile, const Code (&codes)[Shape.items],
                                 const value_stage& values) {
    // A stable sort keeps a register for each ticket, because its warps take turns to claim.
    uint32_t tickets[Shape.items];
    group::discard(tickets);
    group::half_words<Shape.items> packed_tickets;
    const bucket_map<Code> map = parent_.map;
    tile.each_batch([&](int first) {
      uint32_t chosen[rows::batch];
      classify(arguments, map, codes + first, chosen);
#pragma unroll
      for (int i = 0; i < rows::batch; ++i) {
        const uint32_t ticket = counters_.ticket(chosen[i], tile.holds(first + i));
        counters_.count(block, ticket);
        tickets[first + i] = ticket;
        packed_tickets.set(first + i, ticket);
      }
    });
    block.sync();
    const uint32_t label = Stable ? bucket_label : 0;
    const bool lopsided = block.any(counters_.scan(block, label) * 8 > static_cast<uint32_t>(tile.count()));
    publish_starts(block, arguments.memory, tile.count());
    // A tile in order stays as it is, which spares its atomics a queue on few counters.
    const auto ticket_of = [&](int row) { return Stable ? tickets[row] : packed_tickets[row]; };
    const bool moves = !lopsided || !counters_.in_order(block, tile, ticket_of, label);
    if (!lopsided) block.sync();

    const auto out = [&] { return parent_.range.has_children != 0 ? arguments.between : arguments.last; };
    if constexpr (Stable) {
      if (moves) {
        counters_.claim(block, tile, true, tickets);
        find_origins(block, tile, layout::stage_memory(), tickets);
      } else {
        tile.each_row([&](int row) { tickets[row] = tile.index(row); });
      }
      const uint32_t target = target_;
      write_by_tags(block, tile, arguments.codec, codes, layout::stage_memory(), values, tickets, out(),
                    false, [&](int row) { return target + tile.index(row); });
    } else {
      const code_stage<Code> stage(layout::stage_memory(), 0);
      const auto put = [&](int row, uint32_t place) { stage.store(place, codes[row]); };
      if (moves) {
        counters_.claim(block, tile, ticket_of, put);
      } else {
        tile.each_row([&](int row) { put(row, tile.index(row)); });
      }
      block.sync();
      arguments.codec.with_stored_type([&](auto zero) {
        write_column<decltype(zero)>(block, tile.count(), out().keys.from(target_),
                                     [&](int i) { return stage.load(i); });
      });
    }
  }

  LANEWISE_DEVICE void classify(const partition_arguments<Code>& arguments, const bucket_map<Code>& map,
                                const Code* codes, uint32_t (&buckets)[rows::batch]) const {
    Code compared[rows::batch];
#pragma unroll
    for (int i = 0; i < rows::batch; ++i) compared[i] = codes[i];
    if (Stable && arguments.canonical) {
#pragma unroll
      for (Code& code : compared) code = arguments.codec.order.canonical(code);
    }
#pragma unroll
    for (int i = 0; i < rows::batch; ++i) buckets[i] = map.cell(compared[i]);
    if (map.searched == 0) return;
#pragma unroll
    for (uint32_t& bucket : buckets) bucket = guide_[bucket];
#pragma unroll 1
    for (uint32_t step = 1U << map.steps >> 1; step > 0; step /= 2) {
      const Code* last_of_step = splitters_ + (step - 1);
#pragma unroll
      for (int i = 0; i < rows::batch; ++i) {
        if (last_of_step[buckets[i]] < compared[i]) buckets[i] += step;
      }
    }
  }

  LANEWISE_DEVICE void publish_starts(block_type block, const level_memory<Code>& memory, uint32_t count) {
    const parent_range& parent = parent_.range;
#pragma unroll 1
    for (uint32_t bucket = block.thread(); bucket <= parent.buckets; bucket += block.size) {
      const uint32_t start = bucket < parent.buckets ? counters_.counter(bucket) % bucket_label : count;
      memory.entries[parent.entry(number_ - parent.first_tile, bucket)] = static_cast<uint16_t>(start);
      atomicAdd(&memory.starts[parent.starts + bucket], start);
    }
  }

  alignas(16) Code splitters_[most_buckets];
  alignas(16) uint16_t guide_[most_guide_cells];
  group::bin_counters<block_type, most_buckets> counters_;
  piece_locator<block_type, Shape.items> locator_;
  mapped_parent<Code> parent_;
  uint32_t target_;
  uint32_t number_;
};

template <class Partitioner, class Code>
__global__ void __launch_bounds__(Partitioner::shape.threads, Partitioner::shape.blocks)
    partition_tiles(const __grid_constant__ partition_arguments<Code> arguments) {
  const typename Partitioner::block_type block;
  release_next_kernel();
  if (arguments.tiles != nullptr) wait_for_previous_kernel();
#pragma unroll 1
  for (uint32_t number = blockIdx.x; number < arguments.count.get(); number += gridDim.x) {
    if (number != blockIdx.x) block.sync();
    Partitioner::layout::storage().partition(block, arguments, number);
  }
}

}  // namespace lanewise::detail::gpu

// Prepares a level: a block for each parent lists its tiles, draws a sample and chooses its buckets.
#pragma once

#include "cuda/sort/splitters.cuh"
#include "cuda/sort/transfer.cuh"

namespace lanewise::detail::gpu {

/// The segments that are too long for a block. Ranges are numbered as they are found.
struct long_range_list {
  long_range* ranges = nullptr;
  uint32_t* very_long = nullptr;     // the numbers of those that need a large block to sample them...
  uint32_t longest_of_the_rest = 0;  // ...being longer than this
  uint32_t* owners = nullptr;        // the range of each child

  LANEWISE_DEVICE void append(sort_progress& progress, uint32_t start, uint32_t count) const {
    const uint32_t number = atomicAdd(&progress.long_ranges, 1U);
    ranges[number].start = start;
    ranges[number].count = count;
    if (count > longest_of_the_rest) very_long[atomicAdd(&progress.very_long_ranges, 1U)] = number;
  }
};

enum class sampled_parents : uint8_t { whole_input, long_ranges, very_long_ranges, children };

template <class Code>
struct sample_arguments {
  key_codec<Code> codec;
  bool canonical = false;
  item_source source;
  level_memory<Code> memory;
  long_range whole;       // of a sort without segments
  long_range_list list;   // of one with
  uint32_t capacity = 0;  // in samples
  uint32_t seed = 0;      // differs from call to call, so that no input can hide from the sample

  sampled_parents parents = sampled_parents::whole_input;
  work_count count;
  piece* tiles = nullptr;  // the whole input's need no list
};

/// One random position in each stretch of `stride` items.
struct strata {
  uint32_t stride;
  uint32_t count;
  uint32_t seed;

  [[nodiscard]] LANEWISE_DEVICE uint32_t position(uint32_t stratum) const {
    uint32_t hash = (stratum ^ seed) * 0x9e3779b1U + seed;
    hash = (hash ^ hash >> 15) * 0x85ebca6bU;
    hash = (hash ^ hash >> 13) * 0xc2b2ae35U;
    return stratum * stride + __umulhi(hash, stride);
  }
};

template <class Code, block_shape Shape>
class sampler {
 public:
  using block_type = typename map_chooser<Code, Shape>::block_type;
  using rows = typename map_chooser<Code, Shape>::rows;
  using layout = shared_layout<sampler, code_stage<Code>>;
  static constexpr block_shape shape = Shape;

  /// `number` counts the arguments' kind of parents.
  LANEWISE_DEVICE void prepare(block_type block, const sample_arguments<Code>& arguments, uint32_t number) {
    const level_memory<Code>& memory = arguments.memory;
    const bool is_child = arguments.parents == sampled_parents::children;
    if (block.thread() == 0) is_child ? open_child(arguments, number) : open_range(arguments, number);
    block.sync();

    strata sample{.stride = parent_.count + 1, .count = 0, .seed = arguments.seed + number * 0x632be5abU};
    if (parent_.buckets > 1) {
      const uint32_t wanted =
          parent_.buckets * (parent_.has_children != 0 ? samples_per_child : samples_per_bucket);
      sample.stride = divide_up(parent_.count, lesser(wanted, arguments.capacity));
      sample.count = parent_.count / sample.stride;
    }
    auto* sampled = reinterpret_cast<uint32_t*>(layout::stage_memory());
    if (is_child) {
      walk(block, arguments, sample, sampled);
    } else if (arguments.tiles != nullptr) {
      list_range(block, arguments);
    }
    for (uint32_t i = block.thread(); i <= parent_.buckets; i += block.size)
      memory.starts[parent_.starts + i] = 0;

    bucket_map<Code> map{};  // sends every key to bucket 0
    if (sample.count > 0) {
      const rows tile(block, static_cast<int>(sample.count));
      Code codes[Shape.items];
      load_items<false>(tile, arguments.codec, arguments.source, codes, {}, by_index(tile, [&](int stratum) {
                          return is_child ? sampled[stratum] : parent_.start + sample.position(stratum);
                        }));
      if (arguments.canonical)
        tile.each_row([&](int row) { codes[row] = arguments.codec.order.canonical(codes[row]); });
      map = chooser_.choose(block, tile, codes, code_stage<Code>(layout::stage_memory(), 0), parent_, memory);
    }
    if (block.thread() == 0) memory.parents[parent_number_] = {parent_, map};
  }

 private:
  LANEWISE_DEVICE void open_range(const sample_arguments<Code>& arguments, uint32_t number) {
    sort_progress& progress = *arguments.memory.progress;
    parent_number_ =
        arguments.parents == sampled_parents::very_long_ranges ? arguments.list.very_long[number] : number;
    if (arguments.parents == sampled_parents::whole_input) {
      progress = {};
      parent_ = arguments.whole.first_parent();
      return;
    }
    long_range range = arguments.list.ranges[parent_number_];
    range.plan = plan_range(range.count, arguments.memory.rules);
    const reservation needs = range.plan.needs(arguments.memory.rules);
    reservation& taken = progress.reserved;
    range.base = {
        atomicAdd(&taken.tiles, needs.tiles),       atomicAdd(&taken.child_tiles, needs.child_tiles),
        atomicAdd(&taken.children, needs.children), atomicAdd(&taken.entries, needs.entries),
        atomicAdd(&taken.starts, needs.starts),     atomicAdd(&taken.search_vectors, needs.search_vectors)};
    arguments.list.ranges[parent_number_] = range;
    parent_ = range.first_parent();
    first_child_ = range.base.children;
  }

  // Also empties the slots between this child's tiles and the next one's.
  LANEWISE_DEVICE void open_child(const sample_arguments<Code>& arguments, uint32_t number) {
    const level_memory<Code>& memory = arguments.memory;
    const bool whole = arguments.list.ranges == nullptr;
    const uint32_t owner = whole ? 0 : arguments.list.owners[number];
    const long_range range = whole ? arguments.whole : arguments.list.ranges[owner];
    const uint32_t bucket = bucket_ = number - range.base.children;
    const uint32_t end = memory.starts[range.base.starts + bucket + 1];
    above_ = range.first_parent();
    parent_ = range.child(bucket, memory.starts[range.base.starts + bucket], end,
                          memory.is_constant(owner, bucket), memory.rules);
    parent_number_ = memory.first_child + number;
    const uint32_t last_slot = range.base.child_tiles + end / memory.rules.tile_items + bucket;
    for (uint32_t slot = parent_.first_tile + divide_up(parent_.count, memory.rules.tile_items);
         slot <= last_slot; ++slot) {
      arguments.tiles[slot].count = 0;
    }
  }

  // Sets the fields of a tile that do not depend on where it is read from.
  LANEWISE_DEVICE piece& open_tile(const sample_arguments<Code>& arguments, uint32_t tile) const {
    const uint32_t tile_items = arguments.memory.rules.tile_items;
    piece& part = arguments.tiles[parent_.first_tile + tile];
    part.count = static_cast<uint16_t>(lesser(parent_.count - tile * tile_items, tile_items));
    part.target = parent_.source + tile * tile_items;
    part.parent = parent_number_;
    return part;
  }

  LANEWISE_DEVICE void list_range(block_type block, const sample_arguments<Code>& arguments) const {
    const uint32_t tiles = divide_up(parent_.count, arguments.memory.rules.tile_items);
    for (uint32_t tile = block.thread(); tile < tiles; tile += block.size) open_tile(arguments, tile);
    if (parent_.has_children == 0) return;
    for (uint32_t i = block.thread(); i < parent_.buckets; i += block.size)
      arguments.list.owners[first_child_ + i] = parent_number_;
  }

  // Walks down one bucket of the level above, cutting it into this level's tiles and noting in `sampled`
  // where each sample lies. Ends with a barrier.
  LANEWISE_DEVICE void walk(block_type block, const sample_arguments<Code>& arguments, const strata& sample,
                            uint32_t* sampled) {
    constexpr int batch = 4;
    const uint32_t tile_items = arguments.memory.rules.tile_items;
    const uint32_t tiles = divide_up(above_.count, tile_items);
    const uint32_t count = parent_.count;
    const uint32_t top = above_.entry(0, bucket_);
    const uint16_t* run_starts = arguments.memory.entries + top;
    const uint16_t* run_ends = run_starts + above_.bucket_stride;
    uint32_t found = 0;
    for (uint32_t first = batch * block.thread(); found < count; first += batch * block.size) {
      uint32_t starts[batch] = {};
      uint32_t lengths[batch] = {};
      uint32_t mine = 0;
#pragma unroll
      for (int i = 0; i < batch; ++i) {
        starts[i] = run_starts[lesser(first + i, tiles - 1)];
        lengths[i] = run_ends[lesser(first + i, tiles - 1)] - starts[i];
        if (first + i >= tiles) lengths[i] = 0;
        mine += lengths[i];
      }
      const group::prefix_sum sum = group::block_prefix_sum(block, mine, scan_);

      uint32_t begin = found + sum.before;
      uint32_t stratum = begin / sample.stride;
      if (sample.position(stratum) < begin) ++stratum;
      uint32_t next_sample = sample.position(stratum);
      uint32_t next_tile = divide_up(begin, tile_items);
#pragma unroll
      for (int i = 0; i < batch; ++i) {
        const uint32_t end = begin + lengths[i];
        const uint32_t source = above_.source + (first + i) * tile_items;
        const uint32_t entry = top + first + i;
        for (; next_sample < end && stratum < sample.count; next_sample = sample.position(++stratum)) {
          sampled[stratum] = source + starts[i] + (next_sample - begin);
        }
        for (; next_tile * tile_items < end; ++next_tile) {
          piece& part = open_tile(arguments, next_tile);
          part.tile_stride = 1;
          part.skip = next_tile * tile_items - begin;
          part.first_entry = entry;
          part.run_entries = above_.bucket_stride;
          part.source = source;
          // A tile ends no later than where the next begins.
          if (next_tile > 0) (&part)[-1].last_entry = entry;
        }
        if (begin < end && end == count)
          arguments.tiles[parent_.first_tile + next_tile - 1].last_entry = entry;
        begin = end;
      }
      found += sum.total;
      block.sync();
    }
  }

  map_chooser<Code, Shape> chooser_;
  group::scan_storage<block_type> scan_;
  parent_range parent_;
  uint32_t parent_number_;
  uint32_t first_child_;  // of a range
  parent_range above_;    // of a child, which is its bucket number `bucket_`
  uint32_t bucket_;
};

template <class Sampler, class Code>
__global__ void __launch_bounds__(Sampler::shape.threads, Sampler::shape.blocks)
    choose_buckets(const __grid_constant__ sample_arguments<Code> arguments) {
  const typename Sampler::block_type block;
  const long_range_list& list = arguments.list;
  wait_for_previous_kernel();
  release_next_kernel();
#pragma unroll 1
  for (uint32_t number = blockIdx.x; number < arguments.count.get(); number += gridDim.x) {
    if (arguments.parents == sampled_parents::long_ranges &&
        list.ranges[number].count > list.longest_of_the_rest)
      continue;
    block.sync();
    Sampler::layout::storage().prepare(block, arguments, number);
  }
}

}  // namespace lanewise::detail::gpu

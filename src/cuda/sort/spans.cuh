// Sorts short segments, many to a block, and lists the long ones. A block takes the segments that begin in
// its window of the items, so its load is even and its memory access coalesced whatever their lengths.
#pragma once

#include <utility>

#include "cuda/sort/chip_sort.cuh"
#include "cuda/sort/cut_index.cuh"
#include "cuda/sort/run_map.cuh"
#include "cuda/sort/sample.cuh"

namespace lanewise::detail::gpu {

template <class Code>
struct span_arguments {
  chip_job<Code> job;
  cut_index index;
  long_range_list long_ranges;
};

/// Consecutive whole segments.
struct segment_span {
  uint64_t first_cut;
  uint64_t last_cut;
  uint32_t begin;
  uint32_t end;
};

template <block_shape Shape>
struct span_storage {
  run_map<group::cuda_block<Shape.threads>, Shape.items> segments;
  segment_span rest;  // a last segment that did not fit with the others
};

template <class Code, block_shape Shape>
using span_sorter = chip_sorter<Code, segment_stage<Code>, Shape, span_storage<Shape>>;

/// Copies what this block's window holds outside the segments, which run from `low` to `high`.
template <class Block, class Code>
LANEWISE_DEVICE void copy_outside(Block block, const span_arguments<Code>& arguments, uint32_t low,
                                  uint32_t high, uint32_t items) {
  const chip_job<Code>& job = arguments.job;
  const uint32_t window = blockIdx.x * arguments.index.window_items;
  const uint32_t window_end = lesser(window + arguments.index.window_items, items);
#pragma unroll 1
  for (int side = 0; side < 2; ++side) {
    const uint32_t begin = side == 0 ? window : greater(window, high);
    const uint32_t end = side == 0 ? lesser(window_end, low) : window_end;
    if (begin >= end) continue;
    const auto count = static_cast<int>(end - begin);
    const auto position = [&](int i) { return begin + i; };
    item_columns out = job.out.from(begin);
    if (!job.keys_wanted || job.out.keys.data == job.source.columns.keys.data) out.keys = {};
    value_format values = job.values;
    if (job.source.numbered || job.out.values.data == job.source.columns.values.data) values.bytes = 0;
    copy_items(block, job.codec, values, job.source.columns, out, count, position);
    if (job.source.numbered) job.indices.write(block, count, out.values, position);
  }
}

/// Gives each item of a span the word `start << 16 | length` of its segment.
template <class Block, class Map>
LANEWISE_DEVICE void mark_segments(Block block, const cut_list& cuts, uint64_t items,
                                   const segment_span& span, Map& map, uint32_t* words) {
  const auto mark = [&](uint64_t cut, uint32_t only_at) {
    const uint32_t begin = cuts.in_slab(cuts.at(cut, items)) - span.begin;
    const uint32_t end = cuts.in_slab(cuts.at(cut + 1, items)) - span.begin;
    if (begin < end && begin >= only_at) map.mark(words, begin, end, begin << 16 | (end - begin));
  };
  // Where nearly all segments are empty, it is quicker for each item to search for its own.
  const uint32_t count = span.end - span.begin;
  const bool searches = span.last_cut - span.first_cut > 16 * uint64_t{count};
  const uint32_t steps = searches ? count : static_cast<uint32_t>(span.last_cut - span.first_cut);
#pragma unroll 1
  for (uint32_t i = block.thread(); i < steps; i += block.size) {
    mark(searches ? cuts.segment_of(cuts.slab_start + span.begin + i, span.first_cut, span.last_cut, items)
                  : span.first_cut + i,
         searches ? i : 0);
  }
}

/// The segments that begin in this block's window. Contains a barrier.
template <class Block, class Code>
LANEWISE_DEVICE segment_span open_window(Block block, const span_arguments<Code>& arguments, uint64_t items) {
  const cut_index& index = arguments.index;
  const cut_list& cuts = index.cuts;
  if (cuts.kind == segment_kind::rows) {
    const uint64_t rows = greater<uint64_t>(index.window_items / cuts.row_length, 1);
    const uint64_t first = cuts.slab_start / cuts.row_length + blockIdx.x * rows;
    block.sync();
    return {first, first + rows, cuts.in_slab(cuts.at(first, items)),
            cuts.in_slab(cuts.at(first + rows, items))};
  }
  const window_start first = load_now(index.starts + blockIdx.x);
  const window_start last = load_now(index.starts + blockIdx.x + 1);
  const uint32_t low = index.starts[0].position;
  const uint32_t high = index.starts[index.windows].position;
  // With a bad cut anywhere, every item stays where it is.
  const bool bad = index.is_bad(block);
  if (cuts.kind == segment_kind::offsets || bad)
    copy_outside(block, arguments, bad ? 0 : low, bad ? 0 : high, cuts.in_slab(items));
  return bad ? segment_span{} : segment_span{first.cut, last.cut, first.position, last.position};
}

template <class Sorter, class Code>
__global__ void __launch_bounds__(Sorter::shape.threads, Sorter::shape.blocks)
    sort_spans(const __grid_constant__ span_arguments<Code> arguments) {
  const typename Sorter::block_type block;
  const chip_job<Code>& job = arguments.job;
  const cut_list& cuts = arguments.index.cuts;
  Sorter& chip = Sorter::layout::storage();
  auto* words = reinterpret_cast<uint32_t*>(Sorter::layout::stage_memory());
  const auto capacity = static_cast<uint32_t>(job.capacity);
  chip.extra.segments.clear(block);
  release_next_kernel();
  wait_for_previous_kernel();

  const uint64_t items = cuts.live();
  segment_span span = open_window(block, arguments, items);
  segment_span rest{};
  if (span.end - span.begin > capacity) {
    // Only the last segment can leave the window.
    const uint64_t last_segment = span.last_cut - 1;
    rest = {last_segment, span.last_cut, cuts.in_slab(cuts.at(last_segment, items)), span.end};
    span.last_cut = last_segment;
    span.end = rest.begin;
  }
  if (rest.end - rest.begin > capacity) {
    if (block.thread() == 0)
      arguments.long_ranges.append(*arguments.index.progress, rest.begin, rest.end - rest.begin);
    rest = {};
  }
  if (span.begin == span.end) span = std::exchange(rest, {});

#pragma unroll 1
  while (span.begin < span.end) {
    const uint32_t begin = span.begin;
    // The items arrive while their segments are marked.
    constexpr uint32_t line_items = 32;
    if (const uint32_t first = begin + block.thread() * line_items; first < span.end) {
      prefetch_items(job.source.columns, first, lesser(first + line_items, span.end));
    }
    if (block.thread() == 0) {
      chip.target = begin;
      chip.keys_wanted = job.keys_wanted;
      chip.extra.rest = rest;
    }
    mark_segments(block, cuts, cuts.live(), span, chip.extra.segments, words);
    block.sync();

    const typename Sorter::rows tile(block, static_cast<int>(span.end - begin));
    chip.sort(block, job, tile, by_index(tile, [&](int index) { return begin + index; }),
              [&](const auto& codes, const auto& stage) {
                uint32_t segments[Sorter::shape.items];
                group::discard(segments);
                tile.each_batch([&](int first) {
                  chip.extra.segments.look_up(tile, words, first,
                                              [&](int i, uint32_t word) { segments[first + i] = word; });
                });
                chip.sorter.sort_segments(block, tile, codes, segments,
                                          chip.sorter.measure(block, tile, codes), stage);
              });

    span = chip.extra.rest;
    rest = {};
    if (span.begin == span.end) return;
    chip.extra.segments.clear(block);
    block.sync();
  }
}

}  // namespace lanewise::detail::gpu

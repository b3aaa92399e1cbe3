// The routes of segments that fit in a block.
#pragma once

#include <algorithm>
#include <bit>

#include "cuda/sort/routes.cuh"
#include "cuda/sort/short_rows.cuh"
#include "cuda/sort/spans.cuh"
#include "cuda/sort/tuning.cuh"

namespace lanewise::detail::gpu {

template <class Code>
using span_kernel = span_sorter<Code, span_shape(sizeof(Code))>;

template <class Code>
uint32_t segment_routes<Code>::span_capacity(const sort_run& run) {
  return run.capacity_of<span_kernel<Code>>();
}

template <class Code>
void segment_routes<Code>::sort_spans(const sort_run& run, const cut_index& index,
                                      const long_range_list& long_ranges) {
  const uint32_t capacity = span_capacity(run);
  // Rows that all fit follow no kernel of this sort.
  run.launch<gpu::sort_spans<span_kernel<Code>, Code>>(
      "spans", run.shape_of<span_kernel<Code>>(index.windows, capacity, index.progress != nullptr),
      span_arguments<Code>{chip_job<Code>::of(run, index.cuts.slab_start, capacity), index, long_ranges});
}

template <class Code, bool Stable>
bool try_networks(const sort_run& run, const cut_list& cuts) {
  using kernel = row_sorter<Code, Stable, row_shape(sizeof(Code), Stable)>;
  constexpr uint32_t capacity = kernel::rows::capacity;
  if (cuts.row_length > capacity) return false;
  const auto length = static_cast<uint32_t>(cuts.row_length);
  const auto padded_bits = static_cast<uint32_t>(std::bit_width(length - 1));
  if ((padded_bits * padded_bits << padded_bits) > most_network_work(sizeof(Code), Stable) * length)
    return false;
  const uint32_t block_items = (capacity >> padded_bits) * length;
  run.launch<sort_short_rows<kernel, Code>>(
      "rows", run.shape_of<kernel>(divide_up(cuts.slab_items, block_items), capacity, false),
      row_arguments<Code>{chip_job<Code>::of(run, cuts.slab_start, capacity), cuts, padded_bits,
                          block_items});
  return true;
}

template <class Code>
bool segment_routes<Code>::sort_short_rows(const sort_run& run) {
  cut_list cuts = run.job.cuts;
  const uint32_t capacity = span_capacity(run);
  if (cuts.kind != segment_kind::rows || cuts.row_length > capacity) return false;
  const auto length = static_cast<uint32_t>(cuts.row_length);
  const uint64_t slab = std::max<uint64_t>(run.device.handicap.longest_slab / length, 1) * length;
  for (; cuts.slab_start < run.job.count; cuts.slab_start += slab) {
    cuts.slab_items = static_cast<uint32_t>(std::min(slab, run.job.count - cuts.slab_start));
    if (run.job.value_bytes > 0 || run.canonical() ? try_networks<Code, true>(run, cuts)
                                                   : try_networks<Code, false>(run, cuts))
      continue;
    const uint32_t window = capacity / length * length;
    sort_spans(run, {.cuts = cuts, .window_items = window, .windows = divide_up(cuts.slab_items, window)},
               {});
  }
  return true;
}

}  // namespace lanewise::detail::gpu

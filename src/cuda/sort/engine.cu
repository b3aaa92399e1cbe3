// Restates each kind of job as a sort of columns. Wide values stay out of it: they follow sorted indices.
#include "cuda/sort/engine.hpp"

#include <algorithm>

#include "cuda/sort/routes.cuh"
#include "cuda/sort/tuning.cuh"

namespace lanewise::detail::gpu {
namespace {

// Beyond this, one random read of a value costs less than carrying it through three passes.
constexpr uint32_t widest_carried_value = 16;

template <class Code, bool Stable>
void choose_route(sort_run& run) {
  const column_job& job = run.job;
  const std::size_t key_bytes = size_of(job.key);
  if (run.has_segments()) {
    if (segment_routes<Code>::sort_short_rows(run)) return;
  } else if (key_bytes <= 2 && job.count >= fewest_keys_by_digits(key_bytes) &&
             job.count <= run.device.handicap.longest_slab) {
    return sort_by_digits(run);
  } else if (plain_routes<Code, Stable>::sort_in_tiles(run)) {
    return;
  }
  plain_routes<Code, Stable>::sort_by_samples(run);
}

void sort_columns(const column_job& job, const device_limits& device, scratch_cursor& scratch,
                  const launcher* gpu) {
  sort_run run(job, device, scratch, gpu);
  if (size_of(job.key) == 8) {
    job.stable ? choose_route<uint64_t, true>(run) : choose_route<uint64_t, false>(run);
  } else {
    job.stable ? choose_route<uint32_t, true>(run) : choose_route<uint32_t, false>(run);
  }
}

column column_at(const void* data, std::size_t stride, std::size_t offset = 0) {
  auto* bytes = static_cast<std::byte*>(const_cast<void*>(data));
  return {bytes == nullptr ? nullptr : bytes + offset, static_cast<uint32_t>(stride)};
}

column_job as_columns(const sort_job& job) {
  const std::size_t key_bytes = size_of(job.key);
  const bool records = job.kind == sort_kind::records;
  const auto columns = [&](const void* keys, const void* values) -> item_columns {
    if (records) return {column_at(values, job.value_bytes), column_at(values, job.value_bytes, key_bytes)};
    return {column_at(keys, key_bytes), column_at(values, job.value_bytes)};
  };
  return {.key = job.key,
          .order = job.order,
          .count = job.count,
          .in = columns(job.keys_in, job.values_in),
          .out = columns(job.keys_out, job.values_out),
          .value_bytes = static_cast<uint32_t>(job.value_bytes - (records ? key_bytes : 0)),
          .stable = job.kind != sort_kind::keys,
          .numbered = job.kind == sort_kind::indices,
          .keys_wanted = job.kind != sort_kind::indices,
          .cuts = cut_list::of(job),
          .index_row_length =
              job.kind == sort_kind::indices && job.segments == segment_kind::rows ? job.row_length : 0};
}

struct move_arguments {
  column from;
  column to;
  value_format values;
  cut_list cuts;   // for the count
  column indices;  // of the value that each place takes; if there are none, its own
};

// A thread for each word, so that a value's words are read and written side by side.
__global__ void move_values(const __grid_constant__ move_arguments arguments) {
  with_word<uint64_t>(arguments.values.word, [&](auto zero) {
    using word = decltype(zero);
    const uint32_t words = arguments.values.bytes / sizeof(word);
    const uint64_t first = uint64_t{blockIdx.x} * blockDim.x;
    const uint64_t count = arguments.cuts.live();
    const auto span = static_cast<uint32_t>(lesser<uint64_t>(count - lesser(first, count), blockDim.x));
#pragma unroll 4
    for (uint64_t i = threadIdx.x; i < uint64_t{span} * words; i += blockDim.x) {
      const uint64_t place = first + i / words;
      const uint64_t origin = arguments.indices.stride == 8   ? *arguments.indices.at<uint64_t>(place)
                              : arguments.indices.stride == 4 ? *arguments.indices.at<uint32_t>(place)
                                                              : place;
      arguments.to.at<word>(place)[i % words] = arguments.from.at<word>(origin)[i % words];
    }
  });
}

void enqueue_move(const launcher& gpu, column from, column to, uint32_t bytes, const cut_list& cuts,
                  column indices = {}) {
  constexpr int threads = 256;
  gpu.launch<move_values>("move values", {divide_up<uint64_t>(cuts.capacity, threads), threads},
                          move_arguments{from, to, format_of(bytes, from, to), cuts, indices});
}

uint32_t index_bytes_for(uint64_t count) { return count > uint64_t{1} << 32 ? 8 : 4; }

// Sorts the keys with indices, then moves `values` whole. In place they go by way of scratch, a band of
// their bytes at a time: the band is as wide as the one copy that a sort may take allows.
void sort_through_indices(const sort_job& whole, column_job job, const device_limits& device,
                          scratch_cursor& scratch, const launcher* gpu) {
  const uint32_t index_bytes = index_bytes_for(job.count);
  const uint64_t item_bytes = size_of(job.key) + job.value_bytes;
  const column indices{scratch.take(job.count * index_bytes), index_bytes};
  job.in.values = {};
  job.out.values = indices;
  job.value_bytes = index_bytes;
  job.numbered = true;
  if (whole.kind == sort_kind::records) job.out.keys = {};
  job.keys_wanted = whole.kind == sort_kind::pairs;
  scratch.lend([&] { sort_columns(job, device, scratch, gpu); });

  const auto value_bytes = static_cast<uint32_t>(whole.value_bytes);
  const auto widest = static_cast<uint32_t>(item_bytes - index_bytes);
  const uint32_t band_bytes = widest >= value_bytes ? value_bytes
                              : widest >= 16        ? widest / 8 * 8
                                                    : widest / 4 * 4;
  std::byte* band = scratch.take(job.count * band_bytes);
  if (gpu == nullptr) return;
  if (whole.values_in != whole.values_out) {
    enqueue_move(*gpu, column_at(whole.values_in, value_bytes), column_at(whole.values_out, value_bytes),
                 value_bytes, job.cuts, indices);
    return;
  }
  for (uint32_t offset = 0; offset < value_bytes; offset += band_bytes) {
    const uint32_t bytes = std::min(band_bytes, value_bytes - offset);
    const column values = column_at(whole.values_out, value_bytes, offset);
    enqueue_move(*gpu, values, {band, bytes}, bytes, job.cuts, indices);
    enqueue_move(*gpu, {band, bytes}, values, bytes, job.cuts);
  }
}

void run(const sort_job& whole, const device_limits& device, scratch_cursor& scratch, const launcher* gpu) {
  const column_job job = as_columns(whole);
  // Indices need two columns of their own, and for records a second one of keys.
  const std::size_t extra_bytes =
      2 * index_bytes_for(job.count) + (whole.kind == sort_kind::records ? size_of(job.key) : 0);
  if (job.value_bytes > widest_carried_value && job.value_bytes >= extra_bytes) {
    sort_through_indices(whole, job, device, scratch, gpu);
  } else {
    sort_columns(job, device, scratch, gpu);
  }
}

}  // namespace

std::size_t sort_scratch_bytes(const sort_job& job, const device_limits& device) {
  scratch_cursor measure;
  run(job, device, measure, nullptr);
  return measure.peak();
}

void enqueue_sort(const sort_job& job, const device_limits& device, void* scratch,
                  const launch_queue& queue) {
  scratch_cursor memory(scratch);
  const launcher gpu{device, queue};
  run(job, device, memory, &gpu);
}

}  // namespace lanewise::detail::gpu

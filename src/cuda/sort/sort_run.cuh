// One sort on its way to the GPU: the job as kernels see it, its scratch, and its launches.
#pragma once

#include <cstddef>
#include <cstdint>

#include "cuda/launch.cuh"
#include "cuda/sort/cuts.cuh"
#include "cuda/sort/items.cuh"
#include "cuda/sort/scratch.hpp"

namespace lanewise::detail::gpu {

/// Capacities and tiles are multiples of this many items: one batch of a warp's rows.
inline constexpr uint32_t capacity_step = 256;

/// A column of keys and a column of values, which is how the kernels see every kind of job.
struct column_job {
  key_type key = key_type::u32;
  sort_order order = ascending;
  uint64_t count = 0;
  item_columns in;
  item_columns out;
  uint32_t value_bytes = 0;
  bool stable = false;
  bool numbered = false;    // the values are the items' positions, which are written but not read
  bool keys_wanted = true;  // if not, there is no output column for them
  cut_list cuts;
  uint64_t index_row_length = 0;  // if not 0, positions count within rows of this length
};

/// With no launcher, a run only finds out how much scratch it takes.
struct sort_run {
  sort_run(const column_job& job, const device_limits& device, scratch_cursor& scratch, const launcher* gpu)
      : job(job),
        device(device),
        scratch(scratch),
        gpu(gpu),
        values(job.numbered ? value_format{4, 4}
                            : format_of(job.value_bytes, job.in.values, job.out.values)) {}

  column_job job;
  const device_limits& device;
  scratch_cursor& scratch;
  const launcher* gpu;
  value_format values;  // until the last kernel, which widens indices
  item_columns spare;

  template <auto Kernel, class Arguments>
  void launch(const char* phase, const launch_shape& shape, const Arguments& arguments) const {
    if (gpu != nullptr) gpu->launch<Kernel>(phase, shape, arguments);
  }

  /// The most items that a block of this kernel holds: as many blocks as it was tuned for share a
  /// multiprocessor, unless that would leave them less than half full.
  template <class Kernel>
  [[nodiscard]] uint32_t capacity_of(bool with_values = true) const {
    constexpr std::size_t reserved_bytes = 1024;  // by the driver, for each block
    const auto within = [&](std::size_t bytes) {
      uint32_t items = Kernel::rows::capacity;
      while (items > 0 && Kernel::layout::bytes(items, with_values ? values.bytes : 0) > bytes)
        items -= capacity_step;
      return items;
    };
    const uint32_t shared =
        within((device.shared_bytes + reserved_bytes) / Kernel::shape.blocks - reserved_bytes);
    return 2 * shared >= Kernel::rows::capacity ? shared : within(device.shared_bytes);
  }

  template <class Kernel>
  [[nodiscard]] launch_shape shape_of(uint64_t blocks, uint32_t capacity, bool early = true) const {
    return {blocks, Kernel::shape.threads, Kernel::layout::bytes(capacity, values.bytes), early};
  }

  template <class Kernel>
  [[nodiscard]] uint32_t resident_blocks() const {
    return static_cast<uint32_t>(device.multiprocessors * Kernel::shape.blocks);
  }

  [[nodiscard]] bool has_segments() const { return job.cuts.kind != segment_kind::none; }

  /// Whether different bits can be equal keys.
  [[nodiscard]] bool canonical() const {
    return job.stable && key_codec<uint64_t>(job.key, job.order).order.is_float();
  }

  void take_spare(uint64_t items) {
    const auto key_bytes = static_cast<uint32_t>(size_of(job.key));
    spare.keys = {scratch.take(items * key_bytes), key_bytes};
    spare.values = {scratch.take(items * job.value_bytes), job.value_bytes};
  }

  /// Until the last kernel, indices are 32 bits wide whatever their columns have room for.
  [[nodiscard]] item_columns travelling(item_columns columns) const {
    if (job.numbered) columns.values.stride = values.bytes;
    return columns;
  }

  /// The format of values between the output and the spare columns, once indices have their full width.
  [[nodiscard]] value_format final_values() const {
    return format_of(job.value_bytes, job.out.values, spare.values);
  }
};

}  // namespace lanewise::detail::gpu

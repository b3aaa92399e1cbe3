// A sort of a column of keys and a column of values, which is how the kernels see every kind of job.
#pragma once

#include <cstddef>
#include <cstdint>

#include "cuda/launch.cuh"
#include "cuda/sort/items.cuh"
#include "cuda/sort/scratch.hpp"

namespace lanewise::detail::gpu {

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
};

/// Instantiated for 32 and 64-bit codes, each in a unit of its own.
template <class Code, bool Stable>
struct column_sort {
  /// Takes its scratch from `scratch`, and with no launcher does nothing else.
  static void run(const column_job& job, const device_limits& device, scratch_cursor& scratch,
                  const launcher* gpu);
};

}  // namespace lanewise::detail::gpu

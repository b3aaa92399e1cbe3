// One GPU, as the contexts on all of its streams share it. Every member is safe to use from any thread.
#pragma once

#include <memory>

#include "cuda/fault_board.hpp"
#include "cuda/host_transfer.hpp"
#include "cuda/memory_pool.hpp"
#include "cuda/sort/engine.hpp"
#include "lanewise/context.hpp"

namespace lanewise::detail::gpu {

struct device {
  device(int ordinal, const device_limits& limits) : ordinal(ordinal), limits(limits), pool(ordinal) {}

  const int ordinal;
  const device_limits limits;
  const memory_pool pool;
  idle_rings rings;
  fault_board faults;
};

/// Throws `error_code::unavailable` if there is no driver, no such GPU, or one that is too old.
std::shared_ptr<device> open_device(const cuda_options& options, const sort_handicap& handicap);

}  // namespace lanewise::detail::gpu

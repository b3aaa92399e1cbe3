// Stands in for CUDA's header of this name: the grid barrier of a cooperative launch.
#pragma once

#include "cuda_runtime.h"

namespace cooperative_groups {

struct grid_group {
  // NOLINTNEXTLINE(readability-convert-member-functions-to-static): as in CUDA
  void sync(simulated_site site = simulated_site::current()) const { lanewise::simulator::meet_grid(site); }
};

inline grid_group this_grid() { return {}; }

}  // namespace cooperative_groups

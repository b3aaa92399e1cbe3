// The peers of a row with segments, on a CUDA device.
#pragma once

#include <vector>

#include "cuda_steps.hpp"
#include "peers/gpu_peers.hpp"
#include "rig.hpp"

namespace lanewise::bench {

/// `call` names the arrays. Composite keys are sorted by the radix sorts among `plain_routes`.
std::vector<contender> segmented_peers(const workload& work, const input_and_output& arrays,
                                       const cub_call& call, const std::vector<cub_route>& plain_routes,
                                       const step_queue& queue);

}  // namespace lanewise::bench

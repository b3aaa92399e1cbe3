// What CUB's routes share as contenders, whether or not they take segments.
#pragma once

#include <cuda_runtime_api.h>

#include <string>
#include <string_view>

#include "lanewise/error.hpp"
#include "rig.hpp"

namespace lanewise::bench {

inline void check(cudaError_t status) {
  if (status != cudaSuccess) throw error(error_code::device_failure, cudaGetErrorString(status));
}

template <class Route>
bool takes_items(const Route& route, const workload& work) {
  return route.key_name == name_of(work.type) && route.value_bytes == work.value_bytes &&
         (route.accepts_nan || !work.has_nan());
}

template <class Call>
contender cub_contender(std::string_view name, cudaError_t (*run)(void*, std::size_t&, const Call&),
                        const Call& call, const input_and_output& arrays) {
  std::size_t scratch_bytes = 0;
  check(run(nullptr, scratch_bytes, call));
  return {.name = "CUB " + std::string(name),
          .arrays = arrays,
          .scratch_bytes = scratch_bytes,
          .run = [run, call](span<std::byte> scratch) {
            std::size_t bytes = scratch.size();
            check(run(scratch.data(), bytes, call));
          }};
}

}  // namespace lanewise::bench

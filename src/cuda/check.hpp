// Turns a CUDA status into a `lanewise::error`.
#pragma once

#include <cuda_runtime_api.h>

namespace lanewise::detail::gpu {

[[noreturn]] void throw_status(cudaError_t status, const char* what);

inline void check(cudaError_t status, const char* what) {
  if (status != cudaSuccess) throw_status(status, what);
}

}  // namespace lanewise::detail::gpu

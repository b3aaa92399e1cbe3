// The message and code for each kind of CUDA failure.
#include "cuda/check.hpp"

#include "core/validation.hpp"

namespace lanewise::detail::gpu {

void throw_status(cudaError_t status, const char* what) {
  // The runtime also remembers the failure, and would hand it to whoever checks a launch next.
  cudaGetLastError();
  if (status == cudaErrorNoKernelImageForDevice) {
    fail(error_code::unavailable, what,
         ": this build has no code for the GPU; add its architecture to CMAKE_CUDA_ARCHITECTURES");
  }
  fail(status == cudaErrorMemoryAllocation ? error_code::out_of_memory : error_code::device_failure, what,
       ": ", cudaGetErrorString(status));
}

}  // namespace lanewise::detail::gpu

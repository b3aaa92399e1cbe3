// Waiting on a stream, and marking phases on it.
#pragma once

#include <cuda_runtime_api.h>

#include "core/validation.hpp"
#include "cuda/check.hpp"
#include "cuda/sort/engine.hpp"

namespace lanewise::detail::gpu {

inline bool is_capturing(cudaStream_t stream) {
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  check(cudaStreamIsCapturing(stream, &status), "querying the stream");
  return status != cudaStreamCaptureStatusNone;
}

/// Refuses before CUDA does, because CUDA's refusal also ruins the caller's capture.
inline void require_not_capturing(cudaStream_t stream, const char* action) {
  if (is_capturing(stream)) refuse(action, " cannot be captured in a CUDA graph");
}

inline void synchronize(cudaStream_t stream) {
  check(cudaStreamSynchronize(stream), "waiting for the device");
}

/// Ends the phase before, if anyone is profiling. A null name starts no new one.
inline void mark_phase(const launch_queue& queue, const char* name) {
  if (queue.before_phase != nullptr) queue.before_phase(queue.observer, name);
}

}  // namespace lanewise::detail::gpu

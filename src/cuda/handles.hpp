// Owners for CUDA's handles and for its per-thread choice of device. Their destructors ignore failures,
// which happen only after a fault that was already reported, or while the process exits.
#pragma once

#include <cuda_runtime_api.h>

#include <memory>
#include <type_traits>

#include "cuda/check.hpp"

namespace lanewise::detail::gpu {

template <auto Destroy>
struct destroy_with {
  void operator()(auto* handle) const noexcept { Destroy(handle); }
};

template <class Handle, auto Destroy>
using owned = std::unique_ptr<std::remove_pointer_t<Handle>, destroy_with<Destroy>>;

using event = owned<cudaEvent_t, cudaEventDestroy>;

inline event make_event(unsigned flags) {
  cudaEvent_t handle = nullptr;
  check(cudaEventCreateWithFlags(&handle, flags), "creating an event");
  return event(handle);
}

/// Makes a device current, and puts the caller's back afterwards.
class device_scope {
 public:
  explicit device_scope(int ordinal) {
    int current = 0;
    check(cudaGetDevice(&current), "finding the current device");
    if (current == ordinal) return;
    check(cudaSetDevice(ordinal), "selecting the device");
    previous_ = current;
  }
  device_scope(const device_scope&) = delete;
  device_scope& operator=(const device_scope&) = delete;
  ~device_scope() {
    if (previous_ >= 0) cudaSetDevice(previous_);
  }

 private:
  int previous_ = -1;
};

}  // namespace lanewise::detail::gpu

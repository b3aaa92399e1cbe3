// Enqueues a kernel.
#pragma once

#include <cuda_runtime.h>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <initializer_list>

#include "cuda/check.hpp"
#include "cuda/sort/engine.hpp"

namespace lanewise::detail::gpu {

struct launch_shape {
  std::uint64_t blocks = 1;
  int threads = 0;
  std::size_t shared_bytes = 0;
  /// The kernel calls `wait_for_previous_kernel`, and may start while that one, also ours, still runs.
  bool early = false;
};

/// Whether the code that a GPU runs contains `wait_for_previous_kernel`. Code built for an architecture
/// before sm_90 does not, even when a newer GPU compiles it from PTX, and so must not be launched early.
constexpr bool kernels_can_wait(int compute_capability) {
#if defined(__CUDA_ARCH_LIST__)
  for (const int architecture : {__CUDA_ARCH_LIST__}) {
    if (architecture >= 900 && architecture <= 10 * compute_capability) return true;
  }
  return false;
#else
  return compute_capability >= 90;
#endif
}

struct launcher {
  const device_limits& device;
  const launch_queue& queue;

  template <auto Kernel, class Arguments>
  void launch(const char* phase, const launch_shape& shape, const Arguments& arguments) const {
    allow_shared_memory<Kernel>(shape.shared_bytes);
    if (queue.before_phase != nullptr) queue.before_phase(queue.observer, phase);

    cudaLaunchAttribute early{};
    early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    early.val.programmaticStreamSerializationAllowed = 1;
    cudaLaunchConfig_t config{};
    config.gridDim = dim3(static_cast<unsigned>(shape.blocks));
    config.blockDim = dim3(static_cast<unsigned>(shape.threads));
    config.dynamicSmemBytes = shape.shared_bytes;
    config.stream = queue.stream;
    config.attrs = &early;
    config.numAttrs = shape.early && kernels_can_wait(device.compute_capability) ? 1 : 0;
    check(cudaLaunchKernelEx(&config, Kernel, arguments), phase);
  }

 private:
  // A kernel needs leave for more than 48 KiB. It gets all that the device has, so that contexts with
  // different limits, on different threads, never take it from each other.
  template <auto Kernel>
  static void allow_shared_memory(std::size_t bytes) {
    if (bytes <= std::size_t{48} * 1024) return;
    static std::atomic<std::uint64_t> allowed_devices{0};
    int ordinal = 0;
    check(cudaGetDevice(&ordinal), "finding the current device");
    const std::uint64_t bit = ordinal < 64 ? std::uint64_t{1} << ordinal : 0;
    if ((allowed_devices.load() & bit) != 0) return;
    int most = 0;
    check(cudaDeviceGetAttribute(&most, cudaDevAttrMaxSharedMemoryPerBlockOptin, ordinal),
          "reading the shared memory limit");
    check(cudaFuncSetAttribute(Kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, most),
          "raising a kernel's shared memory limit");
    allowed_devices.fetch_or(bit);
  }
};

}  // namespace lanewise::detail::gpu

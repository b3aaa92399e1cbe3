// Stands in for CUDA's header of this name: the runtime's templates, and all that device code sees.
#pragma once

#include <functional>
#include <tuple>
#include <utility>

#include "cuda_runtime_api.h"
#include "device_functions.h"

namespace lanewise::simulator {

/// Runs `body` once for each thread, and returns when all have finished.
cudaError_t launch(const cudaLaunchConfig_t& config, const void* kernel, const std::function<void()>& body);

}  // namespace lanewise::simulator

// NOLINTBEGIN(readability-identifier-naming): the names are CUDA's.

template <class... Parameters, class... Arguments>
cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t* config, void (*kernel)(Parameters...),
                               Arguments&&... arguments) {
  static_assert((sizeof(Parameters) + ... + 0) <= 4096, "a kernel's parameters must fit in 4 KiB");
  const std::tuple<Parameters...> parameters(std::forward<Arguments>(arguments)...);
  return lanewise::simulator::launch(*config, reinterpret_cast<const void*>(kernel),
                                     [&] { std::apply(kernel, parameters); });
}

template <class... Parameters>
cudaError_t cudaFuncSetAttribute(void (*kernel)(Parameters...), cudaFuncAttribute attribute, int value) {
  return cudaFuncSetAttribute(reinterpret_cast<const void*>(kernel), attribute, value);
}

template <class Kernel>
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, Kernel /*kernel*/, int /*threads*/,
                                                          std::size_t /*shared_bytes*/) {
  *blocks = 1;
  return cudaSuccess;
}

// NOLINTEND(readability-identifier-naming)

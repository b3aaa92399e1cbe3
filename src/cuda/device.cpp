// Finds a GPU and reads its limits. The runtime is linked statically and loads the driver on its first
// call, which is made here, so a program starts on a machine that has none.
#include "cuda/device.hpp"

#include <algorithm>

#include "core/validation.hpp"
#include "cuda/check.hpp"
#include "cuda/handles.hpp"

namespace lanewise::detail::gpu {
namespace {

// Turing: the oldest GPU that the toolkit supports, and the one with the least shared memory.
constexpr int oldest_compute_capability = 75;
constexpr std::size_t least_shared_bytes = std::size_t{64} << 10;

int choose_ordinal(int requested) {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status != cudaSuccess) {
    cudaGetLastError();
    fail(error_code::unavailable, "no usable GPU: ",
         status == cudaErrorInsufficientDriver ? "the NVIDIA driver is missing, or too old for this build"
                                               : cudaGetErrorString(status));
  }
  if (count == 0 || requested >= count) {
    fail(error_code::unavailable, "there is no device ", std::max(requested, 0), "; this machine has ",
         count);
  }
  if (requested < 0) check(cudaGetDevice(&requested), "finding the current device");
  return requested;
}

int attribute(cudaDeviceAttr which, int ordinal) {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, which, ordinal), "querying the device");
  return value;
}

device_limits limits_of(int ordinal) {
  device_limits limits;
  limits.multiprocessors = attribute(cudaDevAttrMultiProcessorCount, ordinal);
  limits.compute_capability = 10 * attribute(cudaDevAttrComputeCapabilityMajor, ordinal) +
                              attribute(cudaDevAttrComputeCapabilityMinor, ordinal);
  limits.shared_bytes = static_cast<std::size_t>(attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin, ordinal));
  return limits;
}

}  // namespace

std::shared_ptr<device> open_device(const cuda_options& options, const sort_handicap& handicap) {
  const std::size_t limit = options.shared_memory_limit;
  if (options.device < -1) refuse("device is ", options.device, "; it must be an ordinal, or -1");
  if (limit != 0 && limit < least_shared_bytes) {
    refuse("shared_memory_limit is ", limit, ", but kernels need ", least_shared_bytes, " bytes");
  }

  const int ordinal = choose_ordinal(options.device);
  device_limits limits = limits_of(ordinal);
  limits.handicap = handicap;
  if (limits.compute_capability < oldest_compute_capability) {
    fail(error_code::unavailable, "device ", ordinal, " is sm_", limits.compute_capability,
         ", older than sm_", oldest_compute_capability);
  }
  if (attribute(cudaDevAttrMemoryPoolsSupported, ordinal) == 0) {
    fail(error_code::unavailable, "device ", ordinal, " does not support stream-ordered allocation");
  }
  if (limit != 0) limits.shared_bytes = std::min(limits.shared_bytes, limit);

  const device_scope scope(ordinal);
  return std::make_shared<device>(ordinal, limits);
}

}  // namespace lanewise::detail::gpu

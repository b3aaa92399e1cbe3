// The stand-in runtime: errors, device queries, streams, events, and the rules of a launch.
#include "runtime.hpp"

#include <algorithm>
#include <chrono>
#include <map>
#include <span>

#include "block.hpp"

struct CUevent_st {
  std::chrono::steady_clock::time_point time;
};

namespace lanewise::simulator {
namespace {

thread_local cudaError_t last_status = cudaSuccess;
thread_local std::string last_diagnosis;

std::size_t& shared_limit_of(const void* kernel) {
  static std::map<const void*, std::size_t> limits;
  return limits.try_emplace(kernel, default_shared_bytes).first->second;
}

bool is_cooperative(const cudaLaunchAttribute& attribute) {
  return attribute.id == cudaLaunchAttributeCooperative && attribute.val.cooperative != 0;
}

template <class T>
cudaError_t answer(T* destination, T value) {
  *destination = value;
  return cudaSuccess;
}

}  // namespace

cudaError_t report(cudaError_t status) { return last_status = status; }

cudaError_t report_fault(std::string diagnosis) {
  last_diagnosis = std::move(diagnosis);
  return report(cudaErrorLaunchFailure);
}

cudaError_t launch(const cudaLaunchConfig_t& config, const void* kernel, const std::function<void()>& body) {
  const std::scoped_lock lock(device_mutex);
  const unsigned blocks = volume(config.gridDim);
  const unsigned threads = volume(config.blockDim);
  const bool cooperative = std::ranges::any_of(std::span(config.attrs, config.numAttrs), is_cooperative);
  if (blocks == 0 || blocks >> 31 != 0 || threads == 0 || threads > most_block_threads) {
    return report(cudaErrorInvalidConfiguration);
  }
  if (config.dynamicSmemBytes > shared_limit_of(kernel)) return report(cudaErrorInvalidValue);
  if (cooperative && blocks > multiprocessors) return report(cudaErrorCooperativeLaunchTooLarge);

  try {
    run_grid({config.gridDim, config.blockDim, config.dynamicSmemBytes, cooperative, body});
  } catch (const kernel_fault& fault) {
    check_allocation_guards();
    return report_fault(fault.diagnosis);
  }
  return check_allocation_guards() ? cudaSuccess : report_fault("a kernel wrote outside a device allocation");
}

}  // namespace lanewise::simulator

using namespace lanewise::simulator;

const char* cudaGetErrorString(cudaError_t status) {
  constexpr std::array texts{"no error",
                             "invalid argument",
                             "out of memory",
                             "invalid configuration argument",
                             "invalid device ordinal",
                             "too many blocks in cooperative launch"};
  return status == cudaErrorLaunchFailure ? last_diagnosis.c_str() : texts.at(status);
}

cudaError_t cudaGetLastError() { return std::exchange(last_status, cudaSuccess); }

cudaError_t cudaGetDeviceCount(int* count) { return answer(count, 1); }

cudaError_t cudaGetDevice(int* device) { return answer(device, 0); }

cudaError_t cudaSetDevice(int device) { return device == 0 ? cudaSuccess : report(cudaErrorInvalidDevice); }

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
  if (device != 0) return report(cudaErrorInvalidDevice);
  switch (attribute) {
    case cudaDevAttrMultiProcessorCount:
      return answer(value, int{multiprocessors});
    case cudaDevAttrComputeCapabilityMajor:
      return answer(value, 9);
    case cudaDevAttrComputeCapabilityMinor:
      return answer(value, 0);
    case cudaDevAttrMemoryPoolsSupported:
      return answer(value, 1);
    case cudaDevAttrMaxSharedMemoryPerBlockOptin:
      return answer(value, int{most_shared_bytes});
  }
  return report(cudaErrorInvalidValue);
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  return device == 0 ? answer(properties, {"Simulated GPU"}) : report(cudaErrorInvalidDevice);
}

cudaError_t cudaStreamIsCapturing(cudaStream_t /*stream*/, cudaStreamCaptureStatus* status) {
  return answer(status, cudaStreamCaptureStatusNone);
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned /*flags*/) {
  return answer(event, new CUevent_st);
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  delete event;
  return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t /*stream*/) {
  return answer(&event->time, std::chrono::steady_clock::now());
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  return answer(milliseconds, std::chrono::duration<float, std::milli>(end->time - start->time).count());
}

cudaError_t cudaFuncSetAttribute(const void* kernel, cudaFuncAttribute attribute, int value) {
  if (attribute == cudaFuncAttributePreferredSharedMemoryCarveout) {
    return value >= -1 && value <= 100 ? cudaSuccess : report(cudaErrorInvalidValue);
  }
  if (value < 0 || value > int{most_shared_bytes}) return report(cudaErrorInvalidValue);
  const std::scoped_lock lock(device_mutex);
  shared_limit_of(kernel) = static_cast<std::size_t>(value);
  return cudaSuccess;
}

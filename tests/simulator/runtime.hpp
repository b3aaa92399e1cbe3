// What the parts of the stand-in runtime share.
#pragma once

#include <cuda_runtime_api.h>

#include <mutex>
#include <string>

namespace lanewise::simulator {

/// Host threads take turns on the device: this guards its memory, its kernels and the schedule.
inline std::mutex device_mutex;

/// Returns `status`, after noting it for `cudaGetLastError`.
cudaError_t report(cudaError_t status);

/// Reports `cudaErrorLaunchFailure`. Unlike a real fault, it leaves the device usable for the next test.
cudaError_t report_fault(std::string diagnosis);

/// `guarded_memory::check_guards` for every device allocation. The caller holds the mutex.
bool check_allocation_guards();

}  // namespace lanewise::simulator

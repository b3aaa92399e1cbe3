// The one exception that Lanewise throws.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

namespace lanewise {

enum class error_code : std::uint8_t {
  invalid_argument,  // the call was refused; nothing was written
  out_of_memory,     // nothing was written, and the context still works
  unavailable,       // the back end is not in this build, or the machine has no device for it
  device_failure,    // the device or its driver reported a fault
  deferred,          // finished work met a bad value in device memory; the context still works
};

/// Its message names the operation and the offending value.
class error : public std::runtime_error {
 public:
  error(error_code code, const std::string& message) : std::runtime_error(message), code_(code) {}

  [[nodiscard]] error_code code() const noexcept { return code_; }

 private:
  error_code code_;
};

}  // namespace lanewise

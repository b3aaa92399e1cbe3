// Matches the exception that a call must throw.
#pragma once

#include <gmock/gmock.h>

#include <string>

#include "lanewise/error.hpp"

namespace lanewise::test {

/// The message must name the operation first, and then the offending value.
inline auto fails_with(error_code code, const std::string& operation, const std::string& value) {
  using namespace testing;
  return Throws<error>(AllOf(Property(&error::code, code),
                             Property(&error::what, AllOf(StartsWith(operation + ":"), HasSubstr(value)))));
}

inline auto is_refused(const std::string& operation, const std::string& value) {
  return fails_with(error_code::invalid_argument, operation, value);
}

}  // namespace lanewise::test

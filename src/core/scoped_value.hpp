// Gives a variable a value until the end of a scope, however the scope ends.
#pragma once

#include <utility>

namespace lanewise::detail {

template <class T>
class scoped_value {
 public:
  scoped_value(T& variable, T value) : variable_(variable), previous_(std::exchange(variable, value)) {}
  scoped_value(const scoped_value&) = delete;
  scoped_value& operator=(const scoped_value&) = delete;
  ~scoped_value() { variable_ = previous_; }

 private:
  T& variable_;
  T previous_;
};

}  // namespace lanewise::detail

// The shape of a loop that stores to addresses which depend on what it loads.
#pragma once

#include <hwy/base.h>

#include <cstddef>

namespace lanewise::detail::cpu {

/// Calls `visit(i, inputs[i])` in order. A processor that has seen such stores alias makes each load wait for
/// the addresses of earlier stores; loading a group of inputs ahead of its stores halves the time.
template <class Input, class Visit>
HWY_INLINE void scatter_loop(const Input* inputs, std::size_t count, const Visit& visit) {
  std::size_t i = 0;
  for (; i + 4 <= count; i += 4) {
    const Input first = inputs[i];
    const Input second = inputs[i + 1];
    const Input third = inputs[i + 2];
    const Input fourth = inputs[i + 3];
    visit(i, first);
    visit(i + 1, second);
    visit(i + 2, third);
    visit(i + 3, fourth);
  }
  for (; i < count; ++i) visit(i, inputs[i]);
}

}  // namespace lanewise::detail::cpu

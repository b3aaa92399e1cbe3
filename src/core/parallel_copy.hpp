// memcpy over the threads of the current arena: one core reaches only a fraction of memory bandwidth.
#pragma once

#include <cstddef>

namespace lanewise::detail {

void parallel_copy(const std::byte* from, std::byte* to, std::size_t bytes);

}  // namespace lanewise::detail

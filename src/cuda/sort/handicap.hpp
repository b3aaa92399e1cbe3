// Lets tests reach, with small inputs, the paths that only bad luck or billions of items otherwise do.
#pragma once

#include <cstdint>

#include "lanewise/context.hpp"

namespace lanewise::detail::gpu {

struct sort_handicap {
  std::uint32_t most_samples = ~std::uint32_t{0};  // for one parent; too few leave buckets for the merge
  std::uint64_t longest_slab = std::uint64_t{1} << 31;
};

context handicapped_cuda(const cuda_options& options, const sort_handicap& handicap);

}  // namespace lanewise::detail::gpu

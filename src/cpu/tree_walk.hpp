// The walk down an index of 64-byte nodes, in vector instructions.
#pragma once

#include <cstddef>
#include <cstdint>

#include "lanewise/search_layout.hpp"

namespace lanewise::detail::cpu {

/// Searches that advance together: more than the misses that a core keeps in flight.
inline constexpr std::size_t search_batch = 32;

/// As `index_shape::count_below`, for a batch whose positions start at 0.
void walk_tree(const index_shape& shape, const std::uint32_t* codes, const std::uint32_t* targets,
               std::uint64_t* positions);
void walk_tree(const index_shape& shape, const std::uint64_t* codes, const std::uint64_t* targets,
               std::uint64_t* positions);

}  // namespace lanewise::detail::cpu

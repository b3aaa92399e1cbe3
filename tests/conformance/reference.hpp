// The right order, worked out from the contract's words. It shares no code with the library.
#pragma once

#include <cstdint>
#include <vector>

#include "lanewise/keys.hpp"
#include "lanewise/segments.hpp"

namespace lanewise::test {

/// For each position of the result, the position in `keys` that its item comes from. The items between
/// each pair of neighbouring `bounds` are sorted, and the rest stay.
std::vector<std::uint64_t> reference_order(const std::vector<std::uint64_t>& keys, key_type type,
                                           sort_kind kind, sort_order order,
                                           const std::vector<std::uint64_t>& bounds);

/// Where the segments of the first `items` items start and end.
std::vector<std::uint64_t> reference_bounds(segment_kind kind, const std::vector<std::uint64_t>& positions,
                                            std::uint64_t row_length, std::uint64_t items);

}  // namespace lanewise::test

// The mixes of segment lengths that tests sort.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "sort_case.hpp"

namespace lanewise::test {

std::vector<std::string_view> all_segment_shapes();

/// The case's offsets or heads, within its live items. Other kinds of segments have none.
std::vector<std::uint64_t> make_positions(const sort_case& spec);

}  // namespace lanewise::test

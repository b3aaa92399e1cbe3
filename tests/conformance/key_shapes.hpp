// The shapes of keys that tests sort: the benchmark's distributions, and those made to break a sort.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "lanewise/keys.hpp"

namespace lanewise::test {

std::vector<std::string_view> all_key_shapes();

/// Each key is in the low bits of its word.
std::vector<std::uint64_t> make_keys(std::string_view shape, key_type type, std::uint64_t count,
                                     std::uint64_t seed);

}  // namespace lanewise::test

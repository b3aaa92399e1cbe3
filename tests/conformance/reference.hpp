// The right order, worked out from the contract's words. It shares no code with the library.
#pragma once

#include <cstdint>
#include <vector>

#include "lanewise/keys.hpp"

namespace lanewise::test {

/// For each position of the result, the position in `keys` that its item comes from.
std::vector<std::uint64_t> reference_order(const std::vector<std::uint64_t>& keys, key_type type,
                                           sort_kind kind, sort_order order);

}  // namespace lanewise::test

// Lanewise's own entry in a row.
#pragma once

#include "rig.hpp"
#include "workload.hpp"

namespace lanewise::bench {

/// The layout that the row's operation takes.
const input_and_output& arrays_for(const workload& work, const row_memory& memory);

contender lanewise_contender(const context& where, const workload& work, const row_memory& memory);

}  // namespace lanewise::bench

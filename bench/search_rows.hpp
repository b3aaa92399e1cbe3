// The benchmark's search rows: which to run, and their table.
#pragma once

#include "options.hpp"
#include "rig.hpp"

namespace lanewise::bench {

/// Prints each row as it finishes. Returns whether every result was right.
bool run_search_rows(rig& device, const options& chosen);

}  // namespace lanewise::bench

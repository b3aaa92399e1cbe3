// From options to the list of rows, and the named suites.
#pragma once

#include <vector>

#include "options.hpp"
#include "workload.hpp"

namespace lanewise::bench {

/// Rows that run on one back end.
struct row_group {
  backend_kind backend = backend_kind::cpu;
  std::vector<int> threads;
  std::vector<workload> rows;
};

/// Reads any key files, and throws if no row is left. `best` serves where the options name no back end.
std::vector<row_group> plan_rows(const options& chosen, backend_kind best);

}  // namespace lanewise::bench

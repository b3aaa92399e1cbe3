// Results as text and as JSON.
#pragma once

#include <string>
#include <vector>

#include "workload.hpp"

namespace lanewise::bench {

/// The results of one group of rows.
struct section {
  std::string backend;
  std::string device;
  std::vector<result> rows;
  bool segmented = false;
};

/// The operation, types, count and input, in the table's first columns.
std::string format_workload(const workload& work);

std::string format_heading(const section& results);

/// One line, without its end.
std::string format_row(const result& row);

/// Geometric means and, after a long table, its worst, lost and failed rows again.
std::string format_summary(const std::vector<result>& rows);

std::string format_json(const std::vector<section>& sections);

}  // namespace lanewise::bench

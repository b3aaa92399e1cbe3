// Results as JSON. docs/benchmark.md describes the fields.
#include <nlohmann/json.hpp>

#include "report.hpp"

namespace lanewise::bench {
namespace {

using json = nlohmann::ordered_json;

json describe(std::optional<double> number) { return number ? json(*number) : json(); }

json describe(const timing& time) {
  return {{"name", time.name},
          {"microseconds", time.microseconds},
          {"runs", time.runs},
          {"correct", time.correct}};
}

json describe(const phase_time& phase) {
  return {{"name", phase.name}, {"microseconds", phase.microseconds}};
}

json describe(const result& row);
json describe(const section& results);

template <class T>
json describe(const std::vector<T>& list) {
  json array = json::array();
  for (const T& element : list) array.push_back(describe(element));
  return array;
}

json describe(const result& row) {
  const workload& work = row.work;
  json object{{"operation", name_of(work.task)}, {"type", name_of(work.type)},
              {"value_bytes", work.value_bytes}, {"count", work.count},
              {"input", work.input_name()},      {"key_bits", work.key_bits()},
              {"passed", row.passed()}};
  if (work.segments) object["segments"] = work.segments.name();
  if (row.threads != 0) object["threads"] = row.threads;
  if (!row.failure.empty()) {
    object["failure"] = row.failure;
    return object;
  }
  object["lanewise"] = describe(row.lanewise);
  object["peers"] = describe(row.peers);
  if (row.copy) object["copy"] = describe(*row.copy);
  object["speedup"] = describe(row.speedup());
  object["lost"] = row.lost();
  if (work.h100) object["h100"] = {{"best_peer", work.h100->best_peer}, {"target", work.h100->target}};
  if (!row.phases.empty()) object["phases"] = describe(row.phases);
  return object;
}

json describe(const section& results) {
  return {{"backend", results.backend},
          {"device", results.device},
          {"mean_speedup", describe(geometric_mean(results.rows, &result::speedup))},
          {"mean_speedup_over_h100_best",
           describe(geometric_mean(results.rows, &result::speedup_over_h100_best))},
          {"rows", describe(results.rows)}};
}

}  // namespace

std::string format_json(const std::vector<section>& sections) {
  // A file's name need not be UTF-8.
  return json{{"sections", describe(sections)}}.dump(1, ' ', false, json::error_handler_t::replace) + '\n';
}

}  // namespace lanewise::bench

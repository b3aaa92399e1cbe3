// lanewise-bench: times Lanewise beside its peers and a plain copy, and checks every result.
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <fstream>
#include <stdexcept>
#include <system_error>

#include "image/suite.hpp"
#include "measure.hpp"
#include "options.hpp"
#include "report.hpp"
#include "search_rows.hpp"
#include "suites.hpp"

namespace lanewise::bench {
namespace {

std::unique_ptr<rig> make_rig(const row_group& group, const options& chosen) {
  if (group.backend == backend_kind::cpu) return make_cpu_rig(group.threads);
  // Where there is no GPU, or the build has no CUDA, this throws the reason.
  const context device = cuda({.shared_memory_limit = chosen.shared_memory_limit});
#ifdef LANEWISE_BENCH_CUDA
  return make_cuda_rig(device);
#else
  throw std::logic_error("the library has CUDA, but this benchmark was built without it");
#endif
}

// Replaces the terminal's last line.
void show_progress(std::string_view text) {
  if (isatty(STDERR_FILENO) != 0) fmt::print(stderr, "\r\033[K{}", text);
}

// At once, so that a pipe holds every finished row even if the next one hangs.
void print(std::string_view text) {
  show_progress("");
  fmt::print("{}", text);
  std::fflush(stdout);
}

void run_group(const row_group& group, const options& chosen, std::vector<section>& sections) {
  const std::unique_ptr<rig> device = make_rig(group, chosen);
  const context& where = device->entrants().back().where;
  if (!sections.empty()) print("\n");
  sections.push_back({std::string(where.name()), where.device_name(), {}, bool(group.rows.front().segments)});
  section& results = sections.back();
  print(format_heading(results));

  measurer bench(*device, chosen.timing_method);
  for (std::size_t index = 0; index < group.rows.size(); ++index) {
    const workload& work = group.rows[index];
    show_progress(fmt::format("[{}/{}] {}", index + 1, group.rows.size(), format_workload(work)));
    try {
      for (const result& row : bench.measure(work)) {
        print(format_row(row) + '\n');
        results.rows.push_back(row);
      }
    } catch (const std::exception&) {
      print(format_workload(work) + " STOPPED\n");
      throw;
    }
  }
  print(format_summary(results.rows));
}

void write_json(const std::string& path, const std::vector<section>& sections) {
  if (path.empty()) return;
  std::ofstream file(path);
  file << format_json(sections) << std::flush;
  if (!file) throw std::system_error(errno, std::generic_category(), "cannot write " + path);
}

backend_kind best_backend() { return best().name() == "cuda" ? backend_kind::cuda : backend_kind::cpu; }

bool run_searches(const options& chosen) {
  const backend_kind usual = chosen.threads.empty() ? best_backend() : backend_kind::cpu;
  bool correct = true;
  for (const backend_kind backend : chosen_or(chosen.backends, {usual})) {
    for (const int threads : backend == backend_kind::cpu ? chosen_or(chosen.threads, {0}) : std::vector{0}) {
      correct &= run_search_rows(*make_rig({backend, {threads}, {}}, chosen), chosen);
    }
  }
  return correct;
}

bool run(const options& chosen) {
  if (chosen.search) return run_searches(chosen);
  const auto groups = plan_rows(chosen, best_backend());
  std::vector<section> sections;
  write_json(chosen.json_path, sections);  // a bad path should not cost a whole run
  try {
    for (const row_group& group : groups) run_group(group, chosen, sections);
  } catch (const std::exception&) {
    write_json(chosen.json_path, sections);
    throw;
  }
  write_json(chosen.json_path, sections);
  return std::ranges::all_of(
      sections, [](const section& results) { return std::ranges::all_of(results.rows, &result::passed); });
}

}  // namespace
}  // namespace lanewise::bench

int main(int argument_count, char** arguments) try {
  namespace bench = lanewise::bench;
  if (argument_count > 1 && std::string_view(arguments[1]) == "image") {
    return bench::run_image_suite({arguments + 2, arguments + argument_count});
  }
  const auto parsed = bench::parse_command_line(argument_count, arguments);
  if (const int* status = std::get_if<int>(&parsed)) return *status;
  return bench::run(std::get<bench::options>(parsed)) ? EXIT_SUCCESS : EXIT_FAILURE;
} catch (const std::exception& problem) {
  std::fprintf(stderr, "lanewise-bench: %s\n", problem.what());
  return EXIT_FAILURE;
}

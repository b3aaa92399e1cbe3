// The benchmark's command line.
#include "options.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <array>
#include <charconv>
#include <stdexcept>

namespace lanewise::bench {
namespace {

constexpr int usage_error = 2;
constexpr std::uint64_t max_exponent = 40;  // beyond any memory, and far from overflowing a size in bytes

constexpr auto suite_names =
    std::to_array<std::string_view>({"table", "sweep", "host", "cpu", "segmented", "segment-sweep"});
constexpr auto backend_names = std::to_array<std::string_view>({"cuda", "cpu"});

constexpr const char* examples = R"(Lists are separated by commas. Examples:
  lanewise-bench --op sort,argsort --type u32,f32 --size 2^10..2^24 --dist uniform,zipf
  lanewise-bench --suite table --json table.json
  lanewise-bench --op sort_by_key --size 2^24 --segments mean:100,rows:32,pareto
  lanewise-bench --keys depths.f32 --offsets tiles.u32 --op sort_by_key --phases)";

// These two take their number off the front of `text`.
std::optional<std::uint64_t> take_number(std::string_view& text) {
  std::uint64_t number = 0;
  const auto [end, status] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (status != std::errc() || number > std::uint64_t{1} << max_exponent) return std::nullopt;
  text.remove_prefix(end - text.data());
  return number;
}

std::optional<std::uint64_t> take_term(std::string_view& text) {
  if (!text.starts_with("2^")) return take_number(text);
  text.remove_prefix(2);
  const auto exponent = take_number(text);
  if (!exponent || *exponent > max_exponent) return std::nullopt;
  return std::uint64_t{1} << *exponent;
}

// 0, which is no size, if the text is not one.
std::uint64_t parse_size(std::string_view text) {
  const auto base = take_term(text);
  if (!base || text.empty()) return base.value_or(0);
  const char sign = text.front();
  text.remove_prefix(1);
  const auto offset = take_term(text);
  if (!offset || !text.empty()) return 0;
  if (sign == '+') return *base + *offset;
  return sign == '-' && *offset < *base ? *base - *offset : 0;
}

// `names` is in the order of the enumeration.
template <class Enumeration, std::size_t Count>
CLI::Option* add_list(CLI::App& app, const std::string& flag, std::vector<Enumeration>& chosen,
                      const std::array<std::string_view, Count>& names, std::string_view purpose) {
  const std::string choices = fmt::format("{}, all", fmt::join(names, ", "));
  const auto choose = [&chosen, &names, flag, choices](const std::vector<std::string>& words) {
    for (const std::string& word : words) {
      const std::size_t chosen_before = chosen.size();
      for (std::size_t index = 0; index < Count; ++index) {
        if (word == names[index] || word == "all") chosen.push_back(static_cast<Enumeration>(index));
      }
      if (chosen.size() == chosen_before) {
        throw CLI::ValidationError(flag, fmt::format("\"{}\" is not one of {}", word, choices));
      }
    }
  };
  return app
      .add_option_function<std::vector<std::string>>(flag, choose, fmt::format("{}: {}", purpose, choices))
      ->delimiter(',')
      ->type_name("NAME");
}

CLI::Option* add_size_list(CLI::App& app, const std::string& flag, std::vector<std::uint64_t>& chosen,
                           const std::string& purpose) {
  const auto add = [&chosen](const std::vector<std::string>& words) {
    for (const std::string& word : words) std::ranges::copy(parse_sizes(word), back_inserter(chosen));
  };
  return app.add_option_function<std::vector<std::string>>(flag, add, purpose)
      ->delimiter(',')
      ->type_name("SIZE");
}

segment_plan parse_segments(std::string_view text) {
  if (text == "pareto") return {segment_shape::pareto};
  const bool is_mean = text.starts_with("mean:");
  const std::uint64_t length =
      is_mean || text.starts_with("rows:") ? parse_size(text.substr(text.find(':') + 1)) : 0;
  if (length == 0) {
    throw CLI::ValidationError("--segments",
                               fmt::format("\"{}\" is not mean:N, rows:N or pareto, with N from 1", text));
  }
  return {is_mean ? segment_shape::mean : segment_shape::rows, length};
}

void add_format(CLI::App& app, const std::string& flag, std::optional<key_format>& format,
                CLI::Option* file) {
  const auto set_format = [&format](const std::string& word) {
    format = word == "text" ? key_format::text : key_format::binary;
  };
  app.add_option_function<std::string>(
         flag, set_format, fmt::format("How to read {} (default: by its content)", file->get_name()))
      ->check(CLI::IsMember({"binary", "text"}))
      ->needs(file);
}

void add_segment_options(CLI::App& app, options& chosen, CLI::Option* keys) {
  const auto add_plans = [&chosen](const std::vector<std::string>& words) {
    std::ranges::transform(words, back_inserter(chosen.segments), parse_segments);
  };
  auto* plans = app.add_option_function<std::vector<std::string>>(
      "--segments", add_plans, "Segments: mean:N (random heads), rows:N (equal lengths), pareto");
  plans->delimiter(',')->type_name("SHAPE");

  auto* offsets = app.add_option("--offsets", chosen.offsets_path,
                                 "Your own segments: CSR offsets from 0 to the count of --keys");
  offsets->type_name("FILE")->needs(keys)->excludes(plans);
  const auto set_type = [&chosen](const std::string& word) {
    chosen.offsets_type = all_key_types[std::ranges::find(key_type_names, word) - key_type_names.begin()];
  };
  app.add_option_function<std::string>("--offsets-type", set_type,
                                       "The type of --offsets (default: its extension)")
      ->check(CLI::IsMember({"u32", "u64", "i32", "i64"}))
      ->needs(offsets);
  add_format(app, "--offsets-format", chosen.offsets_format, offsets);
}

void add_workload_options(CLI::App& app, options& chosen) {
  auto* suites = add_list(app, "--suite", chosen.suites, suite_names, "Named sets of rows");
  add_list(app, "--op", chosen.operations, operation_names, "Operations (default sort)");
  add_list(app, "--type", chosen.types, key_type_names, "Key types (default u32)");
  auto* shapes =
      add_list(app, "--dist", chosen.shapes, distribution_names, "Distributions (default uniform)");

  auto* sizes = add_size_list(app, "--size", chosen.counts,
                              "Counts of keys: 1000003, 2^20, 2^20+1, or a doubling range such as 2^0..2^28");
  app.add_option("--value-size", chosen.value_sizes, "Bytes of a value or index (default 4)")
      ->delimiter(',')
      ->check(CLI::IsMember({"4", "8"}));

  auto* keys = app.add_option("--keys", chosen.key_paths,
                              "Your own keys, raw binary or text; the type is --type or the extension");
  keys->type_name("FILE")->excludes(suites, shapes, sizes);
  add_format(app, "--format", chosen.format, keys);
  add_segment_options(app, chosen, keys);
  app.add_option("--garden", chosen.garden_folder, "A folder of real keys for the table and segmented suites")
      ->check(CLI::ExistingDirectory)
      ->needs(suites);
}

void add_search_options(CLI::App& app, options& chosen) {
  auto* search =
      app.add_flag("--search", chosen.search, "Time searches and CDFs, of --type, --dist or --keys")
          ->excludes("--suite", "--op", "--size", "--segments", "--offsets", "--json", "--phases");
  add_size_list(app, "--table", chosen.table_counts, "Keys in the sorted table")->needs(search);
  add_size_list(app, "--queries", chosen.query_counts, "Queries in one call")->needs(search);
  app.add_flag("--sorted-queries", chosen.sorted_queries, "Sort the queries, off the clock")->needs(search);
}

void add_method_options(CLI::App& app, options& chosen) {
  add_list(app, "--backend", chosen.backends, backend_names, "Back ends (default: the best one here)");
  app.add_option("--threads", chosen.threads, "Thread counts for the CPU back end; 0 is every core")
      ->delimiter(',')
      ->check(CLI::Range(0, 4096));
  app.add_option("--shared-memory-limit", chosen.shared_memory_limit,
                 "Shared memory that a Lanewise CUDA block may use, such as 65536 or 64KiB")
      ->transform(CLI::AsSizeValue(false).description(""))
      ->type_name("BYTES");
  app.add_option("--runs", chosen.timing_method.runs, "Timed runs a row (default 11, 5 or 3, by size)")
      ->check(CLI::Range(1, 1'000'000));
  app.add_option("--seed", chosen.timing_method.seed, "Seed of the generated keys");
  app.add_flag("--phases", chosen.timing_method.phases, "Show Lanewise's time per phase");
  app.add_flag("--no-peers", chosen.timing_method.without_peers, "Time only Lanewise and the copy");
  app.add_option("--json", chosen.json_path, "Also write the results as JSON")->type_name("FILE");
}

}  // namespace

std::vector<std::uint64_t> parse_sizes(std::string_view text) {
  const std::size_t dots = text.find("..");
  const std::uint64_t first = parse_size(text.substr(0, dots));
  const std::uint64_t last = dots == std::string_view::npos ? first : parse_size(text.substr(dots + 2));
  if (first == 0 || last < first) {
    throw CLI::ValidationError(
        "--size", fmt::format("\"{}\" is not a size from 1 to 2^{}, such as 1000003, 2^20 or 2^20+1, nor a "
                              "rising range such as 2^0..2^28",
                              text, max_exponent));
  }
  std::vector<std::uint64_t> sizes;
  for (std::uint64_t size = first; size <= last; size *= 2) sizes.push_back(size);
  return sizes;
}

std::variant<options, int> parse_command_line(int argument_count, const char* const* arguments) {
  options chosen;
  CLI::App app("Times Lanewise beside its peers and a plain copy, and checks every result.",
               "lanewise-bench");
  app.footer(examples);
  add_workload_options(app, chosen);
  add_method_options(app, chosen);
  add_search_options(app, chosen);
  try {
    app.parse(argument_count, arguments);
    if (!chosen.key_paths.empty() && chosen.types.size() > 1) {
      throw CLI::ValidationError("--type", "a file of keys has one type");
    }
  } catch (const CLI::ParseError& problem) {
    return app.exit(problem) == 0 ? 0 : usage_error;
  }
  return chosen;
}

}  // namespace lanewise::bench

// From a command line to the rows that it asks for.
#include <gtest/gtest.h>

#include <stdexcept>

#include "options.hpp"
#include "suites.hpp"

namespace lanewise::bench {
namespace {

std::variant<options, int> parse(std::vector<const char*> words) {
  words.insert(words.begin(), "lanewise-bench");
  return parse_command_line(static_cast<int>(words.size()), words.data());
}

row_group plan(const std::vector<const char*>& words) {
  return plan_rows(std::get<options>(parse(words)), backend_kind::cuda).front();
}

TEST(command_line, sizes_take_powers_offsets_and_ranges) {
  using sizes = std::vector<std::uint64_t>;
  EXPECT_EQ(parse_sizes("1000003"), sizes{1000003});
  EXPECT_EQ(parse_sizes("2^32+5"), sizes{4294967301});
  EXPECT_EQ(parse_sizes("2^4-1"), sizes{15});
  EXPECT_EQ(parse_sizes("2^0..2^3"), (sizes{1, 2, 4, 8}));
  EXPECT_EQ(parse_sizes("3..20"), (sizes{3, 6, 12}));
  for (const char* bad : {"", "0", "-1", "2^", "2^64", "1e6", "1.5", "10k", "2^2-5", "8..4", "1..", "2^3+"}) {
    EXPECT_THROW(parse_sizes(bad), std::runtime_error) << bad;
  }
}

TEST(command_line, lists_multiply) {
  const row_group group = plan({"--op", "sort,argsort", "--type", "u32", "--type", "f64", "--value-size",
                                "4,8", "--size", "5,2^3..2^4", "--dist", "all"});
  EXPECT_EQ(group.rows.size(), (1 + 2) * 2 * 3 * distribution_names.size());
  EXPECT_EQ(group.backend, backend_kind::cuda);
}

TEST(command_line, threads_choose_the_cpu) {
  const row_group group = plan({"--threads", "1,4"});
  EXPECT_EQ(group.backend, backend_kind::cpu);
  EXPECT_EQ(group.threads, (std::vector{1, 4}));
}

TEST(command_line, filters_narrow_a_suite) {
  EXPECT_EQ(plan({"--suite", "table"}).rows.size(), 14U);
  EXPECT_EQ(plan({"--suite", "table", "--type", "u64", "--size", "2^28"}).rows.size(), 2U);
  EXPECT_EQ(plan({"--suite", "sweep", "--dist", "zipf", "--size", "12345"}).rows.size(), 6U);
  EXPECT_THROW(plan({"--suite", "table", "--type", "i8"}), std::runtime_error);
}

TEST(command_line, shared_memory_takes_units) {
  EXPECT_EQ(std::get<options>(parse({"--shared-memory-limit", "64KiB"})).shared_memory_limit, 65536U);
}

TEST(command_line, mistakes_end_with_status_2) {
  const std::vector<std::vector<const char*>> mistakes{{"--type", "u33"},
                                                       {"--size", "many"},
                                                       {"--runs", "0"},
                                                       {"--value-size", "3"},
                                                       {"--format", "text"},
                                                       {"--keys", "a.u32", "--size", "5"},
                                                       {"stray"},
                                                       {"--keys", "a", "--type", "u32,f32"}};
  for (const auto& words : mistakes) EXPECT_EQ(std::get<int>(parse(words)), 2) << words.front();
}

}  // namespace
}  // namespace lanewise::bench

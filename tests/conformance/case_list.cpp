// The reference is far slower than a GPU, so other threads prepare the coming cases while one runs.
#include "case_list.hpp"

#include <tbb/info.h>

#include <algorithm>
#include <cstdlib>
#include <deque>
#include <future>
#include <map>

#include "distributions.hpp"

namespace lanewise::test {
namespace {

constexpr int most_failures = 5;  // for one list; more would only bury the first

testing::AssertionResult sorts_rightly(const context& where, const case_data& data) {
  try {
    case_arrays arrays(where, data.spec);
    arrays.load(data);
    arrays.sort();
    return arrays.verify(data);
  } catch (const error& cause) {
    return testing::AssertionFailure() << describe(data.spec) << "\n  " << cause.what();
  }
}

}  // namespace

std::vector<sort_types> all_types() {
  using enum sort_kind;
  std::vector<sort_types> types;
  for (const key_type key : bench::all_key_types) {
    const std::size_t index_bytes = bench::is_unsigned(key) ? 4 : 8;
    types.insert(
        types.end(),
        {{keys, key}, {pairs, key, 4}, {indices, key, index_bytes}, {records, key, 2 * size_of(key)}});
  }
  return types;
}

std::vector<sort_types> common_types() {
  using enum sort_kind;
  using enum key_type;
  return {{keys, u32},       {keys, f32},       {keys, u64},       {keys, f64},
          {keys, bf16},      {pairs, u32, 4},   {pairs, u64, 4},   {pairs, i8, 8},
          {indices, f32, 8}, {indices, f16, 4}, {records, i32, 8}, {records, f64, 16}};
}

case_list::case_list(const std::vector<sort_types>& types) {
  for (const sort_types& each : types) cases_.push_back({.types = each});
}

case_list case_list::of(std::vector<sort_case> cases) {
  case_list list{std::vector<sort_types>()};
  list.cases_ = std::move(cases);
  return list;
}

std::uint64_t case_list::random() { return bench::scramble(++random_state_); }

case_list& case_list::without(bool (*unwanted)(const sort_case&)) {
  std::erase_if(cases_, unwanted);
  return *this;
}

case_list& case_list::every_direction_and_output() {
  times(&sort_case::order, {ascending, descending}).times(&sort_case::in_place, {false, true});
  return without(
      [](const sort_case& spec) { return spec.in_place && spec.types.kind == sort_kind::indices; });
}

case_list& case_list::any_direction_and_output() {
  return any_of(&sort_case::order, {ascending, descending}).any_of(&sort_case::in_place, {false, true});
}

case_list& case_list::sample(const target& tested, const quota& limits) {
  for (const char letter : tested.name) random_state_ = random() + static_cast<unsigned char>(letter);
  for (std::size_t left = cases_.size(); left > 1; --left)
    std::swap(cases_[left - 1], cases_[random() % left]);

  std::map<std::string_view, std::size_t> uses;
  std::multimap<std::size_t, sort_case> by_earlier_uses;
  for (const sort_case& spec : cases_) by_earlier_uses.emplace(uses[spec.shape]++, spec);
  const std::size_t limit = tested.runs_on == machine::simulator ? limits.simulator
                            : tested.runs_on == machine::cpu     ? limits.cpu
                                                                 : limits.gpu;
  cases_.resize(std::min(limit, cases_.size()));
  auto next = by_earlier_uses.begin();
  for (sort_case& spec : cases_) spec = (next++)->second;
  return *this;
}

void case_list::check(const context& where) {
  ASSERT_FALSE(cases_.empty());
  for (sort_case& spec : cases_) spec.seed = random() % 1'000'000;
  if (const char* wanted = std::getenv("LANEWISE_TEST_CASE")) {
    std::erase_if(cases_,
                  [&](const sort_case& spec) { return describe(spec).find(wanted) == std::string::npos; });
  }

  const auto lookahead = static_cast<std::size_t>(tbb::info::default_concurrency());
  std::deque<std::future<case_data>> coming;
  auto next = cases_.begin();
  for (int failures = 0; failures < most_failures; coming.pop_front()) {
    for (; next != cases_.end() && coming.size() < lookahead; ++next) {
      const auto policy = next->count < few_blocks ? std::launch::deferred : std::launch::async;
      coming.push_back(std::async(policy, [spec = *next] { return case_data(spec); }));
    }
    if (coming.empty()) return;
    const testing::AssertionResult result = sorts_rightly(where, coming.front().get());
    EXPECT_TRUE(result);
    if (!result) ++failures;
  }
}

}  // namespace lanewise::test

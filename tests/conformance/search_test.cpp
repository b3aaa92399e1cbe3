// Searches, indices and CDFs against the reference, and their typed interface.
#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>
#include <tuple>

#include "distributions.hpp"
#include "expect_error.hpp"
#include "key_shapes.hpp"
#include "search_case.hpp"
#include "target.hpp"

namespace lanewise::test {
namespace {

using testing::ElementsAre;
using u64 = std::uint64_t;

constexpr auto layouts = std::array{search_layout::sorted, search_layout::eytzinger, search_layout::tree_32,
                                    search_layout::tree_64};
constexpr float infinity = std::numeric_limits<float>::infinity();

class search : public on_target {
 protected:
  void check_every_way(const search_case& data, bool with_cdf = true) const {
    data.check_array(where());
    for (const search_layout layout : layouts) data.check_index(where(), layout);
    if (with_cdf) data.check_cdf(where());
  }
};

TEST_P(search, every_key_type_with_special_values) {
  for (const key_type type : bench::all_key_types) check_every_way({type, "special_values", 3001, 301});
}

TEST_P(search, tables_around_every_power_of_two) {
  for (int power = 0; power <= 14; ++power) {
    for (const std::size_t count : {(1U << power) - 1, 1U << power, (1U << power) + 1}) {
      check_every_way({key_type::u64, "uniform", count, 99, placement::tight}, count >= 2);
      check_every_way({key_type::f32, "any_bits", count, 99, placement::tight}, count >= 2);
    }
  }
}

TEST_P(search, every_shape_of_keys) {
  std::size_t turn = base_seed();
  for (const std::string_view shape : all_key_shapes()) {
    check_every_way({bench::all_key_types[turn++ % bench::all_key_types.size()], shape, 1500, 128});
  }
}

TEST_P(search, none_one_and_a_few_queries) {
  for (const std::size_t queries : {0, 1, 33}) check_every_way({key_type::i32, "extremes", 777, queries});
}

// Enough of them for the largest top in shared memory, and for a temporary index.
TEST_P(search, many_queries) {
  search_case data(key_type::f64, "any_bits", 70'001, (1 << 20) + 5);
  data.check_array(where(), true);
  data.with_rising_queries().check_array(where());
  check_every_way({key_type::u64, "nested_clusters", 70'001, 20'001});
}

TEST_P(search, rising_queries) {
  const std::size_t queries = GetParam().runs_on == machine::gpu ? 400'001 : 15'001;
  for (const key_type type : {key_type::u64, key_type::i16, key_type::f32}) {
    check_every_way(
        search_case(type, "special_values", 40'001, queries, placement::tight).with_rising_queries());
  }
}

// Tiles whose range of the table is empty, is streamed in several pieces, or is too long to be streamed.
TEST_P(search, many_keys_for_each_rising_query) {
  constexpr std::size_t queries = (1 << 18) + 33;
  for (const auto& [type, shape, keys_per_query] : {std::tuple{key_type::u64, "uniform", 3},
                                                    {key_type::f32, "special_values", 2},
                                                    {key_type::i16, "any_bits", 2}}) {
    search_case(type, shape, queries * keys_per_query, queries, placement::tight)
        .with_thinning_queries()
        .check_array(where());
  }
}

TEST_P(search, long_tables) {
  if (GetParam().runs_on != machine::gpu) GTEST_SKIP() << "only a real GPU treats these sizes differently";
  for (const std::size_t count : {16'383, 65'536, 1'200'001}) {
    for (const key_type type : {key_type::u64, key_type::i32})
      check_every_way({type, "any_bits", count, 600'001});
  }
}

TEST_P(search, host_arrays) {
  check_every_way({key_type::i16, "special_values", 5000, 500, placement::host});
}

TEST_P(search, unsorted_keys_give_positions_within_the_table) {
  const std::vector<u64> keys = make_keys("any_bits", key_type::u64, 5001, base_seed());
  std::vector<int> positions(keys.size());
  const auto within = testing::Each(testing::AllOf(testing::Ge(0), testing::Le(5001)));
  upper_bound(where(), keys, keys, positions);
  EXPECT_THAT(positions, within);
  for (const search_layout layout : layouts) {
    search_index(where(), keys, {layout}).upper_bound(where(), keys, positions);
    EXPECT_THAT(positions, within);
  }
}

TEST_P(search, zeros_tie_and_nans_are_last) {
  const auto table = where().upload(std::array{-1.0F, 0.0F, -0.0F, 0.0F, infinity, -NAN, NAN});
  const std::array queries{-0.0F, 0.0F, NAN, -NAN, infinity, -infinity};
  std::array<std::int64_t, 6> positions{};
  lower_bound(where(), table, queries, positions);
  EXPECT_THAT(positions, ElementsAre(1, 1, 5, 5, 4, 0));
  search_index(where(), table).upper_bound(where(), queries, positions);
  EXPECT_THAT(positions, ElementsAre(4, 4, 7, 7, 5, 0));
}

TEST_P(search, a_rebuilt_index_keeps_nothing_stale) {
  search_index index(where(), std::array{1, 2, 3});
  index.rebuild(where(), std::array{4, 5, 6});
  std::array<unsigned, 2> positions{};
  index.lower_bound(where(), std::array{3, 6}, positions);
  EXPECT_THAT(positions, ElementsAre(0, 2));
  EXPECT_THAT([&] { index.rebuild(where(), std::array{1}); }, is_refused("search_index", "cannot take 1"));
}

TEST_P(search, the_cdf_takes_differences_of_large_integers_exactly) {
  constexpr u64 top = ~u64{0};
  const sample_cdf cdf(where(), std::array{top, top - 5, top - 4, top - 4, top - 6});
  const std::array queries{u64{0}, top - 6, top - 5, top - 4, top - 3, top - 1, top};
  std::array<double, 7> values{};
  cdf.evaluate(where(), queries, values);
  EXPECT_THAT(values, ElementsAre(0, 0, 0.25, 0.75, 0.8125, 0.9375, 1));
  std::array<u64, 7> buckets{};
  cdf.bucket(where(), queries, 8, buckets);
  EXPECT_THAT(buckets, ElementsAre(0, 0, 2, 6, 6, 7, 7));
}

TEST_P(search, a_drawn_sample_has_both_ends_and_is_the_same_on_every_back_end) {
  std::vector<int> population(20'000);
  std::iota(population.begin(), population.end(), -10'000);
  std::ranges::rotate(population, population.begin() + 777);
  const std::array queries{-10'000, -9999, -5000, 0, 5000, 9998, 9999};
  const auto values_on = [&](const context& drawer, const sample_options& options) {
    std::array<double, 7> values{};
    sample_cdf(drawer, drawer.upload(population), options).evaluate(drawer, queries, values);
    return values;
  };
  const auto near = [](double value) { return testing::DoubleNear(value, 0.01); };
  const auto values = values_on(where(), {.draw = 500, .seed = 7});
  EXPECT_THAT(values, ElementsAre(0, testing::Gt(0), near(0.25), near(0.5), near(0.75), testing::Lt(1), 1));
  EXPECT_EQ(values, values_on(cpu(), {.draw = 500, .seed = 7}));
  EXPECT_NE(values, values_on(where(), {.draw = 500, .seed = 8}));
  EXPECT_THAT(values_on(where(), {.draw = 2})[3], near(0.5));
}

TEST_P(search, too_few_samples_and_samples_that_are_not_finite_are_errors) {
  EXPECT_THAT([&] { sample_cdf(where(), std::array{1}); }, is_refused("sample_cdf", "not 1"));
  EXPECT_THAT([&] { sample_cdf(where(), std::array{1, 2}, {.draw = 1}); }, is_refused("sample_cdf", "not 1"));
  EXPECT_THAT([&] { sample_cdf(where(), std::vector<int>(), {.draw = 9}); },
              is_refused("sample_cdf", "not 0"));
  for (const float bad : {infinity, -infinity, NAN}) {
    const std::array samples{1.0F, 2.0F, bad, 3.0F};
    EXPECT_THAT([&] { sample_cdf(where(), samples); }, is_refused("sample_cdf", "sample 2 is not finite"));
    if (where().memory() == memory_kind::host) continue;
    for (const std::size_t draw : {0, 2}) {
      const auto build_and_wait = [&] {
        const sample_cdf cdf(where(), where().upload(samples), {.draw = draw});
        where().wait();
      };
      EXPECT_THAT(build_and_wait, fails_with(error_code::deferred, "wait", "not finite"));
      where().wait();
    }
  }
}

TEST_P(search, bad_arguments_are_named) {
  auto keys = where().upload(std::array{1, 2, 3, 4});
  auto results = where().allocate<int>(4);
  const auto part = [](auto& items, std::size_t first) { return items.subspan(first, 2); };
  EXPECT_THAT([&] { lower_bound(where(), keys, keys, part(results, 0)); },
              is_refused("lower_bound", "2 items"));
  EXPECT_THAT([&] { upper_bound(where(), keys, part(results, 0), part(results, 1)); },
              is_refused("upper_bound", "overlaps queries"));
  EXPECT_THAT([&] { upper_bound(where(), keys, results, keys); },
              is_refused("upper_bound", "overlaps sorted"));
  const span<int> long_table(keys.data(), std::size_t{1} << 31, where().memory());
  EXPECT_THAT([&] { lower_bound(where(), long_table, keys, results); },
              is_refused("lower_bound", "too narrow"));
  EXPECT_THAT([&] { search_index(where(), keys, {search_layout{9}}); }, is_refused("search_index", "9"));

  sample_cdf cdf(where(), keys);
  EXPECT_THAT([&] { cdf.bucket(where(), keys, 0, results); }, is_refused("bucket", "count is 0"));
  EXPECT_THAT([&] { cdf.bucket(where(), keys, u64{1} << 32, results); }, is_refused("bucket", "too narrow"));
  if (where().memory() != memory_kind::host) {
    EXPECT_THAT([&] { cdf.bucket(cpu(), keys, 2, results); }, is_refused("bucket", "another back end"));
  }
}

TEST_P(search, a_view_answers_for_one_key) {
  if (GetParam().runs_on == machine::gpu) GTEST_SKIP() << "only kernels can read a GPU's view";
  const std::array<std::int16_t, 4> keys{-7, -7, 1, 9};
  for (const search_layout layout : layouts) {
    const search_index index(where(), keys, {layout});
    EXPECT_EQ(index.view().lower_bound(-7), 0);
    EXPECT_EQ(index.view().upper_bound(-7), 2);
    EXPECT_EQ(index.view().lower_bound(10), 4);
  }
  const sample_cdf cdf(where(), keys);
  EXPECT_EQ(cdf.view().evaluate(-3), 0.5);
  EXPECT_EQ(cdf.view().bucket(9, 10), 9);
}

INSTANTIATE_TEST_SUITE_P(, search, testing::ValuesIn(targets()), name_of_target);

}  // namespace
}  // namespace lanewise::test

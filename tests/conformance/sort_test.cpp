// Sorts of every type, size, shape and placement, each compared with the reference.
#include <algorithm>
#include <cmath>
#include <random>
#include <thread>

#include "case_list.hpp"
#include "distributions.hpp"
#include "key_shapes.hpp"

namespace lanewise::test {
namespace {

using enum key_type;
using enum sort_kind;

class sorting : public on_target {
 protected:
  void check(case_list& cases) const { cases.check(where()); }
  void check(case_list& cases, const quota& limits) const { cases.sample(GetParam(), limits).check(where()); }

  void check_types(std::size_t count, const quota& limits) const {
    check(case_list(all_types())
              .counts({count})
              .every_direction_and_output()
              .any_of(&sort_case::shape, {"any_bits", "special_values"}),
          limits);
  }

  void check_shapes(std::size_t count, const quota& limits) const {
    check(case_list(common_types()).counts({count}).shapes(all_key_shapes()).any_direction_and_output(),
          limits);
  }

  // A sample of the cases at small sizes, and a few at large ones.
  void check_regimes(case_list cases, const quota& limits) const {
    cases.any_direction_and_output();
    check(case_list(cases).counts({1, 67, one_block, few_blocks}), limits);
    check(case_list(cases).counts({one_level / 4}), {1, 4, 12});
    if (GetParam().runs_on == machine::simulator) return;
    cases.without([](const sort_case& spec) { return spec.types.value_bytes > 24; });
    check(cases.counts({two_levels}), {0, 1, 2});
  }
};

std::vector<std::size_t> around_powers_of_two(int lowest, int highest) {
  std::vector<std::size_t> counts;
  for (int power = lowest; power <= highest; ++power) {
    const std::size_t middle = std::size_t{1} << power;
    counts.insert(counts.end(), {middle - 1, middle, middle + 1, middle / 2 * 3});
  }
  return counts;
}

TEST_P(sorting, no_items_and_one) {
  check(case_list(all_types()).counts({0, 1}).every_direction_and_output());
}

TEST_P(sorting, every_type_in_one_block) {
  check(case_list(all_types()).counts({255, 257, one_block}).every_direction_and_output());
}

TEST_P(sorting, every_type_in_few_blocks) { check_types(few_blocks, {40, 168, 168}); }

TEST_P(sorting, every_type_in_one_level) { check_types(one_level, {2, 16, 48}); }

TEST_P(sorting, every_shape_in_one_block) { check_shapes(one_block, {136, 408, 408}); }

TEST_P(sorting, every_shape_in_few_blocks) { check_shapes(few_blocks, {68, 408, 408}); }

TEST_P(sorting, every_shape_in_one_level) { check_shapes(one_level / 4, {17, 68, 136}); }

TEST_P(sorting, every_shape_in_two_levels) { check_shapes(two_levels, {1, 6, 34}); }

// The last tile is partial or just full, and holds keys that equal any padding.
TEST_P(sorting, extreme_keys_at_the_edges_of_tiles) {
  const auto cases = [](int lowest, int highest) {
    return case_list(common_types())
        .counts(around_powers_of_two(lowest, highest))
        .any_of(&sort_case::shape, {"extremes", "special_values"})
        .any_direction_and_output();
  };
  cases(1, 10).sample(GetParam(), {120, 480, 240}).check(where());
  cases(11, 16).sample(GetParam(), {50, 288, 288}).check(where());
  cases(17, 22).sample(GetParam(), {1, 8, 32}).check(where());
}

TEST_P(sorting, values_of_any_size) {
  std::vector<sort_types> types;
  for (const key_type key : {u8, f16, f32, i64}) {
    for (const std::size_t size : {1, 2, 3, 4, 5, 8, 12, 16, 24, 33, 100})
      types.push_back({pairs, key, size});
  }
  check_regimes(case_list(types), {60, 176, 176});
  check(case_list{{pairs, u32, 70'001}, {records, u16, 4'098}}.counts({300}).every_direction_and_output());
}

TEST_P(sorting, records_of_any_size) {
  std::vector<sort_types> types;
  for (const key_type key : {i8, bf16, u32, f64}) {
    for (const std::size_t words : {1, 2, 3, 4, 5, 13}) types.push_back({records, key, words * size_of(key)});
  }
  check_regimes(case_list(types), {40, 96, 96});
}

TEST_P(sorting, indices_of_both_widths) {
  std::vector<sort_types> types;
  for (const key_type key : {u8, i16, f32, u64}) {
    types.insert(types.end(), {{indices, key, 4, true}, {indices, key, 8, false}});
  }
  check_regimes(case_list(types), {16, 32, 32});
}

TEST_P(sorting, misaligned_arrays) {
  check_regimes(case_list(all_types()).times(&sort_case::place, {placement::misaligned}), {60, 192, 192});
}

TEST_P(sorting, host_arrays) {
  using enum placement;
  check_regimes(case_list(common_types()).times(&sort_case::place, {host, keys_on_host, outputs_on_host}),
                {40, 48, 144});
}

TEST_P(sorting, callers_scratch_of_the_exact_size) {
  using enum placement;
  check_regimes(case_list(common_types())
                    .times(&sort_case::own_scratch, {true})
                    .times(&sort_case::place, {misaligned, tight, host}),
                {40, 144, 96});
}

// The pool hands each sort the scratch that the last one left behind.
TEST_P(sorting, nothing_is_stale_when_a_context_is_reused) {
  check(case_list{{keys, f32}, {pairs, u64, 4}}
            .counts({few_blocks, few_blocks + 3})
            .shapes({"uniform", "all_equal", "nested_clusters"}));
}

TEST_P(sorting, contexts_work_side_by_side) {
  std::vector<std::jthread> threads;
  for (const sort_types& types : {sort_types{keys, u64}, {pairs, f32, 4}, {indices, u16, 8}}) {
    threads.emplace_back([types] {
      case_list{types}
          .counts({one_block, few_blocks})
          .times(&sort_case::place, {placement::aligned, placement::host})
          .check(GetParam().open());
    });
  }
}

TEST_P(sorting, random_cases) {
  using enum placement;
  std::mt19937_64 random(base_seed());
  const int largest_power = GetParam().runs_on == machine::simulator ? 17 : 20;
  std::vector<sort_case> cases(400);
  for (sort_case& spec : cases) {
    const auto kind = static_cast<sort_kind>(random() % 4);
    const key_type key = bench::all_key_types[random() % bench::all_key_types.size()];
    const std::array<std::size_t, 4> value_bytes{0, 1 + random() % 20, 4U << random() % 2,
                                                 (1 + random() % 5) * size_of(key)};
    spec.types = {kind, key, value_bytes.at(static_cast<std::size_t>(kind))};
    spec.count = static_cast<std::size_t>(std::exp2(largest_power * std::sqrt(double(random()) * 0x1p-64)));
  }
  check(case_list::of(cases)
            .any_of(&sort_case::shape, all_key_shapes())
            .any_direction_and_output()
            .any_of(&sort_case::place, {aligned, misaligned, tight, host, keys_on_host, outputs_on_host})
            .any_of(&sort_case::own_scratch, {false, true}),
        {100, 200, 400});
}

// Few enough cases for compute-sanitizer, which needs tight arrays to see an access just outside one.
class reduced : public on_target {
 protected:
  void check(std::vector<sort_case> cases) const {
    case_list::of(std::move(cases)).times(&sort_case::place, {placement::tight}).check(where());
  }

  void check_each_kind(std::size_t count) const {
    check({{{keys, f32}, count, "special_values", ascending, true},
           {{keys, u64}, count, "nested_clusters", descending},
           {{keys, i8}, count, "uniform"},
           {{pairs, u32, 4}, count, "uniform", ascending, true},
           {{pairs, f16, 3}, count, "heavy_neighbours"},
           {{indices, f64, 8}, count, "hidden_cluster"},
           {{records, i32, 12}, count, "every_scale", descending, true}});
  }
};

TEST_P(reduced, one_block) {
  check_each_kind(33);
  check_each_kind(one_block);
}

TEST_P(reduced, few_blocks) {
  check_each_kind(7'001);
  check_each_kind(few_blocks);
  check_each_kind(few_blocks * 2);
}

TEST_P(reduced, one_level) { check_each_kind(short_level); }

TEST_P(reduced, two_levels) {
  check({{{keys, u32}, two_levels, "hidden_cluster", ascending, true},
         {{pairs, f64, 4}, two_levels, "heavy_key_in_clusters", descending}});
}

TEST_P(reduced, segments) {
  using enum segment_kind;
  check({{.types = {keys, f32}, .count = one_block, .segments = heads, .lengths = "tiny"},
         {.types = {pairs, u32, 4}, .count = few_blocks, .in_place = true, .segments = offsets},
         {.types = {keys, u64},
          .count = few_blocks,
          .segments = offsets,
          .lengths = "around_a_block",
          .margins = true},
         {.types = {pairs, f16, 3}, .count = few_blocks, .segments = heads, .lengths = "runs_of_empty"},
         {.types = {indices, f64, 8},
          .count = few_blocks,
          .segments = heads,
          .lengths = "every_class",
          .integers = {8, false}},
         {.types = {records, i32, 12},
          .count = short_level,
          .segments = offsets,
          .lengths = "giant_among_tiny"}});
}

TEST_P(reduced, rows) {
  for (const std::size_t length : {3, 32, 100, 1'024, 5'000}) {
    check({{.types = {keys, f32},
            .count = 10'007,
            .in_place = true,
            .segments = segment_kind::rows,
            .row_length = length},
           {.types = {indices, u64, 4},
            .count = 10'007,
            .segments = segment_kind::rows,
            .row_length = length}});
  }
}

TEST_P(reduced, live_counts) {
  using enum segment_kind;
  check({{.types = {keys, u32}, .count = one_block, .live_count = 500},
         {.types = {pairs, u64, 4}, .count = short_level, .in_place = true, .live_count = few_blocks},
         {.types = {pairs, f32, 4},
          .count = few_blocks,
          .segments = heads,
          .lengths = "pareto",
          .live_count = 30'001},
         {.types = {keys, i16}, .count = few_blocks, .segments = rows, .live_count = 30'001}});
}

INSTANTIATE_TEST_SUITE_P(, sorting, testing::ValuesIn(targets()), name_of_target);
INSTANTIATE_TEST_SUITE_P(, reduced, testing::ValuesIn(targets()), name_of_target);

}  // namespace
}  // namespace lanewise::test

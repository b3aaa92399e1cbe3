// Segmented sorts and live counts, of every type, mix of lengths and placement, compared with the reference.
#include <cmath>
#include <random>

#include "case_list.hpp"
#include "key_shapes.hpp"
#include "segment_shapes.hpp"

namespace lanewise::test {
namespace {

using enum key_type;
using enum sort_kind;

const std::vector<segment_kind> by_positions{segment_kind::offsets, segment_kind::heads};
const std::vector<segment_kind> every_kind{segment_kind::offsets, segment_kind::heads, segment_kind::rows};
const std::vector<integer_type> integer_types{{4, true}, {4, false}, {8, true}, {8, false}};

// Leaves to chance what a test does not vary itself. Each kind of segments ignores the others' fields.
case_list& any_details(case_list& cases) {
  return cases.any_of(&sort_case::shape, {"any_bits", "special_values", "extremes", "distinct_256"})
      .any_of(&sort_case::integers, integer_types)
      .any_of(&sort_case::margins, {false, true});
}

case_list& any_lengths(case_list& cases) {
  return cases.any_of(&sort_case::lengths, all_segment_shapes())
      .any_of(&sort_case::row_length, {2, 7, 32, 100, 1'024, 3'000, 15'000});
}

// `repeats` cases of one size, each of a type that is chosen once the list is complete.
case_list untyped_cases(std::size_t count, std::size_t repeats = 1) {
  return case_list::of(std::vector<sort_case>(repeats, {.count = count}));
}

class segments : public on_target {
 protected:
  void check(case_list cases, const quota& limits) const {
    any_details(cases).sample(GetParam(), limits).check(where());
  }

  void check_any_type(case_list cases, const quota& limits) const {
    check(cases.any_of(&sort_case::types, common_types()).any_direction_and_output(), limits);
  }

  void check_mixes(std::size_t count, std::size_t repeats, const quota& limits) const {
    check_any_type(untyped_cases(count, repeats)
                       .times(&sort_case::lengths, all_segment_shapes())
                       .any_of(&sort_case::segments, by_positions),
                   limits);
  }

  // Several whole rows, and then a short one in most cases.
  void check_rows(const std::vector<std::size_t>& lengths, std::size_t least_items,
                  const quota& limits) const {
    std::vector<sort_case> cases;
    for (const std::size_t length : lengths) {
      const std::size_t whole = (least_items / length + 2) * length;
      for (const std::size_t rest : {std::size_t{0}, std::size_t{1}, length / 2, length - 1}) {
        cases.push_back({.count = whole + rest, .segments = segment_kind::rows, .row_length = length});
      }
    }
    check_any_type(case_list::of(cases), limits);
  }
};

TEST_P(segments, no_items_and_few) {
  check(case_list(common_types())
            .counts({0, 1, 2})
            .times(&sort_case::segments, every_kind)
            .any_direction_and_output(),
        {54, 108, 54});
}

TEST_P(segments, no_positions_and_few) {
  check_any_type(untyped_cases(one_block)
                     .counts({one_block, 12'001})
                     .times(&sort_case::segments, by_positions)
                     .times(&sort_case::position_count, {0, 1, 2, 3})
                     .times(&sort_case::lengths, {"whole", "runs_of_empty", "few_giants"}),
                 {48, 48, 48});
}

TEST_P(segments, every_form_type_direction_and_kind) {
  case_list cases(all_types());
  cases.times(&sort_case::segments, every_kind)
      .times(&sort_case::order, {ascending, descending})
      .any_of(&sort_case::in_place, {false, true})
      .any_of(&sort_case::lengths, {"around_a_warp", "mean_100", "pareto"})
      .any_of(&sort_case::row_length, {5, 32, 200});
  check(case_list(cases).counts({one_block}), {288, 288, 288});
  check(cases.counts({few_blocks})
            .any_of(&sort_case::lengths, {"every_class", "long_and_short_in_turn"})
            .any_of(&sort_case::row_length, {32, 1'000, 15'000}),
        {24, 144, 144});
}

TEST_P(segments, every_type_of_position) {
  untyped_cases(3'001)
      .times(&sort_case::segments, by_positions)
      .times(&sort_case::integers, integer_types)
      .times(&sort_case::live_count, {std::nullopt, 2'900})
      .times(&sort_case::margins, {false, true})
      .any_of(&sort_case::types, common_types())
      .check(where());
}

TEST_P(segments, every_mix_in_one_block) { check_mixes(one_block, 3, {45, 45, 45}); }

TEST_P(segments, every_mix_in_few_blocks) { check_mixes(few_blocks, 2, {30, 30, 30}); }

TEST_P(segments, every_mix_in_one_level) { check_mixes(one_level / 3, 2, {4, 15, 30}); }

TEST_P(segments, segments_of_millions) {
  if (GetParam().runs_on == machine::simulator) GTEST_SKIP() << "too slow for the simulator";
  check_any_type(untyped_cases(2 * two_levels)
                     .times(&sort_case::lengths, {"few_giants", "giant_among_tiny", "every_class"})
                     .any_of(&sort_case::segments, by_positions),
                 {0, 1, 3});
}

TEST_P(segments, every_shape_of_keys) {
  untyped_cases(few_blocks)
      .shapes(all_key_shapes())
      .any_of(&sort_case::types, common_types())
      .any_of(&sort_case::segments, by_positions)
      .any_of(&sort_case::lengths, {"every_class", "around_a_block", "giant_among_tiny"})
      .any_direction_and_output()
      .check(where());
}

TEST_P(segments, rows_of_every_power_of_two) {
  check_rows({1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1'024}, 9'000, {44, 44, 44});
}

TEST_P(segments, rows_of_awkward_lengths) {
  check_rows(
      {3, 5, 7, 9, 15, 17, 24, 31, 33, 48, 63, 65, 100, 127, 129, 255, 257, 384, 511, 513, 1'000, 1'023},
      3'000, {88, 88, 88});
}

TEST_P(segments, long_rows) {
  check_rows({1'025, 2'048, 2'049, 4'096, 4'097, 8'192, 8'193, 16'385}, 0, {24, 32, 32});
  check_rows({50'257, 131'072}, 0, {2, 8, 8});
  check_any_type(untyped_cases(one_block)
                     .times(&sort_case::segments, {segment_kind::rows})
                     .times(&sort_case::row_length, {one_block, one_block + 1, ~std::size_t{0}}),
                 {3, 3, 3});
}

TEST_P(segments, values_and_records_of_any_size) {
  case_list cases{{pairs, u8, 1},   {pairs, f16, 3},  {pairs, f32, 8},   {pairs, u32, 12},
                  {pairs, i64, 33}, {records, i8, 3}, {records, u32, 4}, {records, f64, 40}};
  cases.counts({one_block, few_blocks}).times(&sort_case::segments, every_kind).any_direction_and_output();
  check(any_lengths(cases), {24, 48, 48});
}

TEST_P(segments, every_placement_and_callers_scratch) {
  using enum placement;
  case_list cases =
      untyped_cases(one_block)
          .counts({one_block, 20'001})
          .times(&sort_case::segments, every_kind)
          .times(&sort_case::place, {misaligned, tight, host, keys_on_host, outputs_on_host, extent_on_host})
          .times(&sort_case::live_count, {std::nullopt, 900})
          .any_of(&sort_case::own_scratch, {false, true});
  check_any_type(any_lengths(cases), {72, 72, 72});
}

// The pool hands each sort the scratch that the last one left behind.
TEST_P(segments, nothing_is_stale_when_a_context_is_reused) {
  case_list{{pairs, f32, 4}}
      .counts({few_blocks, few_blocks + 3})
      .times(&sort_case::segments, {segment_kind::offsets})
      .times(&sort_case::lengths, {"few_giants", "tiny", "around_a_block", "whole"})
      .check(where());
}

TEST_P(segments, live_counts_in_every_regime) {
  const auto cases = [](std::size_t capacity) {
    case_list list =
        untyped_cases(capacity)
            .times(&sort_case::segments, {segment_kind::none, segment_kind::none, segment_kind::offsets,
                                          segment_kind::heads, segment_kind::rows})
            .times(&sort_case::live_count, {0, 1, 77, capacity / 9, capacity - 1, capacity});
    return any_lengths(list);
  };
  check_any_type(cases(one_block), {30, 30, 30});
  check_any_type(cases(few_blocks), {30, 30, 30});
  check_any_type(cases(short_level), {8, 30, 30});
  if (GetParam().runs_on != machine::simulator) check_any_type(cases(two_levels), {0, 2, 6});
}

TEST_P(segments, random_cases) {
  using enum placement;
  std::mt19937_64 random(base_seed());
  const double largest_power = GetParam().runs_on == machine::simulator ? 17 : 19;
  const auto any_size = [&](double power) {
    return static_cast<std::size_t>(std::exp2(power * std::sqrt(double(random()) * 0x1p-64)));
  };
  std::vector<sort_case> cases(200);
  for (sort_case& spec : cases) {
    spec.count = any_size(largest_power);
    spec.row_length = any_size(13);
    if (random() % 3 == 0) spec.live_count = random() % (spec.count + 1);
  }
  check(case_list::of(cases)
            .any_of(&sort_case::types, all_types())
            .any_of(&sort_case::segments, every_kind)
            .any_of(&sort_case::lengths, all_segment_shapes())
            .any_direction_and_output()
            .any_of(&sort_case::place, {aligned, misaligned, tight, host})
            .any_of(&sort_case::own_scratch, {false, true}),
        {60, 120, 200});
}

INSTANTIATE_TEST_SUITE_P(, segments, testing::ValuesIn(targets()), name_of_target);

}  // namespace
}  // namespace lanewise::test

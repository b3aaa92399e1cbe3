// The typed calls with segments and counts, on examples small enough to state in full, and their refusals.
#include <gmock/gmock.h>

#include <array>

#include "case_list.hpp"
#include "expect_error.hpp"

namespace lanewise::test {
namespace {

using testing::ElementsAre;

class segment_api : public on_target {
 protected:
  [[nodiscard]] buffer<int> given(const std::vector<int>& integers) const { return where().upload(integers); }

  [[nodiscard]] std::vector<int> sorted(const sort_options& options) const {
    auto out = given(std::vector(keys_.size(), -1));
    sort(where(), given(keys_), out, options);
    return where().download(out);
  }

  [[nodiscard]] std::vector<int> order(const sort_options& options) const {
    auto indices = given(std::vector(keys_.size(), -1));
    argsort(where(), given(keys_), indices, options);
    return where().download(indices);
  }

  void expect_refusal(const sort_options& options, const std::string& message) const {
    auto keys = given(keys_);
    EXPECT_THAT([&] { sort(where(), keys, options); }, is_refused("sort", message));
    EXPECT_EQ(where().download(keys), keys_);
  }

 private:
  std::vector<int> keys_{9, 8, 7, 6, 5, 4, 3};
};

TEST_P(segment_api, offsets_leave_the_items_outside_them_in_place) {
  const auto positions = given({1, 3, 3, 6});
  EXPECT_THAT(sorted(offsets(positions)), ElementsAre(9, 7, 8, 4, 5, 6, 3));
  EXPECT_THAT(order(offsets(positions)), ElementsAre(0, 2, 1, 5, 4, 3, 6));
  EXPECT_THAT(sorted(offsets(given({}))), ElementsAre(9, 8, 7, 6, 5, 4, 3));
}

TEST_P(segment_api, heads_cut_the_whole_array) {
  EXPECT_THAT(sorted(heads(given({2, 5}))), ElementsAre(8, 9, 5, 6, 7, 3, 4));
  EXPECT_THAT(order(heads(given({0, 2, 2, 5, 7}))), ElementsAre(1, 0, 4, 3, 2, 6, 5));
  EXPECT_THAT(sorted(heads(given({}))), ElementsAre(3, 4, 5, 6, 7, 8, 9));
}

TEST_P(segment_api, argsort_counts_within_rows) {
  EXPECT_THAT(sorted(rows(3)), ElementsAre(7, 8, 9, 4, 5, 6, 3));
  EXPECT_THAT(order(rows(3)), ElementsAre(2, 1, 0, 2, 1, 0, 0));
  EXPECT_THAT(order({.order = descending, .segments = rows(3)}), ElementsAre(0, 1, 2, 0, 1, 2, 0));
}

TEST_P(segment_api, items_past_the_count_are_not_written) {
  const auto count = given({5});
  EXPECT_THAT(sorted({.count = count}), ElementsAre(5, 6, 7, 8, 9, -1, -1));
  EXPECT_THAT(order({.segments = rows(3), .count = count}), ElementsAre(2, 1, 0, 1, 0, -1, -1));
  EXPECT_THAT(sorted({.segments = heads(given({2})), .count = std::array{std::size_t{5}}}),
              ElementsAre(8, 9, 5, 6, 7, -1, -1));
}

TEST_P(segment_api, pairs_and_records_take_segments_as_their_last_argument) {
  std::vector keys{2, 1, 2, 0, 0};
  std::string values = "abcde";
  sort_by_key(where(), keys, values, offsets(std::vector<std::uint64_t>{0, 3, 5}));
  EXPECT_EQ(values, "bacde");

  using record = std::array<int, 2>;
  std::vector<record> records{{4, 0}, {3, 1}, {2, 2}, {1, 3}};
  sort_records<int>(where(), records, rows(2));
  EXPECT_THAT(records, ElementsAre(record{3, 1}, record{4, 0}, record{1, 3}, record{2, 2}));
}

TEST_P(segment_api, scratch_does_not_depend_on_the_positions) {
  const auto bytes_for = [&](integer_span positions) {
    return sort_by_key_scratch_bytes<float, int>(where(), two_levels, offsets(positions));
  };
  EXPECT_EQ(bytes_for(span<const int>()), bytes_for(span<const std::uint64_t>(nullptr, 200'000'000)));
}

TEST_P(segment_api, an_index_need_only_reach_the_length_of_a_row) {
  const auto bytes_for = [&](const segmentation& cuts) {
    return argsort_scratch_bytes<float, int>(where(), std::size_t{1} << 33, cuts);
  };
  EXPECT_NO_THROW(bytes_for(rows(std::size_t{1} << 31)));
  EXPECT_THAT([&] { return bytes_for(rows((std::size_t{1} << 31) + 1)); },
              is_refused("argsort", "2147483649"));
  EXPECT_THAT([&] { return bytes_for(heads(span<const int>())); }, is_refused("argsort", "too narrow"));
}

TEST_P(segment_api, bad_values_in_host_memory_are_refused_at_once) {
  expect_refusal(offsets(std::array{0, 5, 4, 7}), "offsets[2] is 4, less than the 5");
  expect_refusal(offsets(std::array{0U, 8U}), "offsets[1] is 8, outside 0..7");
  expect_refusal(heads(std::array<std::int64_t, 2>{-1, 3}), "heads[0] is -1");
  expect_refusal(heads(std::array{(std::uint64_t{1} << 32) + 1}), "heads[0] is 4294967297");
  expect_refusal({.count = std::array{8}}, "count is 8, outside 0..7");
  expect_refusal({.count = std::array<std::int64_t, 1>{-2}}, "count is -2");
  expect_refusal({.segments = offsets(std::array{0, 6}), .count = std::array{5}},
                 "offsets[1] is 6, outside 0..5");
}

TEST_P(segment_api, malformed_options_are_refused) {
  const std::array<std::int64_t, 2> zeros{};
  expect_refusal(rows(0), "length of rows is 0");
  expect_refusal({.count = zeros}, "count has 2 items");
  expect_refusal({.count = span<const int>()}, "count has 0 items");
  expect_refusal(offsets(span<const int>(nullptr, 3)), "offsets is a null pointer");
  expect_refusal(offsets({zeros, 2, true}), "4 or 8 bytes, not 2");
  expect_refusal(heads({{reinterpret_cast<const char*>(zeros.data()) + 4, 1}, 8, true}), "not aligned");
  expect_refusal({.segments = {segment_kind::rows, zeros, 2}}, "does not take");
}

TEST_P(segment_api, outputs_may_not_overlap_positions_or_the_count) {
  auto keys = given({0, 1, 2, 3});
  EXPECT_THAT([&] { sort(where(), keys, offsets(keys)); }, is_refused("sort", "overlaps offsets"));
  EXPECT_THAT([&] { argsort(where(), given({3, 2, 1, 0}), keys, {.count = keys.subspan(3, 1)}); },
              is_refused("argsort", "overlaps count"));
}

INSTANTIATE_TEST_SUITE_P(, segment_api, testing::ValuesIn(targets()), name_of_target);

}  // namespace
}  // namespace lanewise::test

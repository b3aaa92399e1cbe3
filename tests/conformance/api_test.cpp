// The typed calls, on examples small enough to state their results in full.
#include <gmock/gmock.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "case_list.hpp"
#include "distributions.hpp"

namespace lanewise::test {
namespace {

using testing::ElementsAre;
using testing::ElementsAreArray;

class api : public on_target {
 protected:
  template <class Key>
  [[nodiscard]] std::vector<int> order_of(const std::vector<Key>& keys, sort_order order = ascending) const {
    auto indices = where().allocate<int>(keys.size());
    argsort(where(), where().upload(keys), indices, {.order = order});
    return where().download(indices);
  }

  [[nodiscard]] std::vector<std::uint32_t> sorted_as_floats(std::vector<std::uint32_t> bits,
                                                            sort_order order) const {
    std::vector<float> keys(bits.size());
    std::ranges::transform(bits, keys.begin(), std::bit_cast<float, std::uint32_t>);
    sort(where(), keys, {.order = order});
    std::ranges::transform(keys, bits.begin(), std::bit_cast<std::uint32_t, float>);
    return bits;
  }
};

TEST_P(api, argsort_is_stable_in_both_directions) {
  const std::vector keys{4, 7, 9, 9, 7, 4};
  EXPECT_THAT(order_of(keys), ElementsAre(0, 5, 1, 4, 2, 3));
  EXPECT_THAT(order_of(keys, descending), ElementsAre(2, 3, 1, 4, 0, 5));
}

TEST_P(api, argsort_ties_both_zeros_and_all_nans) {
  constexpr double nan = std::numeric_limits<double>::quiet_NaN();
  EXPECT_THAT(order_of<double>({0.0, -0.0, 0.0, -0.0}), ElementsAre(0, 1, 2, 3));
  EXPECT_THAT(order_of<float>({0.0F, -0.0F, 0.0F, -0.0F}, descending), ElementsAre(0, 1, 2, 3));
  EXPECT_THAT(order_of<double>({-nan, HUGE_VAL, nan, -1, -nan}), ElementsAre(3, 1, 0, 2, 4));
  EXPECT_THAT(order_of<double>({-nan, HUGE_VAL, nan, -1, -nan}, descending), ElementsAre(0, 2, 4, 1, 3));
}

TEST_P(api, half_precision_types_know_their_own_nans) {
  // 0xfc01 is a NaN as float16, and a large negative number as bfloat16.
  EXPECT_THAT(order_of<float16>({{0xfc01}, {0x3c00}, {0xbc00}}), ElementsAre(2, 1, 0));
  EXPECT_THAT(order_of<bfloat16>({{0xfc01}, {0x3c00}, {0xbc00}}), ElementsAre(0, 2, 1));
}

TEST_P(api, sort_orders_bit_patterns) {
  const std::vector<std::uint32_t> rising{0xff800000, 0xbfc00000, 0x80000001, 0x80000000,
                                          0x00000000, 0x00000001, 0x3fc00000, 0x7f800000,
                                          0x7f800001, 0x7fffffff, 0xffffffff, 0xff800001};
  std::vector<std::uint32_t> mixed = rising;
  std::ranges::sort(mixed, {}, bench::scramble);
  EXPECT_EQ(sorted_as_floats(mixed, ascending), rising);
  EXPECT_THAT(sorted_as_floats(mixed, descending), ElementsAreArray(rising.rbegin(), rising.rend()));
}

TEST_P(api, negative_nans_come_last_at_every_size) {
  constexpr std::uint32_t negative_nan = 0xffc00000;
  for (const std::size_t count : {std::size_t{7}, std::size_t{128}, std::size_t{129}, few_blocks}) {
    std::vector<std::uint32_t> expected(count, negative_nan);
    for (std::size_t index = 0; index + 6 < count; ++index) {
      expected[index] = std::bit_cast<std::uint32_t>(0.25F * float(index) - 9);
    }
    EXPECT_EQ(sorted_as_floats({expected.rbegin(), expected.rend()}, ascending), expected) << count;
  }
}

TEST_P(api, forms_with_outputs_leave_their_inputs_alone) {
  const auto keys = where().upload(std::vector<std::int16_t>{3, -1, 3, -7});
  const auto values = where().upload(std::string("abcd"));
  auto keys_out = where().allocate<std::int16_t>(4);
  auto values_out = where().allocate<char>(4);
  sort(where(), keys, keys_out, {.order = descending});
  EXPECT_THAT(where().download(keys_out), ElementsAre(3, 3, -1, -7));
  sort_by_key(where(), keys, values, keys_out, values_out);
  EXPECT_THAT(where().download(keys_out), ElementsAre(-7, -1, 3, 3));
  EXPECT_THAT(where().download(values_out), ElementsAre('d', 'b', 'a', 'c'));
  EXPECT_THAT(where().download(keys), ElementsAre(3, -1, 3, -7));
  EXPECT_THAT(where().download(values), ElementsAre('a', 'b', 'c', 'd'));
}

TEST_P(api, records_sort_by_their_first_member) {
  struct splat {
    float depth;
    int identity;
    bool operator==(const splat&) const = default;
  };
  std::vector<splat> splats{{2.5F, 0}, {-1, 1}, {2.5F, 2}};
  auto scratch =
      where().allocate<std::byte>(sort_records_scratch_bytes<float, splat>(where(), splats.size()));
  sort_records<float>(where(), splats, {.order = descending, .scratch = scratch});
  EXPECT_THAT(splats, ElementsAre(splat{2.5F, 0}, splat{2.5F, 2}, splat{-1, 1}));
}

TEST_P(api, a_profile_has_phases_and_leaves_the_result_right) {
  const case_data data({.types = {sort_kind::keys, key_type::u32}, .count = few_blocks});
  case_arrays arrays(where(), data.spec);
  arrays.load(data);
  EXPECT_FALSE(where().profile([&] { arrays.sort(); }).empty());
  EXPECT_TRUE(arrays.verify(data));
}

// One copy of the keys and values (for argsort, two of the keys), plus 5%, plus 32 MiB.
TEST_P(api, scratch_stays_within_the_contracts_bound) {
  std::vector<sort_types> types = all_types();
  for (const key_type key : bench::all_key_types) {
    for (const std::size_t size : {1, 2, 3, 8, 12, 16, 100}) types.push_back({sort_kind::pairs, key, size});
    for (const std::size_t words : {1, 3, 13})
      types.push_back({sort_kind::records, key, words * size_of(key)});
    for (const std::size_t size : {4, 8}) types.push_back({sort_kind::indices, key, size});
  }
  const span<const int> integers(nullptr, 1);
  const std::vector<sort_options> extents{{},
                                          offsets(integers),
                                          rows(32),
                                          rows(100'000),
                                          {.count = integers},
                                          {.segments = heads(integers), .count = integers}};
  for (const sort_types& each : types) {
    const std::size_t key_copies = each.kind == sort_kind::indices   ? 2
                                   : each.kind == sort_kind::records ? 0
                                                                     : 1;
    const std::size_t item_bytes = key_copies * size_of(each.key) + each.value_bytes;
    const bool narrow_indices = each.kind == sort_kind::indices && each.value_bytes == 4;
    for (std::size_t count = std::size_t{1} << (narrow_indices ? 32 : 33); count > 0; count = count * 7 / 8) {
      const std::size_t bound = count * item_bytes * 105 / 100 + (std::size_t{32} << 20);
      std::size_t needed = 0;
      for (const sort_options& extent : extents)
        needed = std::max(needed, scratch_bytes(where(), each, count, extent));
      EXPECT_LE(needed, bound) << describe({.types = each, .count = count});
      if (needed > bound) break;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(, api, testing::ValuesIn(targets()), name_of_target);

}  // namespace
}  // namespace lanewise::test

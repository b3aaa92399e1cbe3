// The CPU program's targets, and the tests that need no other back end.
#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "expect_error.hpp"
#include "key_shapes.hpp"
#include "reference.hpp"
#include "sort_case.hpp"
#include "target.hpp"

namespace lanewise::test {

std::vector<target> targets() {
  return {{"cpu", machine::cpu, [] { return cpu(); }},
          {"cpu_1_thread", machine::cpu, [] { return cpu({.threads = 1}); }}};
}

namespace {

TEST(cpu_context, impossible_options_are_named) {
  EXPECT_THAT([] { return cpu({.threads = -3}); }, is_refused("cpu", "-3"));
}

template <class Key, class Bits>
void compare_with_stable_sort() {
  const std::vector<std::uint64_t> keys = make_keys("special_values", key_type_of<Key>, 2000, base_seed());
  std::vector<std::uint64_t> expected(keys.size());
  std::iota(expected.begin(), expected.end(), 0);
  const auto less = [](Key left, Key right) {
    return left < right || (std::isnan(right) && !std::isnan(left));
  };
  std::ranges::stable_sort(expected, less,
                           [&](std::uint64_t index) { return std::bit_cast<Key>(Bits(keys[index])); });
  EXPECT_EQ(reference_order(keys, key_type_of<Key>, sort_kind::indices, ascending, {0, keys.size()}),
            expected);
}

TEST(reference, agrees_with_the_languages_own_comparisons) {
  compare_with_stable_sort<float, std::uint32_t>();
  compare_with_stable_sort<double, std::uint64_t>();
  compare_with_stable_sort<std::int8_t, std::uint8_t>();
  compare_with_stable_sort<std::int64_t, std::uint64_t>();
  compare_with_stable_sort<std::uint64_t, std::uint64_t>();
}

TEST(reference, a_wrong_result_and_a_changed_input_are_reported_with_their_place) {
  case_data data({.types = {sort_kind::pairs, key_type::u16, 3}, .count = 100});
  case_arrays arrays(cpu(), data.spec);
  arrays.load(data);
  EXPECT_THAT(arrays.verify(data).message(), testing::HasSubstr("values_out: position 0 holds 0xcdcdcd"));
  arrays.sort();
  EXPECT_TRUE(arrays.verify(data));
  data.keys_in[2 * 41] ^= std::byte{1};
  EXPECT_THAT(arrays.verify(data).message(), testing::HasSubstr("keys_in: position 41"));
}

}  // namespace
}  // namespace lanewise::test

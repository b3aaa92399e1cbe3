// Generated and given offsets, the check of segmented results, and composite keys.
#include <gtest/gtest.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>

#include "composite.hpp"
#include "rig.hpp"
#include "segment_plan.hpp"

namespace lanewise::bench {
namespace {

using numbers = std::vector<std::uint32_t>;

TEST(segments, generated_offsets_cover_the_items) {
  using enum segment_shape;
  for (const segment_plan& plan :
       {segment_plan{mean, 1}, {mean, 100}, {mean, 1 << 30}, {rows, 32}, {pareto}}) {
    const numbers offsets = plan.offsets(100'001, 0);
    EXPECT_TRUE(offsets.front() == 0 && offsets.back() == 100'001 && std::ranges::is_sorted(offsets))
        << plan.name();
  }
  EXPECT_EQ((segment_plan{mean, 100}.offsets(100'000, 0).size()), 1001U);
}

std::string complaint_about(std::string_view text) {
  const auto path =
      std::filesystem::path(testing::TempDir()) / ("offsets" + std::to_string(getpid()) + ".txt");
  std::ofstream(path) << text;
  std::string complaint;
  try {
    read_offset_file(path, 10);
  } catch (const std::runtime_error& problem) {
    complaint = problem.what();
  }
  remove(path);
  return complaint;
}

TEST(segments, a_bad_file_is_refused_with_its_cause) {
  EXPECT_EQ(complaint_about("0 4 4 10"), "");
  for (const auto& [text, cause] : {std::pair{"0 5 3 10", "offset 2 is 3, after 5"},
                                    {"0 -1 10", "offset 1 is negative"},
                                    {"0 11", "only 10 keys"},
                                    {"0 4", "from 0 to 10"},
                                    {"0,4,10", "separate offsets"},
                                    {"", "holds no offsets"}}) {
    EXPECT_NE(complaint_about(text).find(cause), std::string::npos) << complaint_about(text);
  }
}

TEST(segments, the_check_catches_a_key_that_left_its_segment) {
  const auto device = make_cpu_rig({1});
  const numbers offsets{0, 2, 2, 4};
  numbers keys{4, 3, 2, 1};
  const item_array items{
      .count = 4, .data = reinterpret_cast<std::byte*>(keys.data()), .segments = {offsets.data(), 3}};
  const tally expected = device->sum(check_step{items});
  const auto accepts = [&](const numbers& result) {
    std::ranges::copy(result, keys.begin());
    return is_right(device->sum(check_step{items, order_rule::peer}), expected, order_rule::peer);
  };
  EXPECT_TRUE(accepts({3, 4, 1, 2}));
  EXPECT_FALSE(accepts({1, 2, 3, 4}));
  EXPECT_FALSE(accepts({3, 4, 2, 1}));
}

TEST(segments, sorting_composite_keys_sorts_every_segment) {
  constexpr std::uint64_t count = 500;
  const auto device = make_cpu_rig({1});
  const numbers offsets = segment_plan{segment_shape::mean, 10}.offsets(count, 0);
  for (const key_type type : all_key_types) {
    std::vector<std::uint64_t> memory(count);
    const item_array items{.type = type,
                           .count = count,
                           .data = reinterpret_cast<std::byte*>(memory.data()),
                           .segments = {offsets.data(), offsets.size() - 1}};
    const tally expected = device->sum(fill_step{items, {{distribution::uniform, type, 0, count}}});
    std::vector<std::array<std::uint32_t, 3>> words(count);
    const composite_keys packed{words.front().data(), 3, width_of(type)};
    for (std::uint64_t index = 0; index < count; ++index) pack_step{items, packed}(index);
    std::ranges::sort(words, {}, [](const auto& key) { return std::array{key[2], key[1], key[0]}; });
    for (std::uint64_t index = 0; index < count; ++index) unpack_step{items, packed}(index);
    EXPECT_TRUE(is_right(device->sum(check_step{items, order_rule::peer}), expected, order_rule::peer))
        << name_of(type);
  }
}

}  // namespace
}  // namespace lanewise::bench

// Bad positions and counts in device memory: no item is lost, nothing else is touched, and one error follows.
#include <algorithm>
#include <array>
#include <random>

#include "case_list.hpp"
#include "expect_error.hpp"

namespace lanewise::test {
namespace {

using enum key_type;
using enum sort_kind;
using words = std::vector<std::uint64_t>;

// As 32-bit integers they keep their low halves. Signed or not, all of them are bad.
struct damage {
  const char* name;
  void (*apply)(words& positions, std::uint64_t items);
};

constexpr auto damages = std::to_array<damage>({
    {"one_falls", [](words& positions, std::uint64_t) { positions[positions.size() - 2] = 0; }},
    {"reversed", [](words& positions, std::uint64_t) { std::ranges::reverse(positions); }},
    {"first_negative", [](words& positions, std::uint64_t) { positions.front() = ~std::uint64_t{0}; }},
    {"last_just_past", [](words& positions, std::uint64_t items) { positions.back() = items + 1; }},
    {"one_far_past", [](words& positions, std::uint64_t) { positions[positions.size() / 2] = 0x7fff'ffff; }},
    {"all_past", [](words& positions, std::uint64_t items) { std::ranges::fill(positions, items + 5); }},
    {"overlapping",
     [](words& positions, std::uint64_t items) {
       for (std::size_t index = 0; index < positions.size(); ++index) positions[index] = index % 2 * items;
     }},
    {"noise",
     [](words& positions, std::uint64_t items) { std::ranges::generate(positions, std::mt19937_64(items)); }},
});

// Each key with its value, in an order that ignores their positions, except past the live count.
std::vector<std::string> items_of(const case_data& data) {
  std::vector<std::string> items(data.spec.count);
  for (const bytes* column : {&data.keys_out, &data.values_out}) {
    const std::size_t size = column->size() / items.size();
    for (std::size_t index = 0; index < items.size() && size != 0; ++index) {
      items[index].append(reinterpret_cast<const char*>(column->data()) + index * size, size);
    }
  }
  std::sort(items.begin(), items.begin() + static_cast<std::ptrdiff_t>(data.spec.live_items()));
  return items;
}

class deferred_errors : public on_target {
 protected:
  // Returns the outputs, after checking that the inputs and the guard zones are unchanged.
  [[nodiscard]] case_data sort_with_fault(const case_data& data, const std::string& message) const {
    case_arrays arrays(where(), data.spec);
    arrays.load(data);
    arrays.sort();
    EXPECT_THAT([&] { where().wait(); }, fails_with(error_code::deferred, "wait", message));
    EXPECT_NO_THROW(where().wait());
    case_data result = data;
    arrays.read_outputs(result);
    EXPECT_TRUE(arrays.verify(result));
    return result;
  }

  void check_bad_positions(const case_data& data) const {
    EXPECT_TRUE(items_of(sort_with_fault(data, "offsets or heads")) == items_of(data))
        << "items were lost: " << describe(data.spec);
  }

  void check_every_damage(std::size_t count, std::string_view lengths) const {
    const std::vector<sort_types> types = common_types();
    std::mt19937_64 random(base_seed() + count);
    for (const damage& each : damages) {
      SCOPED_TRACE(each.name);
      case_data data({.types = types[random() % types.size()],
                      .count = count,
                      .in_place = random() % 2 == 0,
                      .place = random() % 2 == 0 ? placement::tight : placement::aligned,
                      .seed = random() % 1'000'000,
                      .segments = random() % 2 == 0 ? segment_kind::offsets : segment_kind::heads,
                      .lengths = lengths,
                      .integers = {std::size_t{4} << random() % 2, random() % 2 == 0}});
      each.apply(data.positions, count);
      check_bad_positions(data);
    }
  }

  // Returns with the work finished but its error not yet thrown: freeing a buffer waits for the device.
  static void leave_a_fault(const context& gpu) {
    auto keys = gpu.upload(std::vector{3, 2, 1});
    const auto positions = gpu.upload(std::vector{2, 1});
    sort(gpu, keys, offsets(positions));
  }
};

TEST_P(deferred_errors, bad_positions_among_short_segments) {
  check_every_damage(one_block, "around_a_warp");
  check_every_damage(20'001, "mean_100");
}

TEST_P(deferred_errors, bad_positions_among_long_segments) {
  check_every_damage(few_blocks * 2, "long_and_short_in_turn");
}

TEST_P(deferred_errors, positions_are_bad_past_the_live_count_and_in_their_high_halves) {
  for (const std::uint64_t last : {std::uint64_t{5'001}, (std::uint64_t{1} << 32) + 5'000}) {
    case_data data({.types = {pairs, f32, 4},
                    .count = 9'000,
                    .segments = segment_kind::offsets,
                    .integers = {8, false},
                    .live_count = 5'000});
    data.positions.back() = last;
    check_bad_positions(data);
  }
}

TEST_P(deferred_errors, a_bad_count_is_clamped) {
  for (const segment_kind kind : {segment_kind::none, segment_kind::heads, segment_kind::rows}) {
    for (const std::size_t capacity : {one_block, few_blocks}) {
      for (const std::int64_t count : {std::int64_t{-1}, std::int64_t(capacity + 1), std::int64_t{1} << 40}) {
        case_data data({.types = {pairs, u32, 4},
                        .count = capacity,
                        .segments = kind,
                        .integers = {count > 1 << 30 ? 8U : 4U, true},
                        .live_count = count < 0 ? 0 : capacity});
        data.live_count = {static_cast<std::uint64_t>(count)};
        const case_data result = sort_with_fault(data, "a count");
        EXPECT_TRUE(result.keys_out == data.keys_out && result.values_out == data.values_out)
            << describe(data.spec) << " given " << count;
      }
    }
  }
}

TEST_P(deferred_errors, the_next_call_throws_once_and_does_nothing_else) {
  auto keys = where().upload(std::vector{2, 1});
  leave_a_fault(where());
  EXPECT_THAT([&] { sort(where(), keys); }, fails_with(error_code::deferred, "sort", "offsets"));
  EXPECT_THAT(where().download(keys), testing::ElementsAre(2, 1));
  leave_a_fault(where());
  EXPECT_THAT([&] { return where().download(keys); }, fails_with(error_code::deferred, "copy", "offsets"));
  EXPECT_NO_THROW(where().wait());
}

TEST_P(deferred_errors, a_call_on_host_arrays_throws_its_own) {
  std::vector keys{3, 2, 1};
  const auto count = where().upload(std::vector{4});
  EXPECT_THAT([&] { sort(where(), keys, {.count = count}); },
              fails_with(error_code::deferred, "sort", "count"));
  EXPECT_THAT(keys, testing::ElementsAre(1, 2, 3));
  EXPECT_NO_THROW(where().wait());
}

TEST_P(deferred_errors, belong_to_the_stream_and_outlive_a_derived_context) {
  const context stranger = GetParam().open();
  leave_a_fault(where().with_stream(nullptr));
  EXPECT_NO_THROW(stranger.wait());
  EXPECT_THAT([&] { where().wait(); }, fails_with(error_code::deferred, "wait", "offsets"));
}

TEST_P(deferred_errors, device_positions_passed_as_the_hosts_are_refused) {
  auto keys = where().upload(std::vector{2, 1});
  const auto positions = where().upload(std::vector{0, 2});
  EXPECT_THAT([&] { sort(where(), keys, offsets(span(positions.data(), 2))); },
              is_refused("sort", "cuda_span"));
}

INSTANTIATE_TEST_SUITE_P(, deferred_errors, testing::ValuesIn(targets()), name_of_target);

}  // namespace
}  // namespace lanewise::test

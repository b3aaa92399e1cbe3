// The check must catch wrong results, and the reports must show them.
#include "measure.hpp"

#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "report.hpp"

namespace lanewise::bench {
namespace {

using bits = std::vector<std::uint32_t>;

bool accepts(const bits& input, const bits& keys, const bits& values, order_rule rule) {
  const auto device = make_cpu_rig({1});
  item_array items{key_type::f32, values.empty() ? 0U : 4U, input.size()};
  std::vector<std::byte> memory(items.bytes());
  items.data = memory.data();
  const key_source source{.recipe = {}, .given_keys = reinterpret_cast<const std::byte*>(input.data())};
  const tally expected = device->sum(fill_step{items, source});
  for (std::size_t index = 0; index < keys.size(); ++index) {
    store_bits(items.key_at(index), 4, keys[index]);
    if (!values.empty()) store_bits(items.value_at(index), 4, values[index]);
  }
  return is_right(device->sum(check_step{items, rule}), expected, rule);
}

constexpr std::uint32_t one = 0x3f800000;
constexpr std::uint32_t two = 0x40000000;
constexpr std::uint32_t nan = 0x7fc00000;
constexpr std::uint32_t minus = 0x80000000;

TEST(check, catches_disorder_and_changed_keys) {
  EXPECT_TRUE(accepts({two, one, one}, {one, one, two}, {}, order_rule::bit_patterns));
  EXPECT_FALSE(accepts({two, one, one}, {one, two, one}, {}, order_rule::bit_patterns));
  EXPECT_FALSE(accepts({two, one, one}, {one, two, two}, {}, order_rule::bit_patterns));
}

TEST(check, catches_instability_and_values_parted_from_their_keys) {
  EXPECT_TRUE(accepts({two, one, one}, {one, one, two}, {1, 2, 0}, order_rule::stable));
  EXPECT_FALSE(accepts({two, one, one}, {one, one, two}, {2, 1, 0}, order_rule::stable));
  EXPECT_FALSE(accepts({two, one, one}, {one, one, two}, {0, 1, 2}, order_rule::stable));
}

TEST(check, places_zeros_and_nans_by_each_rule) {
  const bits input{minus | nan, 0, nan, minus};
  EXPECT_TRUE(accepts(input, {minus, 0, nan, minus | nan}, {}, order_rule::bit_patterns));
  EXPECT_FALSE(accepts(input, {0, minus, nan, minus | nan}, {}, order_rule::bit_patterns));
  EXPECT_FALSE(accepts(input, {0, 0, nan, minus | nan}, {}, order_rule::bit_patterns));
  EXPECT_TRUE(accepts(input, {0, minus, minus | nan, nan}, {1, 3, 0, 2}, order_rule::stable));
  EXPECT_TRUE(accepts(input, {minus | nan, 0, minus, nan}, {0, 1, 3, 2}, order_rule::peer));
}

// The CPU's rig, but its only peer does nothing, straight after Lanewise has left a right result behind.
class rig_with_idle_peer final : public rig {
 public:
  [[nodiscard]] const std::vector<entrant>& entrants() const override { return real_->entrants(); }
  std::vector<contender> peers(const workload& /*work*/, const row_memory& memory) override {
    return {{.name = "idle", .arrays = memory.columns, .run = [](span<std::byte> /*scratch*/) {}}};
  }
  tally sum(const draw_step& step) override { return real_->sum(step); }
  tally sum(const answer_step& step) override { return real_->sum(step); }
  tally sum(const fill_step& step) override { return real_->sum(step); }
  tally sum(const check_step& step) override { return real_->sum(step); }
  void poison(const item_array& items) override { real_->poison(items); }
  double time(const std::function<void()>& work) override { return real_->time(work); }

 private:
  std::unique_ptr<rig> real_ = make_cpu_rig({1});
};

TEST(measure, a_wrong_result_marks_its_row) {
  rig_with_idle_peer device;
  const result row = measurer(device, {}).measure({.count = 100}).front();
  EXPECT_TRUE(row.lanewise.correct);
  EXPECT_FALSE(row.passed());
  EXPECT_NE(format_row(row).find("WRONG RESULT: idle"), std::string::npos);
}

TEST(measure, a_row_that_cannot_run_does_not_stop_the_next) {
  const auto device = make_cpu_rig({1});
  measurer bench(*device, {});
  EXPECT_FALSE(bench.measure({operation::argsort, key_type::u8, 4, std::uint64_t{1} << 33}).front().passed());
  EXPECT_TRUE(bench.measure({.count = 100}).front().passed());
}

TEST(report, a_loss_must_exceed_both_kinds_of_noise) {
  const auto lost = [](double lanewise, double peer) {
    result row;
    row.lanewise.microseconds = lanewise;
    row.peers = {{"peer", peer}};
    return row.lost();
  };
  EXPECT_FALSE(lost(5.9, 5));
  EXPECT_FALSE(lost(1029, 1000));
  EXPECT_TRUE(lost(6.1, 5));
  EXPECT_TRUE(lost(1031, 1000));
}

TEST(report, json_holds_a_row_for_each_thread_count) {
  const auto device = make_cpu_rig({1, 2});
  const auto rows = measurer(*device, {.runs = 2}).measure({operation::sort_by_key, key_type::f32, 8, 1001});
  const auto parsed = nlohmann::json::parse(format_json({{"cpu", "a processor", rows}}));
  const nlohmann::json& row = parsed.at("sections").at(0).at("rows").at(1);
  EXPECT_EQ(row.at("operation"), "sort_by_key");
  EXPECT_EQ(row.at("count"), 1001);
  EXPECT_EQ(row.at("threads"), 2);
  EXPECT_EQ(row.at("passed"), true);
  EXPECT_EQ(row.at("lanewise").at("runs"), 2);
  EXPECT_DOUBLE_EQ(row.at("speedup"), row.at("peers").at(0).at("microseconds").get<double>() /
                                          row.at("lanewise").at("microseconds").get<double>());
}

}  // namespace
}  // namespace lanewise::bench

// The device reserves memory for each long segment without a check, so the host's bound must hold for any
// mix.
#include "cuda/sort/plan.hpp"

#include <cmath>
#include <random>

#include "target.hpp"

namespace lanewise::test {
namespace {

using detail::gpu::level_rules;
using detail::gpu::reservation;

TEST(plan, no_mix_of_segments_needs_more_than_the_bound) {
  std::mt19937_64 random(base_seed());
  const auto between = [&](double low, double high) {
    return static_cast<std::uint32_t>(low * std::pow(high / low, double(random()) * 0x1p-64));
  };
  int checked = 0;
  for (int round = 0; round < 3'000; ++round) {
    const level_rules rules{.tile_items = between(1'024, 10'240),
                            .bucket_items = between(400, 2'300),
                            .row_entries = between(65, 1'538),
                            .cells_per_slot = 4,
                            .code_bytes = 4U << random() % 2};
    const std::uint32_t shortest = between(1'024, 5'120);
    const std::uint32_t count = between(shortest, 1 << 28);
    if (!can_plan(count, rules)) continue;

    // Equal segments of the worst length are the worst mix. Just past one level is a likely one.
    const std::uint32_t past_one_level = rules.most_buckets_on_one_level() * rules.bucket_items + 1;
    for (const std::uint32_t length :
         {shortest, between(shortest, count), past_one_level - 1, past_one_level, count}) {
      if (length > count || length < shortest) continue;
      const reservation each = plan_range(length, rules).needs(rules);
      const reservation most = most_needs(count, count / shortest + 1, rules);
      for (const auto kind : {&reservation::tiles, &reservation::child_tiles, &reservation::children,
                              &reservation::entries, &reservation::starts, &reservation::search_vectors}) {
        ASSERT_LE(std::uint64_t{each.*kind} * (count / length), most.*kind)
            << "round " << round << ", length " << length;
      }
      ++checked;
    }
  }
  EXPECT_GT(checked, 5'000);
}

}  // namespace
}  // namespace lanewise::test

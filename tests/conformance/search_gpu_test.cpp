// Searches that need a real GPU: views inside a kernel, captured graphs, and a table past 2^32 keys.
#include <gmock/gmock.h>

#include <algorithm>
#include <array>
#include <vector>

#include "capture.hpp"
#include "distributions.hpp"
#include "search_views.hpp"
#include "target.hpp"

namespace lanewise::test {
namespace {

using search_on_gpu = on_target;

std::vector<float> normal_keys(std::size_t count, std::uint64_t seed, bool sorted) {
  std::vector<float> keys(count);
  bench::generate_keys({bench::distribution::normal, key_type::f32, base_seed() + seed, count}, keys.data());
  if (sorted) std::ranges::sort(keys);
  return keys;
}

TEST_P(search_on_gpu, views_work_inside_a_kernel) {
  const std::vector<float> keys = normal_keys(5001, 0, true);
  std::vector<float> queries = normal_keys(1000, 1, false);
  queries.insert(queries.end(), keys.begin(), keys.end());
  const auto device_queries = where().upload(queries);
  const sample_cdf cdf(where(), keys);
  std::vector<double> values(queries.size());
  std::vector<std::uint64_t> buckets(queries.size());
  cdf.evaluate(where(), queries, values);
  cdf.bucket(where(), queries, view_buckets, buckets);

  using enum search_layout;
  for (const search_layout layout : {sorted, eytzinger, tree_32, tree_64}) {
    const search_index index(where(), keys, {layout});
    auto results = where().upload(std::vector<view_answer>(queries.size(), {9999, 9999, -1, 9999}));
    ask_views(index.view(), cdf.view(), device_queries.data(), queries.size(), results.data());
    const std::vector<view_answer> answers = where().download(results);
    for (std::size_t i = 0; i < queries.size(); ++i) {
      const auto [first, last] = std::ranges::equal_range(keys, queries[i]);
      ASSERT_EQ(answers[i].lower, first - keys.begin());
      ASSERT_EQ(answers[i].upper, last - keys.begin());
      ASSERT_EQ(answers[i].cdf, values[i]);
      ASSERT_EQ(answers[i].bucket, buckets[i]);
    }
  }
}

TEST_P(search_on_gpu, a_graph_is_right_on_every_replay) {
  const auto stream = make_stream();
  const context queue = where().with_stream(stream.get());
  const std::vector<float> host_queries = normal_keys(1 << 20, 0, false);  // enough for a temporary index
  const auto queries = queue.upload(host_queries);
  auto table = queue.upload(normal_keys(50'000, 1, true));
  auto lower = queue.allocate<int>(queries.size());
  auto upper = queue.allocate<int>(queries.size());
  auto values = queue.allocate<double>(queries.size());
  search_index index(queue, table);
  sample_cdf cdf(queue, table);
  const auto graph = capture(stream.get(), [&] {
    lower_bound(queue, table, queries, lower);
    index.rebuild(queue, table);
    index.upper_bound(queue, queries, upper);
    cdf.rebuild(queue, table);
    cdf.evaluate(queue, queries, values);
  });

  const context host = cpu();
  for (const std::uint64_t seed : {2, 3}) {
    const std::vector<float> keys = normal_keys(table.size(), seed, true);
    queue.copy(keys, table);
    queue.release_memory();
    require(cudaGraphLaunch(graph.get(), stream.get()));
    std::vector<int> positions(queries.size());
    lower_bound(host, keys, host_queries, positions);
    EXPECT_TRUE(queue.download(lower) == positions);
    upper_bound(host, keys, host_queries, positions);
    EXPECT_TRUE(queue.download(upper) == positions);
    std::vector<double> expected(queries.size());
    sample_cdf(host, keys).evaluate(host, host_queries, expected);
    EXPECT_THAT(queue.download(values), testing::Pointwise(testing::DoubleNear(1e-12), expected));
  }
}

TEST_P(search_on_gpu, positions_past_32_bits) {
  constexpr std::size_t zeros = (std::size_t{1} << 32) + 1;
  std::size_t free_bytes = 0;
  std::size_t total_bytes = 0;
  require(cudaMemGetInfo(&free_bytes, &total_bytes));
  if (free_bytes < 6 * zeros) GTEST_SKIP() << "this GPU has too little memory";
  auto table = where().allocate<std::uint8_t>(zeros + 4);
  require(cudaMemset(table.data(), 0, zeros));
  where().copy(std::array<std::uint8_t, 4>{1, 1, 3, 255}, table.subspan(zeros, 4));
  const std::array<std::uint8_t, 3> queries{0, 2, 255};
  const std::array<std::uint64_t, 3> expected{zeros, zeros + 2, zeros + 4};
  std::array<std::uint64_t, 3> positions{};
  upper_bound(where(), table, queries, positions);
  EXPECT_EQ(positions, expected);
  for (const search_layout layout : {search_layout::eytzinger, search_layout::tree_64}) {
    positions = {};
    search_index(where(), table, {layout}).upper_bound(where(), queries, positions);
    EXPECT_EQ(positions, expected);
  }
}

INSTANTIATE_TEST_SUITE_P(, search_on_gpu, testing::Values(targets().front()), name_of_target);

}  // namespace
}  // namespace lanewise::test

// Sorts on the caller's streams: captured in CUDA graphs and replayed, and side by side on one pool.
#include <cuda_runtime_api.h>

#include <deque>

#include "capture.hpp"
#include "case_list.hpp"
#include "expect_error.hpp"

namespace lanewise::test {
namespace {

class streams : public on_target {
 protected:
  // Between replays the keys, the positions and the live count all change, and the pool is used and emptied.
  void check_replays(sort_case spec) const {
    const auto stream = make_stream();
    const context queue = where().with_stream(stream.get());
    case_arrays arrays(queue, spec);
    const auto graph = capture(stream.get(), [&] { arrays.sort(); });
    for (const std::string_view shape : {"special_values", "hidden_cluster", "uniform"}) {
      spec.shape = shape;
      ++spec.seed;
      if (spec.live_count) spec.live_count = spec.count / spec.seed;
      spec.lengths = spec.seed == 2 ? "few_giants" : "around_a_warp";
      const case_data data(spec);
      arrays.load(data);
      require(cudaGraphLaunch(graph.get(), stream.get()));
      ASSERT_TRUE(arrays.verify(data));
      case_list{{sort_kind::keys, key_type::u64}}.counts({few_blocks}).check(queue);
      queue.release_memory();
    }
  }
};

TEST_P(streams, a_graph_is_right_on_every_replay) {
  using enum sort_kind;
  for (const bool own_scratch : {false, true}) {
    for (const sort_types& types : {sort_types{keys, key_type::f32},
                                    {pairs, key_type::u64, 12},
                                    {indices, key_type::f16, 8},
                                    {records, key_type::i32, 8}}) {
      for (const std::size_t count : {one_block, few_blocks}) {
        check_replays({.types = types, .count = count, .in_place = own_scratch, .own_scratch = own_scratch});
      }
    }
  }
  check_replays({.types = {pairs, key_type::u32, 4}, .count = two_levels});
}

TEST_P(streams, a_graph_replays_with_other_positions_and_counts) {
  using enum segment_kind;
  for (const segment_kind kind : {none, offsets, heads, rows}) {
    for (const bool own_scratch : {false, true}) {
      sort_case spec{.types = {sort_kind::pairs, key_type::f32, 4},
                     .count = std::size_t{600} * 128,
                     .in_place = own_scratch,
                     .own_scratch = own_scratch,
                     .segments = kind,
                     .position_count = 601,
                     .row_length = 128};
      check_replays(spec);
      spec.live_count = spec.count;
      check_replays(spec);
    }
  }
}

TEST_P(streams, each_bad_replay_is_one_error_on_its_own_stream) {
  const auto stream = make_stream();
  const context queue = where().with_stream(stream.get());
  auto keys = queue.upload(std::vector{4, 3, 2, 1});
  auto positions = queue.allocate<int>(3);
  const auto graph =
      capture(stream.get(), [&] { sort(where().with_stream(stream.get()), keys, offsets(positions)); });
  for (const int middle : {9, 2, -1}) {
    queue.copy(std::array{0, middle, 4}, positions);
    require(cudaGraphLaunch(graph.get(), stream.get()));
    require(cudaStreamSynchronize(stream.get()));
    EXPECT_NO_THROW(where().wait());
    if (middle != 2) {
      EXPECT_THAT([&] { queue.wait(); }, fails_with(error_code::deferred, "wait", "offsets"));
    }
    EXPECT_NO_THROW(queue.wait());
  }
}

TEST_P(streams, host_arrays_are_refused_without_ruining_a_capture) {
  const auto stream = make_stream();
  const context queue = where().with_stream(stream.get());
  std::vector host_keys{3, 1, 2};
  auto keys = queue.upload(host_keys);
  const auto graph = capture(stream.get(), [&] {
    EXPECT_THAT([&] { sort(queue, host_keys); }, is_refused("sort", "graph"));
    sort(queue, keys);
  });
  require(cudaGraphLaunch(graph.get(), stream.get()));
  EXPECT_THAT(queue.download(keys), testing::ElementsAre(1, 2, 3));
  EXPECT_THAT(host_keys, testing::ElementsAre(3, 1, 2));
}

TEST_P(streams, sorts_in_flight_together_share_a_pool) {
  const case_data data({.types = {sort_kind::pairs, key_type::f32, 4}, .count = one_level});
  const std::array owners{make_stream(), make_stream(), make_stream()};
  std::deque<case_arrays> sorts;
  for (const auto& stream : owners)
    sorts.emplace_back(where().with_stream(stream.get()), data.spec).load(data);
  for (int round = 0; round < 4; ++round) {
    for (case_arrays& arrays : sorts) arrays.sort();
  }
  for (const case_arrays& arrays : sorts) EXPECT_TRUE(arrays.verify(data));
}

INSTANTIATE_TEST_SUITE_P(, streams, testing::ValuesIn(targets()), name_of_target);

}  // namespace
}  // namespace lanewise::test

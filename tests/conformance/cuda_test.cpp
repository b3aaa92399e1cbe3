// What only a CUDA context can get wrong, on the simulator and on a GPU.
#include <sys/mman.h>

#include <algorithm>
#include <memory>
#include <numeric>
#include <span>

#include "case_list.hpp"
#include "cuda/sort/handicap.hpp"
#include "expect_error.hpp"

namespace lanewise::test {
namespace {

using cuda_context = on_target;

TEST_P(cuda_context, a_host_array_too_large_for_the_device_stays_intact) {
  // A tebibyte of zeros costs nothing until it is written, and only its start can be.
  constexpr std::size_t size = std::size_t{1} << 40;
  std::vector<int> falling(1 << 16);
  std::iota(falling.rbegin(), falling.rend(), 1);
  void* mapping = mmap(nullptr, size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (mapping == MAP_FAILED) GTEST_SKIP() << "this process may not map " << size << " bytes";
  const std::shared_ptr<void> owner(mapping, [](void* start) { munmap(start, size); });
  ASSERT_EQ(mprotect(mapping, falling.size() * sizeof(int), PROT_READ | PROT_WRITE), 0);
  const std::span keys(static_cast<int*>(mapping), size / sizeof(int));
  std::ranges::copy(falling, keys.begin());

  EXPECT_THAT([&] { sort(where(), keys); }, fails_with(error_code::out_of_memory, "sort", "GPU memory"));
  EXPECT_TRUE(std::ranges::equal(keys.first(falling.size()), falling));
  sort(where(), falling);
  EXPECT_TRUE(std::ranges::is_sorted(falling));
}

// Three samples leave most keys of these shapes in buckets far longer than a block.
TEST_P(cuda_context, buckets_that_the_sample_misjudged_are_merged) {
  const context gpu = detail::gpu::handicapped_cuda({}, {.most_samples = 3});
  const auto cases = [](std::size_t count) {
    return case_list(common_types())
        .counts({count})
        .any_of(&sort_case::shape, {"special_values", "every_scale", "nested_clusters", "many_heavy_keys"})
        .any_direction_and_output();
  };
  cases(short_level).check(gpu);
  if (GetParam().runs_on == machine::gpu) cases(two_levels).sample(GetParam(), {0, 0, 3}).check(gpu);
}

TEST_P(cuda_context, slabs_are_merged) {
  case_list(common_types())
      .counts({short_level * 2})
      .any_of(&sort_case::shape, {"special_values", "distinct_256"})
      .any_direction_and_output()
      .check(detail::gpu::handicapped_cuda({}, {.longest_slab = 100'000}));
}

TEST_P(cuda_context, segments_that_cross_slabs_are_merged) {
  using enum segment_kind;
  case_list::of({{.segments = offsets, .lengths = "few_giants", .margins = true},
                 {.segments = heads, .lengths = "every_class", .live_count = 100'001},
                 {.segments = offsets, .lengths = "runs_of_empty"},
                 {.segments = rows, .row_length = 100},
                 {.segments = rows, .row_length = 3'000},
                 {.segments = rows, .row_length = 11'111},
                 {.segments = rows, .row_length = 60'001},
                 {.live_count = 123'456}})
      .counts({short_level})
      .times(&sort_case::types,
             {{sort_kind::indices, key_type::f32, 8}, {sort_kind::pairs, key_type::u64, 4}})
      .any_direction_and_output()
      .check(detail::gpu::handicapped_cuda({}, {.longest_slab = 50'000}));
}

TEST_P(cuda_context, impossible_options_are_named) {
  EXPECT_THAT([] { return cuda({.shared_memory_limit = 1000}); }, is_refused("cuda", "1000"));
  EXPECT_THAT([] { return cuda({.device = 999}); }, fails_with(error_code::unavailable, "cuda", "999"));
}

TEST_P(cuda_context, is_the_best_where_it_works) { EXPECT_EQ(best().name(), "cuda"); }

INSTANTIATE_TEST_SUITE_P(, cuda_context, testing::Values(targets().front()), name_of_target);

}  // namespace
}  // namespace lanewise::test

// Calls that must fail, with a message that helps, before anything is written.
#include <numeric>

#include "case_list.hpp"
#include "expect_error.hpp"

namespace lanewise::test {
namespace {

// Each test passes parts of one falling array, which must be unchanged at its end.
class errors : public on_target {
 protected:
  void SetUp() override {
    on_target::SetUp();
    if (IsSkipped()) return;
    std::iota(original_.rbegin(), original_.rend(), 0U);
    words_ = where().upload(original_);
  }

  void TearDown() override {
    if (!words_.empty()) {
      EXPECT_TRUE(where().download(words_) == original_) << "a failed call wrote to its arrays";
    }
  }

  span<std::uint32_t> part(std::size_t first, std::size_t count) { return words_.subspan(first, count); }

  template <class T>
  span<T> view(std::size_t byte_offset, std::size_t count) {
    return {reinterpret_cast<T*>(reinterpret_cast<std::byte*>(words_.data()) + byte_offset), count,
            words_.memory()};
  }

 private:
  std::vector<std::uint32_t> original_ = std::vector<std::uint32_t>(1 << 20);
  buffer<std::uint32_t> words_;
};

TEST_P(errors, outputs_that_partly_overlap_inputs) {
  for (const std::size_t first : {1, 50, 99, 101, 150, 199}) {
    const auto in = part(100, 100);
    const auto shifted = part(first, 100);
    const auto other = part(1000, 100);
    EXPECT_THAT([&] { sort(where(), in, shifted); }, is_refused("sort", "overlaps"));
    EXPECT_THAT([&] { argsort(where(), in, shifted); }, is_refused("argsort", "overlaps"));
    EXPECT_THAT([&] { sort_by_key(where(), in, shifted); }, is_refused("sort_by_key", "overlaps"));
    EXPECT_THAT([&] { sort_by_key(where(), other, in, other, shifted); },
                is_refused("sort_by_key", "overlaps"));
    EXPECT_THAT([&] { sort_records<float>(where(), in, shifted); }, is_refused("sort_records", "overlaps"));
  }
}

TEST_P(errors, outputs_that_are_another_arrays_input) {
  const auto keys = part(0, 100);
  const auto values = part(100, 100);
  EXPECT_THAT([&] { argsort(where(), keys, keys); }, is_refused("argsort", "overlaps"));
  EXPECT_THAT([&] { sort_by_key(where(), keys, values, values, keys); },
              is_refused("sort_by_key", "overlaps"));
}

TEST_P(errors, sizes_that_differ) {
  EXPECT_THAT([&] { sort(where(), part(0, 100), part(200, 99)); }, is_refused("sort", "99"));
  EXPECT_THAT([&] { sort_by_key(where(), part(0, 100), part(200, 101)); }, is_refused("sort_by_key", "101"));
  EXPECT_THAT([&] { argsort(where(), part(0, 0), part(200, 7)); }, is_refused("argsort", "7"));
}

TEST_P(errors, pointers_that_are_null_or_misaligned) {
  EXPECT_THAT([&] { sort(where(), span<int>(nullptr, 5, where().memory())); }, is_refused("sort", "null"));
  EXPECT_THAT([&] { sort(where(), view<double>(4, 10)); }, is_refused("sort", "aligned"));
  EXPECT_THAT([&] { argsort(where(), part(100, 10), view<std::int64_t>(4, 10)); },
              is_refused("argsort", "aligned"));
}

TEST_P(errors, counts_beyond_the_index_type_or_the_address_space) {
  constexpr std::size_t beyond_int = (std::size_t{1} << 31) + 1;
  EXPECT_THAT([&] { argsort(where(), view<char>(0, beyond_int), view<int>(0, beyond_int)); },
              is_refused("argsort", "2147483649"));
  const auto beyond_unsigned = [&] {
    return argsort_scratch_bytes<char, unsigned>(where(), (std::size_t{1} << 32) + 1);
  };
  EXPECT_THAT(beyond_unsigned, is_refused("argsort", "4294967297"));
  EXPECT_THAT([&] { sort(where(), view<double>(0, std::size_t{1} << 62)); },
              is_refused("sort", "4611686018427387904"));
}

TEST_P(errors, types_that_make_no_sense) {
  const auto size_for = [&](sort_types types) {
    return [=, this] { return scratch_bytes(where(), types, 10); };
  };
  EXPECT_THAT(size_for({sort_kind::pairs, key_type::u32, 0}), is_refused("sort_by_key", "0"));
  EXPECT_THAT(size_for({sort_kind::indices, key_type::u32, 2}), is_refused("argsort", "2"));
  EXPECT_THAT(size_for({sort_kind::records, key_type::u64, 12}), is_refused("sort_records", "12"));
  EXPECT_THAT(size_for({sort_kind::keys, key_type{99}}), is_refused("sort", "99"));
}

TEST_P(errors, scratch_that_is_short_or_overlaps) {
  constexpr std::size_t count = 1 << 19;
  const std::size_t needed = sort_by_key_scratch_bytes<std::uint32_t, std::uint32_t>(where(), count);
  ASSERT_GT(needed, 1U);
  auto scratch = where().allocate<std::byte>(needed - 1);
  const auto sort_with = [&](span<std::byte> given) {
    return [=, this] { sort_by_key(where(), part(0, count), part(count, count), {.scratch = given}); };
  };
  EXPECT_THAT(sort_with(scratch), is_refused("sort_by_key", std::to_string(needed)));
  EXPECT_THAT(sort_with(view<std::byte>(4 * count, needed)), is_refused("sort_by_key", "overlaps"));
}

TEST_P(errors, memory_of_the_wrong_kind) {
  if (where().memory() == memory_kind::host) {
    EXPECT_THAT([&] { sort(where(), cuda_span(part(0, 9).data(), 9)); }, is_refused("sort", "CUDA"));
    return;
  }
  bytes host_scratch(1 << 20);
  EXPECT_THAT([&] { sort(where(), part(0, 9), {.scratch = host_scratch}); }, is_refused("sort", "host"));
  EXPECT_THAT([&] { sort(where(), span(part(0, 9).data(), 9)); }, is_refused("sort", "cuda_span"));
}

TEST_P(errors, a_context_works_after_running_out_of_memory) {
  EXPECT_THAT([&] { return where().allocate<char>(std::size_t{1} << 50); },
              fails_with(error_code::out_of_memory, "allocate", "1125899906842624"));
  case_list{{sort_kind::pairs, key_type::f32, 4}}.counts({few_blocks}).check(where());
}

INSTANTIATE_TEST_SUITE_P(, errors, testing::ValuesIn(targets()), name_of_target);

}  // namespace
}  // namespace lanewise::test

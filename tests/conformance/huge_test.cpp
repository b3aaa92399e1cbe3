// Counts around 2^32. No reference fits, so items are made and checked a chunk at a time: the result must
// rise, and have the input's checksum. Also a sort with hundreds of millions of segments.
#include <tbb/parallel_for.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <span>

#include "target.hpp"

namespace lanewise::test {
namespace {

constexpr std::size_t two_to_32 = std::size_t{1} << 32;
constexpr std::size_t chunk_items = std::size_t{1} << 26;
constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;

using index_range = tbb::blocked_range<std::size_t>;

// Not linear, so that errors in different items do not cancel.
std::uint64_t checksum_of(std::uint64_t item) { return (item + golden_ratio) * item ^ item >> 3; }

// Values rise with the position, so after a stable sort whole items rise, with the key as their upper half.
template <class Key, bool HasValues>
class huge_sort {
 public:
  huge_sort(const context& where, std::size_t count)
      : where_(where),
        keys_(where.allocate<Key>(count)),
        values_(where.allocate<std::uint32_t>(HasValues ? count : 0)) {}

  template <class KeyAt>
  void check(KeyAt key_at, const sort_options& options) {
    const std::uint64_t checksum = generate(key_at);
    if constexpr (HasValues) {
      sort_by_key(where_, keys_, values_, options);
    } else {
      sort(where_, keys_, options);
    }
    verify(checksum);
  }

 private:
  static std::uint64_t item_at(const Key* keys, const std::uint32_t* values, std::size_t index) {
    return HasValues ? std::uint64_t{keys[index]} << 32 | values[index] : keys[index];
  }

  template <class KeyAt>
  std::uint64_t generate(KeyAt key_at) {
    std::atomic<std::uint64_t> checksum = 0;
    for (std::size_t first = 0; first < keys_.size(); first += chunk_items) {
      const std::size_t size = std::min(chunk_items, keys_.size() - first);
      tbb::parallel_for(index_range(0, size), [&](index_range part) {
        Key* keys = key_chunk_.data();
        std::uint32_t* values = value_chunk_.data();
        std::uint64_t sum = 0;
        for (std::size_t index = part.begin(), start = first; index < part.end(); ++index) {
          keys[index] = key_at(start + index);
          if constexpr (HasValues) values[index] = static_cast<std::uint32_t>((start + index) / 2);
          sum += checksum_of(item_at(keys, values, index));
        }
        checksum += sum;
      });
      where_.copy(std::span(key_chunk_).first(size), keys_.subspan(first, size));
      if constexpr (HasValues) where_.copy(std::span(value_chunk_).first(size), values_.subspan(first, size));
    }
    return checksum;
  }

  void verify(std::uint64_t expected_checksum) {
    std::atomic<std::uint64_t> checksum = 0;
    std::uint64_t last_of_chunk = 0;
    const auto item = [&](std::size_t index) {
      return item_at(key_chunk_.data(), value_chunk_.data(), index);
    };
    const auto before = [&](std::size_t index) { return index == 0 ? last_of_chunk : item(index - 1); };
    for (std::size_t first = 0; first < keys_.size(); first += chunk_items) {
      const std::size_t size = std::min(chunk_items, keys_.size() - first);
      where_.copy(keys_.subspan(first, size), std::span(key_chunk_).first(size));
      if constexpr (HasValues) where_.copy(values_.subspan(first, size), std::span(value_chunk_).first(size));
      std::atomic<bool> falls = false;
      tbb::parallel_for(index_range(0, size), [&](index_range part) {
        std::uint64_t sum = 0;
        std::uint64_t previous = before(part.begin());
        bool part_falls = false;
        for (std::size_t index = part.begin(); index < part.end(); ++index) {
          part_falls |= item(index) < previous;
          previous = item(index);
          sum += checksum_of(previous);
        }
        checksum += sum;
        if (part_falls) falls = true;
      });
      for (std::size_t index = 0; falls; ++index) {
        ASSERT_LE(before(index), item(index)) << "at position " << first + index << " of " << keys_.size();
      }
      last_of_chunk = item(size - 1);
    }
    EXPECT_EQ(checksum, expected_checksum) << "the " << keys_.size() << " items are not those of the input";
  }

  const context& where_;
  buffer<Key> keys_;
  buffer<std::uint32_t> values_;
  std::vector<Key> key_chunk_ = std::vector<Key>(chunk_items);
  std::vector<std::uint32_t> value_chunk_ = std::vector<std::uint32_t>(HasValues ? chunk_items : 0);
};

class huge : public on_target {
 protected:
  template <class Key, bool HasValues, class KeyAt>
  void check(std::size_t count, KeyAt key_at, const sort_options& options = {}) const {
    // Host memory is promised beyond what exists, so the CPU back end cannot be left to report a lack of it.
    const auto host_bytes = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
    const std::size_t array_bytes = count * (sizeof(Key) + (HasValues ? 4 : 0));
    if (where().memory() == memory_kind::host && host_bytes < 3 * array_bytes) {
      GTEST_SKIP() << "the machine has too little memory for " << array_bytes << " bytes and their scratch";
    }
    try {
      huge_sort<Key, HasValues>(where(), count).check(key_at, options);
    } catch (const error& cause) {
      if (cause.code() != error_code::out_of_memory) throw;
      GTEST_SKIP() << cause.what();
    }
  }
};

template <class Key>
constexpr auto spread = [](std::uint64_t index) {
  return static_cast<Key>(index * index * golden_ratio >> (64 - 8 * sizeof(Key)));
};

TEST_P(huge, bytes_just_below_2_to_32) { check<std::uint8_t, false>(two_to_32 - 1, spread<std::uint8_t>); }

TEST_P(huge, more_than_2_to_32_equal_bytes) {
  check<std::uint8_t, false>(two_to_32 + 5, [](std::uint64_t index) {
    return static_cast<std::uint8_t>(index == 3 ? 200 : index == two_to_32 + 2 ? 1 : 77);
  });
}

TEST_P(huge, two_hundred_million_segments) {
  constexpr std::size_t segment_count = 200'000'000;
  std::vector<std::uint32_t> positions(segment_count + 1);
  for (std::size_t index = 0; index < segment_count; ++index) {
    const std::uint32_t dice = spread<std::uint16_t>(index);
    const std::uint32_t short_length = dice < 64 ? 5 : static_cast<std::uint32_t>(dice < 4'096);
    positions[index + 1] = positions[index] + (index % 70'000'000 == 1'234 ? 2'000'003 : short_length);
  }
  std::vector<std::uint32_t> expected(positions.back());
  for (std::size_t index = 0; index < expected.size(); ++index)
    expected[index] = spread<std::uint32_t>(index);

  auto keys = where().upload(expected);
  auto scratch = where().allocate<std::byte>(
      sort_scratch_bytes<std::uint32_t>(where(), keys.size(), offsets(span<const std::uint32_t>())));
  sort(where(), keys, {.scratch = scratch, .segments = offsets(where().upload(positions))});
  tbb::parallel_for(index_range(0, segment_count), [&](index_range part) {
    for (std::size_t index = part.begin(); index < part.end(); ++index) {
      std::sort(expected.begin() + positions[index], expected.begin() + positions[index + 1]);
    }
  });
  EXPECT_TRUE(where().download(keys) == expected);
}

// These need tens of gigabytes, and a CPU would take minutes over them.
using huge_on_gpu = huge;

TEST_P(huge_on_gpu, words_just_below_2_to_32) {
  check<std::uint32_t, false>(two_to_32 - 1, spread<std::uint32_t>);
}

TEST_P(huge_on_gpu, words_beyond_2_to_32) {
  check<std::uint32_t, false>(two_to_32 + 5, spread<std::uint32_t>);
}

TEST_P(huge_on_gpu, stable_pairs_beyond_2_to_32) {
  check<std::uint16_t, true>(two_to_32 + 5, spread<std::uint16_t>);
}

// Each segment has keys above those of the one before, so the whole result rises.
TEST_P(huge_on_gpu, a_segment_beyond_2_to_32) {
  constexpr std::size_t first = 1'000;
  constexpr std::size_t last = first + two_to_32 + 5;
  const auto key_at = [](std::uint64_t index) {
    const std::uint32_t segment = index < first ? 0 : index < last ? 1 : 2;
    return segment << 30 | spread<std::uint32_t>(index) >> 2;
  };
  check<std::uint32_t, false>(last + 70, key_at, heads(where().upload(std::vector{first, last})));
}

std::vector<target> first_target_if_gpu() {
  return targets().front().runs_on == machine::gpu ? std::vector{targets().front()} : std::vector<target>{};
}

INSTANTIATE_TEST_SUITE_P(, huge, testing::Values(targets().front()), name_of_target);
INSTANTIATE_TEST_SUITE_P(, huge_on_gpu, testing::ValuesIn(first_target_if_gpu()), name_of_target);
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(huge_on_gpu);

}  // namespace
}  // namespace lanewise::test

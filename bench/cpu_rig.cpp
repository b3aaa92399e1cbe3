// The benchmark on the CPU: a wall clock, and vqsort and the standard library as peers.
#include <hwy/contrib/sort/vqsort.h>
#include <oneapi/tbb/blocked_range.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_reduce.h>

#include <algorithm>
#include <chrono>
#include <cstring>
#include <string_view>

#include "native_keys.hpp"
#include "rig.hpp"

namespace lanewise::bench {
namespace {

template <class Item, class Sort>
contender peer(std::string_view name, const input_and_output& arrays, Sort sort) {
  return {.name = std::string(name),
          .arrays = arrays,
          .in_place = true,
          .slow = name.starts_with("std::"),
          .run = [items = arrays.out, sort](span<std::byte> /*scratch*/) {
            auto* const first = reinterpret_cast<Item*>(items.data);
            const auto [offsets, segments] = items.segments;
            if (offsets == nullptr) return sort(first, items.count);
            for (std::size_t segment = 0; segment < segments; ++segment) {
              sort(first + offsets[segment], offsets[segment + 1] - offsets[segment]);
            }
          }};
}

template <class Key>
std::vector<contender> key_peers(const input_and_output& arrays, const hwy::Sorter& vqsort) {
  std::vector<contender> found;
  if constexpr (sizeof(Key) > 1) {
    found.push_back(peer<Key>("vqsort", arrays, [&vqsort](Key* keys, std::size_t count) {
      vqsort(keys, count, hwy::SortAscending());
    }));
  }
  found.push_back(
      peer<Key>("std::sort", arrays, [](Key* keys, std::size_t count) { std::sort(keys, keys + count); }));
  if (arrays.in.segments.offsets != nullptr) {
    found.push_back(peer<Key>("std::stable_sort", arrays,
                              [](Key* keys, std::size_t count) { std::stable_sort(keys, keys + count); }));
  }
  return found;
}

// Records are std::stable_sort's fastest form of every stable operation; making them is not on its clock.
template <class Key, class Value>
contender stable_peer(const input_and_output& arrays) {
  struct record {
    Key key;
    Value value;
  };
  return peer<record>("std::stable_sort", arrays, [](record* records, std::size_t count) {
    std::ranges::stable_sort(records, records + count, {}, &record::key);
  });
}

template <class Step>
tally sum_on_host(const Step& step) {
  using range = tbb::blocked_range<std::uint64_t>;
  constexpr std::size_t grain = 1 << 16;  // so that small inputs stay in the cache of the thread that sorts
  const auto add_range = [&](const range& indices, tally total) {
    for (std::uint64_t index = indices.begin(); index < indices.end(); ++index) total = total + step(index);
    return total;
  };
  return tbb::parallel_reduce(range(0, step.items.count, grain), tally{}, add_range, std::plus<>());
}

class cpu_rig final : public rig {
 public:
  explicit cpu_rig(const std::vector<int>& thread_counts) {
    for (const int requested : thread_counts) {
      const int threads = requested == 0 ? tbb::info::default_concurrency() : requested;
      if (std::ranges::count(entrants_, threads, &entrant::threads) == 0) {
        entrants_.push_back({cpu({.threads = threads}), threads});
      }
    }
  }

  [[nodiscard]] const std::vector<entrant>& entrants() const override { return entrants_; }

  // These peers compare with `<`, which 16-bit floats lack and NaNs break.
  std::vector<contender> peers(const workload& work, const row_memory& memory) override {
    std::vector<contender> found;
    if (work.has_nan() || is_half(work.type)) return found;
    with_native_type(work.type, [&]<class Key>(Key /*example*/) {
      if (work.value_bytes == 0) found = key_peers<Key>(memory.columns, vqsort_);
      if (work.value_bytes == 4) found = {stable_peer<Key, std::uint32_t>(memory.records)};
      if (work.value_bytes == 8) found = {stable_peer<Key, std::uint64_t>(memory.records)};
    });
    return found;
  }

  tally sum(const draw_step& step) override { return sum_on_host(step); }
  tally sum(const answer_step& step) override { return sum_on_host(step); }
  tally sum(const fill_step& step) override { return sum_on_host(step); }
  tally sum(const check_step& step) override { return sum_on_host(step); }
  void poison(const item_array& items) override { std::memset(items.data, poison_byte, items.bytes()); }
  double time(const std::function<void()>& work) override { return wall_time(work); }

 private:
  std::vector<entrant> entrants_;
  hwy::Sorter vqsort_;
};

}  // namespace

double wall_time(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count();
}

std::unique_ptr<rig> make_cpu_rig(const std::vector<int>& thread_counts) {
  return std::make_unique<cpu_rig>(thread_counts);
}

}  // namespace lanewise::bench

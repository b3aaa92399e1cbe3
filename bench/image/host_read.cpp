// The CPU's read bandwidth, with the widest vectors that it has: Highway includes this file again for each.
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <atomic>
#include <cstdint>

#include "image/peers.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "image/host_read.cpp"
#include <hwy/foreach_target.h>  // must come before highway.h

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace lanewise::bench::HWY_NAMESPACE {

std::uint64_t add_words(const std::uint64_t* words, std::size_t count) {
  namespace hn = hwy::HWY_NAMESPACE;
  const hn::ScalableTag<std::uint64_t> tag;
  const std::size_t lanes = hn::Lanes(tag);
  auto sum = hn::Zero(tag);
  for (std::size_t at = 0; at + 2 * lanes <= count; at += 2 * lanes) {
    sum = hn::Add(sum, hn::Add(hn::LoadU(tag, words + at), hn::LoadU(tag, words + at + lanes)));
  }
  return hn::GetLane(hn::SumOfLanes(tag, sum));
}

}  // namespace lanewise::bench::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lanewise::bench {

HWY_EXPORT(add_words);

void read_on_host(span<const std::byte> bytes, int threads) {
  static std::atomic<std::uint64_t> sink;
  static tbb::task_arena arena;  // kept, as a context keeps its own
  const std::size_t share = bytes.size() / 64 / threads * 8;
  const auto* words = reinterpret_cast<const std::uint64_t*>(bytes.data());
  const auto read = [&](int part) { sink += HWY_DYNAMIC_DISPATCH(add_words)(words + part * share, share); };
  arena.execute([&] { tbb::parallel_for(0, threads, read, tbb::simple_partitioner{}); });
}

}  // namespace lanewise::bench
#endif

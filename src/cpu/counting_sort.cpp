// Counts narrow keys, then writes each value as often as it was seen.
#include "cpu/counting_sort.hpp"

#include <algorithm>
#include <cstdint>

#include "core/key_order.hpp"

namespace lanewise::detail::cpu {
namespace {

constexpr std::size_t max_team_size = 32;  // their tables of 16-bit keys take half of the scratch allowance

std::size_t value_count(key_type key) { return std::size_t{1} << (8 * size_of(key)); }

}  // namespace

bool counting_sorter::suits(const sort_job& job) {
  return job.kind == sort_kind::keys && job.segments == segment_kind::none && size_of(job.key) <= 2 &&
         job.count > value_count(job.key);
}

// Counting is several times quicker than sorting, so a share must be longer to be worth a thread.
counting_sorter::counting_sorter(const sort_job& job, std::size_t threads, scratch_cursor& scratch)
    : job_(job),
      team_size_(team::useful_size(std::min(threads, max_team_size), job.count / 8)),
      counts_(scratch.take<std::size_t>(team_size_ * value_count(job.key))) {}

void counting_sorter::sort(range items, const team& workers) const {
  if (size_of(job_.key) == 1) return sort_as<std::uint8_t>(items, workers);
  sort_as<std::uint16_t>(items, workers);
}

template <class Bits>
void counting_sorter::sort_as(range items, const team& workers) const {
  const auto* const input = static_cast<const Bits*>(job_.keys_in);
  auto* const output = static_cast<Bits*>(job_.keys_out);
  const std::size_t values = value_count(job_.key);
  const range members = workers.members();

  workers.split(items, [&](std::size_t member, range share) {
    std::size_t* const counts = counts_ + member * values;
    std::fill_n(counts, values, 0);
    for (std::size_t i = share.begin; i < share.end; ++i) ++counts[input[i]];
  });

  std::size_t* const totals = counts_ + members.begin * values;
  workers.split({0, values}, [&](std::size_t, range share) {
    for (std::size_t member = members.begin + 1; member < members.end; ++member) {
      const std::size_t* const counts = counts_ + member * values;
      for (std::size_t key = share.begin; key < share.end; ++key) totals[key] += counts[key];
    }
  });

  workers.split(items, [&](std::size_t, range share) {
    const key_order<Bits> order(job_.key, job_.order);
    std::size_t begin = items.begin;
    for (Bits code = 0; begin < share.end; ++code) {
      const Bits key = order.decode(code);
      const std::size_t end = begin + totals[key];
      if (end > share.begin) {
        std::fill(output + std::max(begin, share.begin), output + std::min(end, share.end), key);
      }
      begin = end;
    }
  });
}

}  // namespace lanewise::detail::cpu

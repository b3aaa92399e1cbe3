// Chooses how a job is sorted.
#include "cpu/sort.hpp"

#include <algorithm>
#include <cstdint>

#include "core/sort_extent.hpp"
#include "cpu/counting_sort.hpp"
#include "cpu/segment_sorter.hpp"

namespace lanewise::detail::cpu {
namespace {

// Sorts items too wide for the engine by sorting their positions, then moving each item once.
class wide_sorter {
 public:
  wide_sorter(const sort_job& job, std::size_t threads, scratch_cursor& scratch)
      : format_(job),
        input_(input_of(job)),
        output_(output_of(job)),
        order_(scratch.take<std::uint64_t>(job.count)),
        for_copy_(scratch),
        keys_(scratch.take(job.count * size_of(job.key))),
        engine_({.kind = sort_kind::indices,
                 .key = job.key,
                 .order = job.order,
                 .count = job.count,
                 .value_bytes = sizeof *order_,
                 .keys_in = keys_,
                 .values_out = order_,
                 .segments = job.segments,
                 .positions = job.positions,
                 .position_count = job.position_count,
                 .row_length = job.row_length},
                threads, scratch, /*indices_within_rows=*/false),
        copy_(for_copy_.take_columns(format_, job.count)) {
    if (for_copy_.used() > scratch.used()) scratch = for_copy_;
  }

  [[nodiscard]] std::size_t team_size() const { return engine_.team_size(); }

  void sort(range items, const team& workers) const {
    const std::size_t key_bytes = size_of(format_.key);
    workers.split(items, [&](std::size_t, range share) {
      for (std::size_t i = share.begin; i < share.end; ++i) {
        std::memcpy(keys_ + i * key_bytes, input_.at(format_, i).keys, key_bytes);
      }
    });
    engine_.sort(items, workers);

    // Only a column that is sorted in place needs a copy to gather from.
    const columns saved{input_.keys == output_.keys ? copy_.keys : nullptr,
                        input_.values == output_.values ? copy_.values : nullptr};
    const const_columns source{saved.keys != nullptr ? saved.keys : input_.keys,
                               saved.values != nullptr ? saved.values : input_.values};
    workers.split(items, [&](std::size_t, range share) {
      copy_items(format_, input_, share, saved.at(format_, share.begin));
    });
    workers.split(items, [&](std::size_t, range share) {
      gather_items<std::size_t>(format_, source, order_ + share.begin, share.size(),
                                output_.at(format_, share.begin));
    });
  }

 private:
  item_format format_;
  const_columns input_;
  columns output_;
  std::uint64_t* order_;
  scratch_cursor for_copy_;  // the copy overlays the keys and the engine, which are done by then
  std::byte* keys_;
  segment_sorter engine_;
  columns copy_;
};

template <class Visit>
void with_sorter(const sort_job& job, int threads, scratch_cursor& scratch, const Visit& visit) {
  const auto max_team_size = static_cast<std::size_t>(std::max(threads, 1));
  if (counting_sorter::suits(job)) {
    visit(counting_sorter(job, max_team_size, scratch));
  } else if (item_format(job).item_bytes() > range_sorter::max_item_bytes) {
    visit(wide_sorter(job, max_team_size, scratch));
  } else {
    visit(segment_sorter(job, max_team_size, scratch));
  }
}

}  // namespace

std::size_t sort_scratch_bytes(const sort_job& job, int threads) {
  scratch_cursor measure(nullptr);
  with_sorter(job, threads, measure, [](const auto&) {});
  return measure.used();
}

void sort(const sort_job& job, void* scratch, tbb::task_arena& arena) {
  // The layout follows the capacity, as the size of scratch did.
  const range live{0, job.live_count.bytes != 0 ? clamped_count(job.live_count, job.count) : job.count};
  if (live.size() == 0) return;
  scratch_cursor cursor(scratch);
  with_sorter(job, arena.max_concurrency(), cursor, [&](const auto& sorter) {
    sorter.sort(live, team(arena, team::useful_size(sorter.team_size(), live.size())));
  });
}

}  // namespace lanewise::detail::cpu

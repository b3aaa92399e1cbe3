// Work is shared out by items, never by segments, so the number of segments and their mix hardly matter.
#include "cpu/segment_sorter.hpp"

#include <algorithm>
#include <atomic>
#include <cstdint>

namespace lanewise::detail::cpu {
namespace {

// A task for one thread: long enough to hide the search for its first segment, short enough to even out the
// end of a job. A segment longer than this holds the first item of some chunk, which is how it is found.
constexpr std::size_t chunk_items = std::size_t{1} << 14;

// Longer runs of empty segments are skipped by a search.
constexpr std::size_t max_stepped_segments = 16;

template <class Index>
void subtract(std::byte* column, range items, std::size_t amount) {
  auto* const indices = reinterpret_cast<Index*>(column);
  for (std::size_t i = items.begin; i < items.end; ++i) indices[i] -= static_cast<Index>(amount);
}

}  // namespace

segment_sorter::segment_sorter(const sort_job& job, std::size_t threads, scratch_cursor& scratch,
                               bool indices_within_rows)
    : job_(job),
      format_(job),
      rebases_indices_(indices_within_rows && job.kind == sort_kind::indices &&
                       job.segments == segment_kind::rows),
      engine_(job, threads, scratch) {}

void segment_sorter::sort(range live, const team& available) const {
  if (job_.segments == segment_kind::none) return engine_.sort(live, available);
  const segment_list segments(job_, live.end);
  const range covered = segments.covered();
  keep_in_place({0, covered.begin}, available);
  keep_in_place({covered.end, live.end}, available);

  const std::size_t chunks = (covered.size() + chunk_items - 1) / chunk_items;
  const auto chunk_at = [&](std::size_t index) -> range {
    const std::size_t begin = covered.begin + index * chunk_items;
    return {begin, std::min(begin + chunk_items, covered.end)};
  };

  // One member with more than half of a fair share would keep the others waiting.
  const team workers = available.first(team::useful_size(available.size(), covered.size()));
  const std::size_t max_alone = std::max(max_leaf_items, covered.size() / (2 * workers.size()));
  for (std::size_t probe = covered.begin; probe < covered.end;) {
    const range items = segments[segments.holding(probe)];
    if (items.size() > max_alone) sort_long_segment(items, workers);
    probe = items.end + max_alone;  // the next such segment cannot end before this
  }

  // Every chunk is visited twice. Long segments go first, so that short ones fill the gaps at the end.
  std::atomic<std::size_t> next_task = 0;
  workers.run([&](std::size_t member) {
    std::size_t task = next_task++;
    for (; task < chunks; task = next_task++) {
      const std::size_t probe = chunk_at(task).begin;
      const range items = segments[segments.holding(probe)];
      const bool is_first_probe = probe - items.begin < chunk_items;
      if (is_first_probe && items.size() > chunk_items && items.size() <= max_alone) {
        sort_long_segment(items, team(member));
      }
    }
    for (; task < 2 * chunks; task = next_task++)
      sort_short_segments(segments, chunk_at(task - chunks), member);
  });
}

void segment_sorter::keep_in_place(range items, const team& available) const {
  if (items.size() == 0) return;
  available.first(team::useful_size(available.size(), items.size()))
      .split(items, [&](std::size_t, range share) {
        copy_items(format_, input_of(job_), share, output_of(job_).at(format_, share.begin));
      });
}

void segment_sorter::sort_long_segment(range items, const team& workers) const {
  engine_.sort(items, workers);
  if (!rebases_indices_) return;
  workers.split(items, [&](std::size_t, range share) { count_from_row(share, items.begin); });
}

// Sorts the segments that start in the chunk and are no longer than one.
void segment_sorter::sort_short_segments(const segment_list& segments, range chunk,
                                         std::size_t member) const {
  segment_bundle bundle;
  std::size_t bundle_start = 0;
  const auto sort_bundle = [&] {
    if (bundle.segments == 0) return;
    engine_.sort(bundle, bundle_start, member);
    for (std::size_t index = 0; rebases_indices_ && index < bundle.segments; ++index) {
      const range row{bundle_start + bundle.starts[index], bundle_start + bundle.starts[index + 1]};
      count_from_row(row, row.begin);
    }
    bundle.segments = 0;
  };

  std::size_t segment = segments.holding(chunk.begin);
  std::size_t begin = segments.start(segment) == chunk.begin ? chunk.begin : segments.start(++segment);
  std::size_t empty_run = 0;
  for (bundle_start = begin; begin < chunk.end; ++segment) {
    if (empty_run > max_stepped_segments) segment = segments.holding(begin, segment);
    const range items{begin, segments.start(segment + 1)};
    begin = items.end;
    if (items.end - bundle_start > max_bundle_items) {
      sort_bundle();
      bundle_start = items.begin;
    }
    // No branch asks whether a segment is empty, which may be as good as random.
    const std::size_t is_filled = items.size() != 0 ? 1 : 0;
    empty_run = (empty_run + 1) & (is_filled - 1);
    if (items.size() <= max_bundle_items) {
      bundle.segments += is_filled;
      bundle.starts[bundle.segments] = static_cast<std::uint16_t>(items.end - bundle_start);
    } else {
      if (items.size() <= chunk_items) sort_long_segment(items, team(member));
      bundle_start = items.end;
    }
  }
  sort_bundle();
}

// Narrow indices may have wrapped round, which the subtraction undoes.
void segment_sorter::count_from_row(range items, std::size_t row_start) const {
  const auto lower =
      job_.value_bytes == sizeof(std::uint32_t) ? subtract<std::uint32_t> : subtract<std::uint64_t>;
  lower(output_of(job_).values, items, row_start);
}

}  // namespace lanewise::detail::cpu

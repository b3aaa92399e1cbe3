// Checks on segments and live counts: their types always, and their values where the host can see them.
#include "core/sort_extent.hpp"

#include <algorithm>
#include <utility>

#include "core/validation.hpp"

namespace lanewise::detail {
namespace {

template <class Visitor>
auto visit(const integer_array& integers, const Visitor& visitor) {
  if (integers.bytes == 4) {
    return integers.is_signed ? visitor(static_cast<const std::int32_t*>(integers.data))
                              : visitor(static_cast<const std::uint32_t*>(integers.data));
  }
  return integers.is_signed ? visitor(static_cast<const std::int64_t*>(integers.data))
                            : visitor(static_cast<const std::uint64_t*>(integers.data));
}

bool is_given(const integer_span& integers) { return integers.item_bytes != 0 || !integers.items.empty(); }

integer_array type_of(const char* name, const integer_span& integers) {
  if (integers.item_bytes != 4 && integers.item_bytes != 8) {
    refuse(name, " must have integers of 4 or 8 bytes, not ", integers.item_bytes);
  }
  return {.bytes = static_cast<std::uint8_t>(integers.item_bytes), .is_signed = integers.is_signed};
}

template <class Integer>
bool is_within(Integer value, std::uint64_t limit) {
  return std::cmp_greater_equal(value, 0) && std::cmp_less_equal(value, limit);
}

template <class Integer>
void check_positions(const char* name, const Integer* positions, std::uint64_t size, std::uint64_t items) {
  // No early exit, so that it vectorises: there may be more positions than items.
  unsigned falls = 0;
  for (std::uint64_t i = 1; i < size; ++i) falls |= static_cast<unsigned>(positions[i] < positions[i - 1]);
  if (falls == 0 && is_within(positions[0], items) && is_within(positions[size - 1], items)) return;

  for (std::uint64_t i = 0; i < size; ++i) {
    if (!is_within(positions[i], items)) refuse(name, "[", i, "] is ", positions[i], ", outside 0..", items);
    if (i > 0 && positions[i] < positions[i - 1]) {
      refuse(name, "[", i, "] is ", positions[i], ", less than the ", positions[i - 1], " before it");
    }
  }
}

}  // namespace

void describe_extent(const sort_options& options, sort_job& job) {
  const segmentation& segments = options.segments;
  if (segments.kind > segment_kind::rows) refuse(static_cast<int>(segments.kind), " is not a segment_kind");
  job.segments = segments.kind;
  if (segments.kind == segment_kind::rows) {
    if (segments.row_length == 0) refuse("the length of rows is 0");
    job.row_length = std::min<std::uint64_t>(segments.row_length, job.count);
  }
  if (segments.kind == segment_kind::offsets || segments.kind == segment_kind::heads) {
    job.positions = type_of(name_of_positions(segments.kind), segments.positions);
  } else if (is_given(segments.positions)) {
    refuse("segments has ", segments.positions.items.size(), " positions that its kind does not take");
  }
  if (is_given(options.count)) job.live_count = type_of("count", options.count);
}

void attach_extent(const backend& target, const sort_options& options, host_arrays on_host, sort_job& job) {
  const integer_span& positions = options.segments.positions;
  job.positions.data = positions.items.data();
  job.position_count = positions.items.size();
  if (is_given(options.count)) {
    if (options.count.items.size() != 1) refuse("count has ", options.count.items.size(), " items, not 1");
    job.live_count.data = options.count.items.data();
  }

  std::uint64_t items = job.count;
  if (on_host.live_count) {
    target.require_host_memory(job.live_count.data);
    visit(job.live_count, [&](const auto* count) {
      if (!is_within(*count, job.count)) refuse("count is ", *count, ", outside 0..", job.count);
    });
    items = clamped_count(job.live_count, job.count);
  }
  if (on_host.positions) {
    target.require_host_memory(job.positions.data);
    visit(job.positions, [&](const auto* first) {
      check_positions(name_of_positions(job.segments), first, job.position_count, items);
    });
  }
}

std::uint64_t clamped_count(const integer_array& count, std::uint64_t capacity) {
  return visit(count, [&](const auto* value) -> std::uint64_t {
    return std::cmp_less(*value, 0) ? 0 : std::min(static_cast<std::uint64_t>(*value), capacity);
  });
}

}  // namespace lanewise::detail

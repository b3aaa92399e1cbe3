// Validates the options that say which items a sort covers: its segments and its live count.
#pragma once

#include <cstdint>

#include "core/backend.hpp"
#include "core/sort_job.hpp"
#include "lanewise/sort_request.hpp"

namespace lanewise::detail {

constexpr const char* name_of_positions(segment_kind kind) {
  return kind == segment_kind::heads ? "heads" : "offsets";
}

/// Gives the job what the size of scratch depends on. It follows no pointer.
void describe_extent(const sort_options& options, sort_job& job);

/// Gives a described job its positions and count, and checks the values of those in host memory.
void attach_extent(const backend& target, const sort_options& options, host_arrays on_host, sort_job& job);

/// A count in host memory, brought into 0..capacity as a kernel would.
[[nodiscard]] std::uint64_t clamped_count(const integer_array& count, std::uint64_t capacity);

}  // namespace lanewise::detail

// The CPU back end's sort.
#pragma once

#include <oneapi/tbb/task_arena.h>

#include <cstddef>

#include "core/sort_job.hpp"

namespace lanewise::detail::cpu {

/// The scratch that `sort` needs in an arena of at most `threads`. Depends on the job's shape alone.
std::size_t sort_scratch_bytes(const sort_job& job, int threads);

/// `scratch` is aligned to 256 bytes and sized for `arena.max_concurrency()` threads. Small jobs run on the
/// calling thread and never touch the arena.
void sort(const sort_job& job, void* scratch, tbb::task_arena& arena);

}  // namespace lanewise::detail::cpu

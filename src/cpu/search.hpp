// Searches and the builds of indices, on the CPU.
#pragma once

#include <oneapi/tbb/task_arena.h>

#include "core/search_job.hpp"

namespace lanewise::detail::cpu {

void take_samples(const sample_job& job, tbb::task_arena& arena);
void fill_index(const index_job& job, tbb::task_arena& arena);

/// `scratch` has the job's `scratch_bytes`.
void search(search_job job, void* scratch, tbb::task_arena& arena);

}  // namespace lanewise::detail::cpu

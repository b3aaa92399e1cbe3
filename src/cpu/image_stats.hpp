// Image statistics on the CPU, as the back end calls them.
#pragma once

#include <oneapi/tbb/task_arena.h>

#include "core/image_job.hpp"

namespace lanewise::detail::cpu {

image_totals total_image(const image_job& job, tbb::task_arena& arena);

}  // namespace lanewise::detail::cpu

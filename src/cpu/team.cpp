// The one place that starts oneTBB tasks, which keeps its algorithm headers out of the other units.
#include "cpu/team.hpp"

#include <oneapi/tbb/parallel_for.h>

namespace lanewise::detail::cpu {

void team::run_in_arena(const std::function<void(std::size_t)>& work) const {
  // A sort that stopped half way would lose items, so the cancellation of a caller's tasks must not reach it.
  arena_->execute([&] {
    tbb::task_group_context uninterrupted(tbb::task_group_context::isolated);
    tbb::parallel_for(members_.begin, members_.end, work, tbb::simple_partitioner{}, uninterrupted);
  });
}

}  // namespace lanewise::detail::cpu

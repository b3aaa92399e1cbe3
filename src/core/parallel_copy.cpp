// Splits a large copy into pieces for oneTBB.
#include "core/parallel_copy.hpp"

#include <tbb/blocked_range.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <cstring>

namespace lanewise::detail {

void parallel_copy(const std::byte* from, std::byte* to, std::size_t bytes) {
  // A piece takes some tens of microseconds, which is about what it costs to wake a worker.
  constexpr std::size_t piece_bytes = std::size_t{256} << 10;
  if (bytes <= 2 * piece_bytes) {
    std::memcpy(to, from, bytes);
    return;
  }
  // Isolated, so that while it waits this thread cannot pick up a task of the caller's that uses the
  // same context.
  tbb::this_task_arena::isolate([&] {
    tbb::parallel_for(tbb::blocked_range<std::size_t>(0, bytes, piece_bytes), [&](const auto& piece) {
      std::memcpy(to + piece.begin(), from + piece.begin(), piece.size());
    });
  });
}

}  // namespace lanewise::detail

// The threads that share one range of items.
#pragma once

#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <cstddef>
#include <functional>

#include "cpu/items.hpp"

namespace lanewise::detail::cpu {

/// Members are numbered across the whole sort, and the number selects the member's workspace.
class team {
 public:
  /// The calling thread alone.
  explicit team(std::size_t member = 0) : members_{member, member + 1} {}
  team(tbb::task_arena& arena, std::size_t size) : arena_(&arena), members_{0, size} {}

  /// How many of `threads` to use for `count` items: a share must outlast the waking of a thread.
  static std::size_t useful_size(std::size_t threads, std::size_t count) {
    constexpr std::size_t min_share = std::size_t{1} << 15;
    return std::max<std::size_t>(1, std::min(threads, count / min_share));
  }

  [[nodiscard]] team first(std::size_t size) const {
    team smaller = *this;
    smaller.members_.end = members_.begin + size;
    return smaller;
  }

  [[nodiscard]] range members() const { return members_; }
  [[nodiscard]] std::size_t size() const { return members_.size(); }

  /// Calls `work(member)` once per member, and waits for all.
  template <class Work>
  void run(const Work& work) const {
    if (size() == 1) return work(members_.begin);
    run_in_arena(std::cref(work));  // a reference, so that std::function does not allocate
  }

  /// Runs `work(member, share)`, with consecutive shares of `items`.
  template <class Work>
  void split(range items, const Work& work) const {
    run([&](std::size_t member) { work(member, items.part(member - members_.begin, size())); });
  }

 private:
  void run_in_arena(const std::function<void(std::size_t)>& work) const;

  tbb::task_arena* arena_ = nullptr;
  range members_;
};

}  // namespace lanewise::detail::cpu

// A resident block: its threads as fibers, and the barriers at which they wait.
#pragma once

#include <cuda_runtime.h>

#include <array>
#include <boost/context/detail/fcontext.hpp>
#include <cstdint>
#include <deque>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "guarded_memory.hpp"

namespace lanewise::simulator {

/// A seeded choice from 0 to `count` - 1.
unsigned random_below(unsigned count);

struct kernel_launch {
  dim3 grid;
  dim3 block;
  std::size_t shared_bytes = 0;
  bool cooperative = false;
  const std::function<void()>& body;
};

struct kernel_fault {
  std::string diagnosis;
};

inline unsigned volume(dim3 extent) { return extent.x * extent.y * extent.z; }

class block {
 public:
  /// The block whose thread is running, or null on the host.
  static inline block* running = nullptr;

  void start(const kernel_launch& launch, unsigned index);

  /// Runs threads until none is ready, or until chance gives another block a turn. Throws `kernel_fault`.
  void run();

  [[nodiscard]] bool is_ready() const { return !ready_warps_.empty(); }
  [[nodiscard]] bool is_finished() const { return live_threads_ == 0; }
  [[nodiscard]] bool is_at_grid_barrier() const { return grid_barrier_.arrived == threads_.size(); }
  void leave_grid_barrier() { release(grid_barrier_); }
  bool wake_sleepers();
  [[nodiscard]] std::string describe_waits() const;

  // Called by the running thread.
  const lane_values& meet_warp(std::uint64_t value, call_site site);
  unsigned meet_block(bool predicate, call_site site);
  void meet_grid(call_site site);
  void sleep(call_site site);
  void yield();
  [[noreturn]] void fail(const std::string& problem);
  [[nodiscard]] unsigned current_lane() const { return current_ % warp_lanes; }
  [[nodiscard]] void* shared_memory() const { return shared_.placed().data(); }

 private:
  // Boost's raw contexts: unlike its fibers, they can be dropped without unwinding when a kernel faults.
  using context = boost::context::detail::fcontext_t;

  struct thread {
    context suspended = nullptr;  // null once it has returned
    uint3 index{};
    call_site waits_at;
  };

  struct barrier {
    unsigned arrived = 0;
    call_site site;
  };

  struct warp {
    barrier meeting;
    unsigned ready_count = 0;
    std::array<std::uint8_t, warp_lanes> ready_lanes{};
    // A fast lane writes its next value while slow ones still read the last, so rounds alternate.
    unsigned round = 0;
    std::array<lane_values, 2> values;
  };

  static void enter_thread(boost::context::detail::transfer_t from);
  unsigned arrive(barrier& meeting, call_site site);
  void release(barrier& meeting);
  void make_ready(unsigned thread_number);
  void choose_warp();
  context take_ready_thread();
  void switch_thread(context* save_to);
  void suspend() { switch_thread(&threads_[current_].suspended); }

  const kernel_launch* launch_ = nullptr;
  uint3 index_{};
  guarded_memory shared_{most_shared_bytes};
  std::deque<guarded_memory> stacks_;
  std::vector<thread> threads_;
  std::vector<warp> warps_;
  std::vector<unsigned> ready_warps_;  // the last is the one that runs
  std::vector<unsigned> sleepers_;
  unsigned current_ = 0;
  unsigned live_threads_ = 0;
  barrier block_barrier_;
  barrier grid_barrier_;
  unsigned true_predicates_ = 0;
  unsigned last_true_predicates_ = 0;
  context host_ = nullptr;
  std::string diagnosis_;
};

/// Runs a kernel to its end. Throws `kernel_fault`.
void run_grid(const kernel_launch& launch);

}  // namespace lanewise::simulator

// What the benchmark needs from a back end: contexts, peers, a clock, and loops over its memory.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "items.hpp"
#include "lanewise/context.hpp"
#include "search_steps.hpp"
#include "workload.hpp"

namespace lanewise::bench {

struct input_and_output {
  item_array in;
  item_array out;
};

/// The memory of one row. Both layouts hold the same items, and their outputs share one block.
struct row_memory {
  input_and_output columns;
  input_and_output records;             // unused for keys alone
  std::byte* host = nullptr;            // the pageable array of a host sort
  span<const std::uint32_t> offsets{};  // as Lanewise gets them: on the host for a host sort
};

/// One way to do a row's job.
struct contender {
  std::string name;
  input_and_output arrays;
  order_rule rule = order_rule::peer;
  bool in_place = false;  // the output starts as a copy of the input, made off the clock
  bool slow = false;      // large inputs get a single run
  bool is_peer = false;
  std::size_t scratch_bytes = 0;
  std::function<void(span<std::byte> scratch)> run;
  std::function<void(span<std::byte> scratch)> before{}, after{};  // if set, they run off the clock
};

struct entrant {
  context where;
  int threads = 0;
};

class rig {
 public:
  virtual ~rig() = default;

  /// The Lanewise contexts to time. Each gets a row, and they share the peers' runs.
  [[nodiscard]] virtual const std::vector<entrant>& entrants() const = 0;

  [[nodiscard]] virtual std::vector<contender> peers(const workload& work, const row_memory& memory) = 0;

  /// Runs a step on every item, and waits for the sum.
  virtual tally sum(const draw_step& step) = 0;
  virtual tally sum(const answer_step& step) = 0;
  virtual tally sum(const fill_step& step) = 0;
  virtual tally sum(const check_step& step) = 0;

  [[nodiscard]] virtual cuda_stream stream() const { return nullptr; }

  virtual void poison(const item_array& items) = 0;

  /// Microseconds that the device spends on what `work` enqueues, starting from a cold cache on a GPU.
  virtual double time(const std::function<void()>& work) = 0;
};

inline constexpr int poison_byte = 0xa5;

/// Microseconds until `work` returns.
double wall_time(const std::function<void()>& work);

std::unique_ptr<rig> make_cpu_rig(const std::vector<int>& thread_counts);

/// Defined only in a build with CUDA.
std::unique_ptr<rig> make_cuda_rig(const context& device);

}  // namespace lanewise::bench

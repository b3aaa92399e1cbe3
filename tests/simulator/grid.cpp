// Runs a grid: blocks become resident in shuffled order and take turns. Also leads each intrinsic to the
// running block, and turns a kernel's wild access into a diagnosis.
#include <algorithm>
#include <csignal>
#include <numeric>

#include "block.hpp"
#include "runtime.hpp"

namespace lanewise::simulator {
namespace {

constexpr unsigned atomic_yield_odds = 16;
constexpr unsigned most_idle_rounds = 100'000;  // of waking sleepers, before their wait counts as endless

std::uint64_t random_state = 0;

// While one of these lives, a kernel that touches a guard page fails instead of ending the process.
class fault_catcher {
 public:
  fault_catcher() {
    static std::array<std::byte, std::size_t{64} << 10> handler_stack;  // the fiber's own may be the fault
    const stack_t stack{.ss_sp = handler_stack.data(), .ss_flags = 0, .ss_size = handler_stack.size()};
    sigaltstack(&stack, &previous_stack_);
    struct sigaction action = {};
    action.sa_handler = handle;
    action.sa_flags = SA_ONSTACK | SA_NODEFER | SA_RESETHAND;  // the handler leaves by a context switch
    sigaction(SIGSEGV, &action, &previous_action_);
  }
  fault_catcher(const fault_catcher&) = delete;
  fault_catcher& operator=(const fault_catcher&) = delete;
  ~fault_catcher() {
    sigaction(SIGSEGV, &previous_action_, nullptr);
    sigaltstack(&previous_stack_, nullptr);
  }

 private:
  static void handle(int /*signal*/) {
    if (block::running != nullptr) block::running->fail("illegal memory access");
  }

  stack_t previous_stack_{};
  struct sigaction previous_action_ = {};
};

std::vector<unsigned> shuffled_numbers(unsigned count) {
  std::vector<unsigned> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0U);
  for (unsigned left = count; left > 1; --left) std::swap(numbers[left - 1], numbers[random_below(left)]);
  return numbers;
}

block* choose_ready(const std::vector<block*>& resident) {
  const unsigned first = random_below(static_cast<unsigned>(resident.size()));
  for (std::size_t step = 0; step < resident.size(); ++step) {
    block* candidate = resident[(first + step) % resident.size()];
    if (candidate->is_ready()) return candidate;
  }
  return nullptr;
}

}  // namespace

void seed_schedule(std::uint64_t seed) {
  const std::scoped_lock lock(device_mutex);
  random_state = seed;
}

unsigned random_below(unsigned count) {
  random_state = random_state * 6364136223846793005U + 1442695040888963407U;  // Knuth's MMIX generator
  return static_cast<unsigned>((random_state >> 32) * count >> 32);
}

void run_grid(const kernel_launch& launch) {
  static std::array<block, multiprocessors> slots;  // kept, with their stacks, from launch to launch
  const fault_catcher catcher;
  gridDim = launch.grid;
  blockDim = launch.block;

  std::vector<unsigned> pending = shuffled_numbers(volume(launch.grid));
  const auto start_next = [&](block& slot) {
    if (pending.empty()) return false;
    slot.start(launch, pending.back());
    pending.pop_back();
    return true;
  };
  std::vector<block*> resident;
  for (block& slot : slots) {
    if (start_next(slot)) resident.push_back(&slot);
  }

  unsigned idle_rounds = 0;
  while (!resident.empty()) {
    if (block* chosen = choose_ready(resident)) {
      chosen->run();
      if (!chosen->is_finished()) continue;
      if (!start_next(*chosen)) std::erase(resident, chosen);
      idle_rounds = 0;
    } else if (std::ranges::count_if(resident, &block::is_at_grid_barrier) == volume(launch.grid)) {
      std::ranges::for_each(resident, &block::leave_grid_barrier);
      idle_rounds = 0;
    } else if (std::ranges::count_if(resident, &block::wake_sleepers) == 0 ||
               ++idle_rounds > most_idle_rounds) {
      std::string diagnosis = "deadlock";
      for (const block* stuck : resident) diagnosis += stuck->describe_waits();
      throw kernel_fault{diagnosis};
    }
  }
}

const lane_values& meet_warp(unsigned mask, std::uint64_t value, call_site site) {
  if (mask != ~0U) block::running->fail("warp collective without the full mask");
  return block::running->meet_warp(value, site);
}

unsigned meet_block(bool predicate, call_site site) { return block::running->meet_block(predicate, site); }

void meet_grid(call_site site) { block::running->meet_grid(site); }

void sleep(call_site site) { block::running->sleep(site); }

void maybe_yield() {
  if (random_below(atomic_yield_odds) == 0) block::running->yield();
}

unsigned current_lane() { return block::running->current_lane(); }

}  // namespace lanewise::simulator

void* simulated_shared_memory() { return lanewise::simulator::block::running->shared_memory(); }

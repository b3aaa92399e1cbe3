// Schedules the threads of one block. A lane runs until it must wait, and a warp mostly runs until the
// next block barrier: that is the widest skew that CUDA allows, so it exposes missing barriers best.
#include "block.hpp"

#include <algorithm>
#include <cstring>
#include <map>
#include <sstream>

namespace lanewise::simulator {
namespace {

namespace fibers = boost::context::detail;

constexpr std::size_t stack_bytes = std::size_t{64} << 10;
constexpr unsigned warp_switch_odds = 16;  // one warp collective in so many hands over to another warp
constexpr unsigned block_switch_odds = 4;  // likewise for block barriers and blocks

uint3 coordinates(unsigned number, dim3 extent) {
  return {number % extent.x, number / extent.x % extent.y, number / extent.x / extent.y};
}

std::string describe(call_site site) {
  return std::string(site.file_name()) + ":" + std::to_string(site.line());
}

bool is_same(call_site left, call_site right) {
  return left.line() == right.line() &&
         (left.file_name() == right.file_name() || std::strcmp(left.file_name(), right.file_name()) == 0);
}

// Whoever is switched to stores the context that it came from, in the place that came with the switch.
void store_origin(fibers::transfer_t from) {
  if (from.data != nullptr) *static_cast<fibers::fcontext_t*>(from.data) = from.fctx;
}

}  // namespace

void block::start(const kernel_launch& launch, unsigned index) {
  launch_ = &launch;
  index_ = coordinates(index, launch.grid);
  live_threads_ = volume(launch.block);
  shared_.place(launch.shared_bytes, 128);
  threads_.resize(live_threads_);
  warps_.assign((live_threads_ + warp_lanes - 1) / warp_lanes, {});
  ready_warps_.clear();
  sleepers_.clear();
  block_barrier_ = grid_barrier_ = {};
  current_ = true_predicates_ = 0;
  while (stacks_.size() < live_threads_) stacks_.emplace_back(stack_bytes);

  for (unsigned number = 0; number < live_threads_; ++number) {
    // Stacks that all began on a page boundary would compete for the same cache sets.
    const std::span<std::byte> stack = stacks_[number].pages();
    const std::size_t size = stack.size() - std::size_t{number % warp_lanes} * 128;
    threads_[number].suspended = fibers::make_fcontext(stack.data() + size, size, enter_thread);
    threads_[number].index = coordinates(number, launch.block);
    make_ready(number);
  }
}

void block::run() {
  blockIdx = index_;
  running = this;
  choose_warp();
  store_origin(fibers::jump_fcontext(take_ready_thread(), static_cast<void*>(&host_)));
  running = nullptr;
  if (!diagnosis_.empty()) throw kernel_fault{std::exchange(diagnosis_, {})};
  if (is_finished() && !shared_.check_guards()) {
    throw kernel_fault{"block " + std::to_string(index_.x) + " wrote outside its shared memory"};
  }
}

void block::enter_thread(fibers::transfer_t from) {
  store_origin(from);
  block& self = *running;
  self.launch_->body();
  --self.live_threads_;
  self.threads_[self.current_].suspended = nullptr;
  self.switch_thread(nullptr);
}

void block::make_ready(unsigned thread_number) {
  warp& owner = warps_[thread_number / warp_lanes];
  if (owner.ready_count == 0) ready_warps_.push_back(thread_number / warp_lanes);
  owner.ready_lanes[owner.ready_count++] = thread_number % warp_lanes;
}

void block::choose_warp() {
  std::swap(ready_warps_[random_below(static_cast<unsigned>(ready_warps_.size()))], ready_warps_.back());
}

block::context block::take_ready_thread() {
  if (ready_warps_.back() != current_ / warp_lanes) choose_warp();
  warp& chosen = warps_[ready_warps_.back()];
  std::uint8_t& lane = chosen.ready_lanes[random_below(chosen.ready_count)];
  current_ = ready_warps_.back() * warp_lanes + lane;
  lane = chosen.ready_lanes[--chosen.ready_count];
  if (chosen.ready_count == 0) ready_warps_.pop_back();
  threadIdx = threads_[current_].index;
  return threads_[current_].suspended;
}

void block::switch_thread(context* save_to) {
  const unsigned previous = current_;
  const context next = is_ready() ? take_ready_thread() : host_;
  if (next != host_ && current_ == previous) return;
  store_origin(fibers::jump_fcontext(next, static_cast<void*>(save_to)));
}

unsigned block::arrive(barrier& meeting, call_site site) {
  if (meeting.arrived == 0) {
    meeting.site = site;
  } else if (!is_same(meeting.site, site)) {
    fail("divergent barrier: reached " + describe(site) + " while others wait at " + describe(meeting.site));
  }
  threads_[current_].waits_at = site;
  return ++meeting.arrived;
}

void block::release(barrier& meeting) {
  meeting.arrived = 0;
  for (unsigned number = 0; number < threads_.size(); ++number) make_ready(number);
}

const lane_values& block::meet_warp(std::uint64_t value, call_site site) {
  const unsigned lane = current_lane();
  warp& own = warps_[current_ / warp_lanes];
  lane_values& values = own.values[own.round];
  values.of_lane[lane] = value;
  values.nonzero_lanes |= unsigned{value != 0} << lane;
  if (arrive(own.meeting, site) == warp_lanes) {
    own.meeting.arrived = 0;
    own.round ^= 1;
    own.values[own.round].nonzero_lanes = 0;
    for (unsigned other = 0; other < warp_lanes; ++other) make_ready(current_ - lane + other);
    if (random_below(warp_switch_odds) == 0) choose_warp();
  }
  suspend();
  return values;
}

unsigned block::meet_block(bool predicate, call_site site) {
  true_predicates_ += unsigned{predicate};
  if (arrive(block_barrier_, site) == threads_.size()) {
    last_true_predicates_ = std::exchange(true_predicates_, 0);
    release(block_barrier_);
    choose_warp();
    if (random_below(block_switch_odds) == 0) {
      store_origin(fibers::jump_fcontext(host_, static_cast<void*>(&threads_[current_].suspended)));
      return last_true_predicates_;
    }
  }
  suspend();
  return last_true_predicates_;
}

void block::meet_grid(call_site site) {
  if (!launch_->cooperative) fail("grid barrier in a launch that is not cooperative, at " + describe(site));
  arrive(grid_barrier_, site);
  suspend();
}

void block::sleep(call_site site) {
  threads_[current_].waits_at = site;
  sleepers_.push_back(current_);
  suspend();
}

void block::yield() {
  make_ready(current_);
  if (random_below(warp_switch_odds) == 0) choose_warp();
  suspend();
}

bool block::wake_sleepers() {
  for (const unsigned number : sleepers_) make_ready(number);
  sleepers_.clear();
  return is_ready();
}

void block::fail(const std::string& problem) {
  diagnosis_ = "block " + std::to_string(index_.x) + ", thread " + std::to_string(current_) + ": " + problem;
  fibers::jump_fcontext(host_, nullptr);
  __builtin_unreachable();
}

std::string block::describe_waits() const {
  std::map<std::string, unsigned> counts;
  for (const thread& each : threads_) {
    ++counts[each.suspended == nullptr ? "returned" : "wait at " + describe(each.waits_at)];
  }
  std::ostringstream text;
  text << "\n  block " << index_.x << ':';
  for (const auto& [state, count] : counts) text << ' ' << count << " threads " << state << ';';
  return text.str();
}

}  // namespace lanewise::simulator

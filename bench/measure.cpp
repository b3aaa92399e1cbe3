// The benchmark's method: fresh input for every run, the same input for every contender, every result
// checked.
#include "measure.hpp"

#include <algorithm>
#include <functional>
#include <limits>
#include <numeric>
#include <utility>

#include "lanewise/error.hpp"
#include "lanewise_contender.hpp"

namespace lanewise::bench {
namespace {

// From here a slow contender takes so long that one run is both steady and all that anyone will wait for.
constexpr std::uint64_t single_run_count = 1 << 20;
constexpr int profiled_runs = 3;

// Some of CUB's segmented routes take a second where another takes a millisecond. Far behind the fastest
// peer, and too slow for noise to be the cause, a route cannot decide a row.
constexpr double min_laggard_microseconds = 2000;
constexpr double laggard_ratio = 2;      // it gets no further run in this row
constexpr double outclassed_ratio = 10;  // nor in the next rows with the same segments

int default_runs(std::uint64_t count) { return count < (1 << 23) ? 11 : count < (1 << 26) ? 5 : 3; }

double median(std::vector<double> samples) {
  std::ranges::sort(samples);
  return std::midpoint(samples[(samples.size() - 1) / 2], samples[samples.size() / 2]);
}

}  // namespace

std::vector<result> measurer::measure(const workload& work) {
  std::vector<result> rows;
  for (const entrant& lanewise : rig_.entrants()) {
    result& row = rows.emplace_back();
    row.work = work;
    row.backend = lanewise.where.name();
    row.threads = lanewise.threads;
  }
  try {
    take_timings(work, rows);
  } catch (const error& problem) {
    if (problem.code() == error_code::device_failure) throw;
    for (result& row : rows) row.failure = problem.what();
  }
  return rows;
}

void measurer::take_timings(const workload& work, std::vector<result>& rows) {
  const row_memory memory = lay_out(work);

  // The order is that of the rows, then the peers, then the copy.
  std::vector<contender> contenders;
  for (const entrant& lanewise : rig_.entrants()) {
    contenders.push_back(lanewise_contender(lanewise.where, work, memory));
  }
  std::ranges::move(choose_peers(work, memory), std::back_inserter(contenders));
  const bool with_copy = memory.host == nullptr;
  if (with_copy) {
    const input_and_output& arrays = arrays_for(work, memory);
    const auto copy = [this, arrays](span<std::byte> /*scratch*/) {
      where().copy(bytes_of(arrays.in), bytes_of(arrays.out));
    };
    contenders.push_back({.name = "copy", .arrays = arrays, .rule = order_rule::none, .run = copy});
  }
  reserve(scratch_, std::ranges::max_element(contenders, {}, &contender::scratch_bytes)->scratch_bytes);

  const std::vector<timing> timings = race(work, contenders, memory);
  std::vector<timing> peers(timings.begin() + std::ssize(rows), timings.end() - (with_copy ? 1 : 0));
  std::ranges::sort(peers, {}, &timing::microseconds);
  for (std::size_t index = 0; index < rows.size(); ++index) {
    rows[index].lanewise = timings[index];
    rows[index].peers = peers;
    if (with_copy) rows[index].copy = timings.back();
    if (method_.phases) rows[index].phases = profile(rig_.entrants()[index].where, contenders[index], memory);
  }
}

std::vector<contender> measurer::choose_peers(const workload& work, const row_memory& memory) {
  if (method_.without_peers) return {};
  std::vector<contender> peers = rig_.peers(work, memory);
  for (contender& peer : peers) peer.is_peer = true;
  const auto sits_out = [&](const contender& peer) { return outclassed_.contains(peer.name); };
  if (work.segments && !std::ranges::all_of(peers, sits_out)) std::erase_if(peers, sits_out);
  return peers;
}

// A contender with no `run` is retired.
void measurer::retire_laggards(std::vector<contender>& contenders,
                               const std::vector<std::vector<double>>& samples) {
  double fastest = std::numeric_limits<double>::infinity();
  for (std::size_t index = 0; index < contenders.size(); ++index) {
    if (contenders[index].is_peer) fastest = std::min(fastest, std::ranges::min(samples[index]));
  }
  for (std::size_t index = 0; index < contenders.size(); ++index) {
    const double microseconds = std::ranges::min(samples[index]);
    if (!contenders[index].is_peer || microseconds < min_laggard_microseconds) continue;
    if (microseconds > laggard_ratio * fastest) contenders[index].run = nullptr;
    if (microseconds > outclassed_ratio * fastest) outclassed_.insert(contenders[index].name);
  }
}

std::vector<timing> measurer::race(const workload& work, std::vector<contender> contenders,
                                   const row_memory& memory) {
  // Run 0 is the warm-up, which loads kernels and fills pools. Those depend on the shape, not on the keys.
  const std::tuple shape{work.task, work.type, work.value_bytes, work.count};
  const int first_run = std::exchange(warmed_up_, shape) == shape ? 1 : 0;
  const int last_run = method_.runs != 0 ? method_.runs : default_runs(work.count);

  std::vector<timing> timings(contenders.size());
  std::vector<std::vector<double>> samples(contenders.size());
  for (int run = first_run; run <= last_run; ++run) {
    const key_source source{{work.shape, work.type, scramble(method_.seed) + run, work.count},
                            work.file ? file_keys_.data() : nullptr};
    const tally expected = rig_.sum(fill_step{memory.columns.in, source});
    if (memory.records.in.data != nullptr) {
      rig_.sum(fill_step{memory.records.in, {.recipe = {}, .given_keys = memory.columns.in.data}});
    }
    for (std::size_t index = 0; index < contenders.size(); ++index) {
      const contender& runner = contenders[index];
      if (!runner.run) continue;
      if (runner.slow && work.count >= single_run_count && method_.runs == 0 && run != 1) continue;
      const double microseconds = run_once(runner, memory);
      if (run != 0) samples[index].push_back(microseconds);
      const tally found = rig_.sum(check_step{runner.arrays.out, runner.rule});
      if (!is_right(found, expected, runner.rule)) timings[index].correct = false;
    }
    if (work.segments && run != 0 && where().memory() != memory_kind::host)
      retire_laggards(contenders, samples);
  }

  for (std::size_t index = 0; index < contenders.size(); ++index) {
    timings[index].name = contenders[index].name;
    timings[index].microseconds = median(samples[index]);
    timings[index].runs = static_cast<int>(samples[index].size());
  }
  return timings;
}

// Timing each phase slows the whole, so these runs are apart from the timed ones.
std::vector<phase_time> measurer::profile(const context& where, const contender& lanewise,
                                          const row_memory& memory) {
  std::vector<std::vector<phase_time>> profiles;
  contender profiled = lanewise;
  profiled.run = [&](span<std::byte> scratch) {
    profiles.push_back(where.profile([&] { lanewise.run(scratch); }));
  };
  for (int run = 0; run < profiled_runs; ++run) run_once(profiled, memory);

  std::ranges::sort(profiles, {}, [](const std::vector<phase_time>& phases) {
    return std::transform_reduce(phases.begin(), phases.end(), 0.0, std::plus<>(),
                                 std::mem_fn(&phase_time::microseconds));
  });
  return profiles[profiled_runs / 2];
}

// Leaves the result in the contender's output.
double measurer::run_once(const contender& runner, const row_memory& memory) {
  const auto& [in, out] = runner.arrays;
  const auto run = [&] { runner.run(scratch_); };
  if (memory.host != nullptr) {
    const span<std::byte> host(memory.host, in.bytes());
    rig_.poison(out);
    where().copy(bytes_of(in), host);
    where().wait();
    const double microseconds = wall_time(run);
    where().copy(host, bytes_of(out));
    return microseconds;
  }
  if (runner.in_place) {
    where().copy(bytes_of(in), bytes_of(out));
  } else {
    rig_.poison(out);
  }
  if (runner.before) runner.before(scratch_);
  const double microseconds = rig_.time(run);
  if (runner.after) runner.after(scratch_);
  return microseconds;
}

row_memory measurer::lay_out(const workload& work) {
  if (work.value_bytes == 4 && work.count > std::uint64_t{1} << 32) {
    throw error(error_code::invalid_argument, "more than 2^32 items need --value-size 8 to be told apart");
  }
  const item_array columns{.type = work.type,
                           .value_bytes = work.value_bytes,
                           .count = work.count,
                           .segments = place_segments(work)};
  item_array records = columns;
  records.interleaved = true;
  const bool on_host = where().memory() == memory_kind::host;
  const bool with_records = work.task == operation::records || (on_host && has_values(work.task));

  row_memory memory{{columns, columns}, {records, records}};
  memory.columns.in.data = reserve(columns_, columns.bytes());
  if (with_records) memory.records.in.data = reserve(records_, records.bytes());
  memory.columns.out.data = reserve(output_, std::max(columns.bytes(), with_records ? records.bytes() : 0));
  memory.records.out.data = memory.columns.out.data;

  if (work.task == operation::host_sort && !on_host) {
    if (host_.size() < columns.bytes()) host_ = std::vector<std::byte>(columns.bytes());
    memory.host = host_.data();
    memory.offsets = host_offsets_;
  } else {
    memory.offsets = {columns.segments.offsets, columns.segments.count + 1, where().memory()};
  }
  if (work.file) {
    const std::vector<std::byte>& keys = work.file->keys;
    where().copy(keys, span<std::byte>(reserve(file_keys_, keys.size()), keys.size(), where().memory()));
  }
  return memory;
}

segment_list measurer::place_segments(const workload& work) {
  if (!work.segments) return {};
  if (const std::pair wanted{work.segments, work.count}; segmented_ != wanted) {
    segmented_.reset();
    warmed_up_.reset();  // other lengths may need other kernels
    outclassed_.clear();
    host_offsets_ = work.segments.offsets(work.count, method_.seed);
    const std::size_t bytes = host_offsets_.size() * sizeof(std::uint32_t);
    auto* const placed = reinterpret_cast<std::uint32_t*>(reserve(offsets_, bytes));
    where().copy(host_offsets_, span(placed, host_offsets_.size(), where().memory()));
    segmented_ = wanted;
  }
  return {reinterpret_cast<const std::uint32_t*>(offsets_.data()), host_offsets_.size() - 1};
}

std::byte* measurer::reserve(buffer<std::byte>& block, std::size_t bytes) {
  // Allocating waits for the device, so small rows share one allocation.
  constexpr std::size_t least_bytes = std::size_t{32} << 20;
  if (block.empty() || block.size() < bytes) {
    block = {};  // the old and the new may not fit together
    block = where().allocate<std::byte>(std::max(bytes, least_bytes));
  }
  return block.data();
}

span<std::byte> measurer::bytes_of(const item_array& items) const {
  return {items.data, items.bytes(), where().memory()};
}

}  // namespace lanewise::bench

// The benchmark's method: fresh input for every run, the same input for every contender, every result
// checked.
#include "measure.hpp"

#include <algorithm>
#include <functional>
#include <numeric>
#include <utility>

#include "lanewise/error.hpp"
#include "lanewise/sort_request.hpp"

namespace lanewise::bench {
namespace {

// From here a slow contender takes so long that one run is both steady and all that anyone will wait for.
constexpr std::uint64_t single_run_count = 1 << 20;
constexpr int profiled_runs = 3;

int default_runs(std::uint64_t count) { return count < (1 << 23) ? 11 : count < (1 << 26) ? 5 : 3; }

double median(std::vector<double> samples) {
  std::ranges::sort(samples);
  return std::midpoint(samples[(samples.size() - 1) / 2], samples[samples.size() / 2]);
}

sort_request request_for(const workload& work, const item_array& in, const item_array& out,
                         memory_kind kind) {
  const auto items = [&](void* data) { return span<void>(data, work.count, kind); };
  switch (work.task) {
    case operation::sort_by_key:
      return {{sort_kind::pairs, work.type, work.value_bytes},
              items(in.data),
              items(out.data),
              items(in.value_at(0)),
              items(out.value_at(0))};
    case operation::argsort:
      return {.types = {sort_kind::indices, work.type, work.value_bytes},
              .keys_in = items(in.data),
              .values_out = items(out.value_at(0))};
    case operation::records:
      return {.types = {sort_kind::records, work.type, in.record_bytes()},
              .values_in = items(in.data),
              .values_out = items(out.data)};
    default:
      return {.types = {sort_kind::keys, work.type}, .keys_in = items(in.data), .keys_out = items(out.data)};
  }
}

const input_and_output& arrays_for(const workload& work, const row_memory& memory) {
  return work.task == operation::records ? memory.records : memory.columns;
}

contender lanewise_contender(const context& where, const workload& work, const row_memory& memory) {
  contender lanewise{.name = "Lanewise",
                     .arrays = arrays_for(work, memory),
                     .rule = has_values(work.task) ? order_rule::stable : order_rule::bit_patterns,
                     .run = {}};
  auto& [in, out] = lanewise.arrays;
  if (memory.host != nullptr) {
    item_array host = in;
    host.data = memory.host;
    lanewise.run = [where, request = request_for(work, host, host, memory_kind::host)](
                       span<std::byte> /*scratch*/) { run_sort(where, request); };
    return lanewise;
  }

  // The CPU's peers sort in place, and the GPU's to an output; Lanewise does as they do.
  lanewise.in_place = where.memory() == memory_kind::host && work.task != operation::argsort;
  if (work.task == operation::argsort) out.indexed_keys = in.data;
  const sort_request request = request_for(work, lanewise.in_place ? out : in, out, where.memory());
  lanewise.scratch_bytes = scratch_bytes(where, request.types, work.count);
  lanewise.run = [where, request](span<std::byte> scratch) {
    run_sort(where, request, {.scratch = scratch});
  };
  return lanewise;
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
  std::ranges::move(rig_.peers(work, memory), std::back_inserter(contenders));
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

std::vector<timing> measurer::race(const workload& work, const std::vector<contender>& contenders,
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
      if (runner.slow && work.count >= single_run_count && method_.runs == 0 && run != 1) continue;
      const double microseconds = run_once(runner, memory);
      if (run != 0) samples[index].push_back(microseconds);
      const tally found = rig_.sum(check_step{runner.arrays.out, runner.rule});
      if (!is_right(found, expected, runner.rule)) timings[index].correct = false;
    }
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
  return rig_.time(run);
}

row_memory measurer::lay_out(const workload& work) {
  if (work.value_bytes == 4 && work.count > std::uint64_t{1} << 32) {
    throw error(error_code::invalid_argument, "more than 2^32 items need --value-size 8 to be told apart");
  }
  const item_array columns{work.type, work.value_bytes, work.count, false};
  const item_array records{work.type, work.value_bytes, work.count, true};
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
  }
  if (work.file) {
    const std::vector<std::byte>& keys = work.file->keys;
    where().copy(keys, span<std::byte>(reserve(file_keys_, keys.size()), keys.size(), where().memory()));
  }
  return memory;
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

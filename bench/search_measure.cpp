// Each timed run has fresh queries and poisoned results, and every result is checked.
#include "search_measure.hpp"

#include <algorithm>
#include <functional>
#include <vector>

#include "lanewise/search_request.hpp"
#include "lanewise/sort_request.hpp"
#include "native_keys.hpp"
#include "peers/thrust_search.hpp"
#include "search_steps.hpp"

namespace lanewise::bench {
namespace {

class search_race {
 public:
  search_race(rig& device, const search_workload& work, const method& settings)
      : rig_(device),
        work_(work),
        runs_(settings.runs != 0                               ? settings.runs
              : std::max(work.count, work.queries) < (1 << 24) ? 11
                                                               : 3),
        seed_(settings.seed) {
    if (work.file != nullptr) population_ = where().upload(work.file->keys);
  }

  search_times run() {
    draw(table_);
    const bool has_cdf = work_.count >= 2 && (work_.file == nullptr || !work_.file->has_nan);
    std::optional<search_table> cdf;
    if (has_cdf) {
      cdf.emplace(where(), work_.type, keys_of(table_), sample_options{});
      times_.cdf_build = time_build(*cdf);
    }
    sort(table_);
    if (cdf) {
      times_.cdf = time_table(*cdf, search_kind::cdf);
      times_.bucket = time_table(*cdf, search_kind::bucket);
      cdf.reset();
    }

    const search_request bounds = request_for(search_kind::lower_bound);
    if (const std::function<void()> search = peer()) times_.peer = time_search(bounds, search);
    times_.no_index = time_search(bounds, [&] { run_search(where(), work_.type, keys_of(table_), bounds); });
    for (std::size_t layout = 0; layout < layout_names.size(); ++layout) {
      search_table index(where(), work_.type, keys_of(table_),
                         index_options{static_cast<search_layout>(layout)});
      times_.build[layout] = time_build(index);
      times_.search[layout] = time_table(index, search_kind::lower_bound);
    }
    return times_;
  }

 private:
  [[nodiscard]] const context& where() const { return rig_.entrants().front().where; }

  [[nodiscard]] span<void> keys_of(const item_array& items) const {
    return {items.data, items.count, where().memory()};
  }

  item_array take(key_type type, std::uint64_t count) {
    memory_.push_back(where().allocate<std::byte>(count * size_of(type)));
    return {.type = type, .count = count, .data = memory_.back().data()};
  }

  void draw(const item_array& items) {
    const key_source source{{work_.shape, work_.type, ++seed_, items.count}, population_.data()};
    rig_.sum(draw_step{items, source, work_.file != nullptr ? work_.file->count() : 0});
  }

  void sort(const item_array& items) const {
    run_sort(where(), {.types = {.key = items.type}, .keys_in = keys_of(items), .keys_out = keys_of(items)});
  }

  [[nodiscard]] search_request request_for(search_kind kind) const {
    return {.kind = kind,
            .queries = keys_of(queries_),
            .results = keys_of(results_),
            .result_bytes = kind == search_kind::cdf ? sizeof(double) : sizeof(std::uint32_t),
            .buckets = work_.count - 1};
  }

  // A run before the timed ones loads kernels and fills the pool.
  double median(const std::function<double()>& timed_run) const {
    timed_run();
    std::vector<double> times(runs_);
    std::ranges::generate(times, timed_run);
    std::ranges::sort(times);
    return times[times.size() / 2];
  }

  double time_build(search_table& table) {
    return median([&] { return rig_.time([&] { table.rebuild(where(), keys_of(table_)); }); });
  }

  double time_search(const search_request& request, const std::function<void()>& search) {
    return median([&] {
      draw(queries_);
      if (work_.sorted_queries) sort(queries_);
      rig_.poison(results_);
      const double microseconds = rig_.time(search);
      times_.correct &= rig_.sum(answer_step{queries_, table_, results_.data, request.kind}).misplaced == 0;
      return microseconds;
    });
  }

  double time_table(const search_table& table, search_kind kind) {
    const search_request request = request_for(kind);
    return time_search(request, [&] { table.search(where(), request); });
  }

  // Both peers compare with `<`, which 16-bit floats lack and NaNs break.
  [[nodiscard]] std::function<void()> peer() const {
    std::function<void()> search;
    if (is_half(work_.type) || (work_.file != nullptr && work_.file->has_nan)) return search;
    with_native_type(work_.type, [&]<class Key>(Key /*example*/) {
      const auto* table = reinterpret_cast<const Key*>(table_.data);
      const auto* queries = reinterpret_cast<const Key*>(queries_.data);
      auto* positions = reinterpret_cast<std::uint32_t*>(results_.data);
      if (where().memory() == memory_kind::host) {
        search = [=, this] {
          std::transform(queries, queries + work_.queries, positions, [&](Key query) {
            return std::lower_bound(table, table + work_.count, query) - table;
          });
        };
      } else if constexpr (has_thrust && sizeof(Key) >= 4 && !std::signed_integral<Key>) {
        search = [=, this] {
          thrust_lower_bound(table, work_.count, queries, work_.queries, positions, rig_.stream());
        };
      }
    });
    return search;
  }

#ifdef LANEWISE_BENCH_CUDA
  static constexpr bool has_thrust = true;
#else
  static constexpr bool has_thrust = false;
#endif

  rig& rig_;
  const search_workload& work_;
  int runs_;
  std::uint64_t seed_;
  buffer<std::byte> population_;
  std::vector<buffer<std::byte>> memory_;
  item_array table_ = take(work_.type, work_.count);
  item_array queries_ = take(work_.type, work_.queries);
  item_array results_ = take(key_type::u64, work_.queries);
  search_times times_;
};

}  // namespace

search_times measure_search(rig& device, const search_workload& work, const method& settings) {
  return search_race(device, work, settings).run();
}

}  // namespace lanewise::bench

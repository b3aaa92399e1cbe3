// Chooses the finder and the shape of each launch.
#include <algorithm>
#include <bit>

#include "cuda/launch.cuh"
#include "cuda/search/build.cuh"
#include "cuda/search/engine.hpp"
#include "cuda/search/kernel.cuh"
#include "cuda/search/tiles.cuh"

namespace lanewise::detail::gpu {
namespace {

// A top must repay its loading, which costs more if each code is in a cache line of its own.
constexpr uint64_t packed_slots_per_query = 4;
constexpr uint64_t scattered_slots_per_query = 1;
constexpr int rising_top_levels = 10;  // only one sorted query in 32 goes through the top

// Fetching a whole index at once turns a chain of waits for memory into one, if queries touch most of it.
constexpr uint64_t warm_bytes_per_query = 64;
constexpr uint64_t most_warm_bytes = 4 << 20;

constexpr uint64_t most_cached_bytes = 48 << 20;  // about an H100's L2

// Up to here a search without an index waits on latency, and beyond it on bandwidth.
constexpr uint64_t most_impatient_queries = 1 << 14;

// With more queries than this, a temporary index costs less than finding out whether it is needed.
constexpr uint64_t most_judged_queries_per_key = 16;

// Sorted queries go by tiles if there are enough to repay a launch, and the table has this much for each.
constexpr uint64_t most_untiled_queries = 1 << 18;
constexpr uint64_t fewest_tiled_bytes_per_query = 8;

// Up to here a tile's queries touch most cache lines of its range, so it is quicker to read them all.
constexpr uint64_t most_streamed_bytes_per_query = 200;

template <class Code>
code_array<Code> keys_of(const search_job& job) {
  return {job.sorted.data(), job.shape.count, search_codec<Code>(job.key)};
}

template <class Code>
code_array<Code> queries_of(const search_job& job) {
  return {job.request.queries.data(), job.request.queries.size(), search_codec<Code>(job.key)};
}

template <class Code>
class search_launch {
 public:
  search_launch(const search_job& job, const launcher& gpu, bool early, query_order only_for)
      : job_(job), gpu_(gpu), only_for_(only_for) {
    constexpr uint64_t fewest_threads = 128;
    const auto multiprocessors = static_cast<uint64_t>(gpu.device.multiprocessors);
    share_ = round_up(divide_up(queries(), multiprocessors), fewest_threads);
    const uint64_t rows = divide_up<uint64_t>(share_, most_search_threads);
    const auto threads = round_up<uint64_t>(divide_up(share_, rows), warp_lanes);
    warp_queries_ = rows * warp_lanes;
    shape_ = {
        .blocks = divide_up(queries(), rows * threads), .threads = static_cast<int>(threads), .early = early};
  }

  void enqueue() const {
    const index_shape& shape = job_.shape;
    const int levels = top_levels(packed_slots_per_query);
    if (shape.layout == search_layout::eytzinger) {
      run<false>(eytzinger_finder<Code>{{std::min(shape.levels - 1, levels)}, codes(), shape.eytzinger()});
    } else if (shape.count >> levels == 0) {
      run_either(bisecting(levels));
    } else if (shape.layout == search_layout::sorted) {
      run<false>(bisecting(only_for_ == query_order::rising ? rising_top_levels
                                                            : top_levels(scattered_slots_per_query)));
    } else if (shape.layout == search_layout::tree_32) {
      run_either(tree<2>(levels));
    } else {
      run_either(tree<4>(levels));
    }
  }

 private:
  [[nodiscard]] uint64_t queries() const { return job_.request.queries.size(); }
  [[nodiscard]] const Code* codes() const { return static_cast<const Code*>(job_.codes); }

  [[nodiscard]] code_array<Code> sorted() const {
    if (job_.shape.layout == search_layout::eytzinger) return {};
    if (codes() != nullptr) return {codes(), job_.shape.count, {}};
    return keys_of<Code>(job_);
  }

  [[nodiscard]] int top_levels(uint64_t slots_per_query) const {
    const uint64_t slots =
        std::min<uint64_t>(share_ * slots_per_query, gpu_.device.shared_bytes / sizeof(Code));
    return std::min(static_cast<int>(std::bit_width(slots)) - 1, int{top_tree<Code>::most_levels});
  }

  static top_tree<Code> top_for(uint64_t count, int most_levels) {
    return {std::min(static_cast<int>(std::bit_width(count)), most_levels)};
  }

  [[nodiscard]] sorted_finder<Code> bisecting(int most_levels) const {
    const top_tree<Code> top = top_for(job_.shape.count, most_levels);
    const bool impatient = queries() <= most_impatient_queries;
    const bool by_lines = !impatient && job_.shape.count * sizeof(Code) > most_cached_bytes;
    return {top, sorted(), (job_.shape.count >> top.levels) + 1, impatient ? 3 : ~uint32_t{0}, by_lines};
  }

  template <int Lanes>
  [[nodiscard]] tree_finder<Code, Lanes> tree(int most_levels) const {
    const index_shape& shape = job_.shape;
    tree_finder<Code, Lanes> finder{};
    finder.top_row = codes();
    do {
      finder.rows[finder.levels] = finder.top_row;
      finder.top_row += shape.level_entries(finder.levels++);
    } while (shape.separators(finder.levels) >> most_levels != 0);
    finder.top_codes = static_cast<uint32_t>(shape.separators(finder.levels));
    finder.top = top_for(finder.top_codes, most_levels);
    const uint64_t bytes = static_cast<uint64_t>(finder.top_row - codes()) * sizeof(Code);
    if (bytes <= std::min(queries() * warm_bytes_per_query, most_warm_bytes)) finder.warm_bytes = bytes;
    finder.transient_leaves = bytes > most_cached_bytes;
    return finder;
  }

  template <bool Cdf, class Finder>
  void run(const Finder& finder) const {
    launch_shape shape = shape_;
    shape.shared_bytes = finder.top.slots() * sizeof(Code);
    const search_arguments<Code, Finder> given{job_,   queries_of<Code>(job_), sorted(),
                                               finder, warp_queries_,          only_for_};
    gpu_.launch<search_queries<Code, Finder, Cdf>>("search", shape, given);
  }

  template <class Finder>
  void run_either(const Finder& finder) const {
    job_.wants_cdf() ? run<true>(finder) : run<false>(finder);
  }

  const search_job& job_;
  const launcher& gpu_;
  query_order only_for_;
  uint64_t share_;  // the queries of one multiprocessor
  uint64_t warp_queries_;
  launch_shape shape_;
};

bool suits_tiles(const search_job& job) {
  const uint64_t queries = job.request.queries.size();
  return job.codes == nullptr && queries > most_untiled_queries &&
         job.shape.count * code_bytes_of(job.key) >= queries * fewest_tiled_bytes_per_query;
}

// Tiles are sized so that every block gets as many as the next, and none is left to finish alone.
template <class Code>
void launch_tiles(const launcher& gpu, const search_job& job) {
  const uint64_t queries = job.request.queries.size();
  const uint64_t resident = resident_tiles * static_cast<uint64_t>(gpu.device.multiprocessors);
  const uint64_t turns = divide_up(queries, resident * tile_rows * tile_threads);
  const auto tile_queries = round_up<uint64_t>(divide_up(queries, resident * turns), warp_lanes);
  const launch_shape shape{.blocks = std::min(divide_up(queries, tile_queries), resident),
                           .threads = tile_threads,
                           .shared_bytes = sizeof(tile_storage<Code>),
                           .early = true};
  const uint64_t longest_streamed = tile_queries * most_streamed_bytes_per_query / sizeof(Code);
  const tile_arguments<Code> given{job, queries_of<Code>(job), keys_of<Code>(job),
                                   static_cast<uint32_t>(tile_queries),
                                   static_cast<uint32_t>(longest_streamed)};
  gpu.launch<search_tiles<Code>>("search", shape, given);
}

launch_shape build_shape(uint64_t items, const device_limits& device) {
  constexpr uint64_t blocks_per_multiprocessor = 8;
  const uint64_t resident = blocks_per_multiprocessor * static_cast<uint64_t>(device.multiprocessors);
  return {.blocks = std::min(items / build_threads + 1, resident), .threads = build_threads};
}

template <class Code>
void launch_fill(const launcher& gpu, const build_arguments<index_job, Code>& given) {
  const uint64_t entries = given.job.shape.entries - given.job.first_entry();
  gpu.launch<fill_entries<Code>>("index", build_shape(entries, gpu.device), given);
}

}  // namespace

void enqueue_sampling(const sample_job& job, const device_limits& device, const launch_queue& queue) {
  with_codec(job.key, [&]<class Code>(const search_codec<Code>& codec) {
    const launcher gpu{device, queue};
    const build_arguments<sample_job, Code> given{job, codec};
    gpu.launch<sample_keys<Code>>("sample", build_shape(job.count, device), given);
    if (job.drawn) gpu.launch<sample_ends<Code>>("ends", build_shape(job.population.size(), device), given);
  });
}

void enqueue_index(const index_job& job, uint32_t* faults, const device_limits& device,
                   const launch_queue& queue) {
  with_codec(job.key, [&]<class Code>(const search_codec<Code>& codec) {
    launch_fill<Code>({device, queue}, {job, codec, faults});
  });
}

void enqueue_search(search_job job, void* scratch, const device_limits& device, const launch_queue& queue) {
  with_codec(job.key, [&]<class Code>(const search_codec<Code>& codec) {
    const launcher gpu{device, queue};
    const bool tiled = suits_tiles(job);
    if (job.scratch_bytes() == 0) {
      search_launch<Code>(job, gpu, false, tiled ? query_order::mixed : query_order::any).enqueue();
      if (tiled) launch_tiles<Code>(gpu, job);
      return;
    }

    search_job direct = job;
    direct.shape = {.count = job.shape.count};
    const bool judged = job.request.queries.size() / most_judged_queries_per_key <= job.shape.count;
    const query_order indexed = judged ? query_order::mixed : query_order::any;
    launch_fill<Code>(gpu, {job.use_scratch(scratch), codec, nullptr, queries_of<Code>(job), indexed});
    if (tiled) {
      launch_tiles<Code>(gpu, direct);
    } else if (judged) {
      search_launch<Code>(direct, gpu, true, query_order::rising).enqueue();
    }
    search_launch<Code>(job, gpu, true, indexed).enqueue();
  });
}

}  // namespace lanewise::detail::gpu

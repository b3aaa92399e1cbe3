// The search kernel, and the choice of its finder and its shape.
#include <algorithm>
#include <bit>

#include "cuda/launch.cuh"
#include "cuda/search/build.cuh"
#include "cuda/search/engine.hpp"
#include "cuda/search/finders.cuh"

namespace lanewise::detail::gpu {
namespace {

constexpr uint32_t most_threads = 1024;

template <class Code, class Finder>
struct search_arguments {
  search_job job;
  search_codec<Code> codec;
  Finder finder;
};

// Each multiprocessor gets one block, which loads its top once and keeps it for all of its queries.
template <class Code, class Finder, bool Cdf>
__global__ void __launch_bounds__(most_threads, 1)
    search_queries(const __grid_constant__ search_arguments<Code, Finder> given) {
  const search_job& job = given.job;
  const uint64_t queries = job.request.queries.size();
  const auto load_query = [&](uint64_t index) {
    return index < queries ? given.codec.load_bits(job.request.queries.data(), index) : Code{0};
  };
  uint64_t index = thread_in_grid();
  Code next = load_query(index);
  wait_for_previous_kernel();
  given.finder.load_top();
  __syncthreads();

  // Lanes help each other, so a warp goes on while any of them has a query.
  for (; index - threadIdx.x % group::cuda_warp::size < queries; index += threads_in_grid()) {
    const search_query<Code> query = job.query_for(given.codec.encode(next));
    next = load_query(index + threads_in_grid());
    if constexpr (Cdf) {
      const neighbours<Code> found = given.finder.surround(query.target());
      const uint64_t position = query.position(found.below, job.shape.count);
      const double cdf =
          cdf_between(given.codec, position, job.shape.count, found.low, query.code, found.high);
      if (index < queries) job.store_cdf(index, cdf);
    } else {
      const uint64_t below = given.finder.count_below(query.target());
      if (index < queries) job.store_integer(index, query.position(below, job.shape.count));
    }
  }
}

template <class Code>
class search_launch {
 public:
  search_launch(const search_job& job, const search_codec<Code>& codec, const launcher& gpu, bool after_build)
      : job_(job), codec_(codec), gpu_(gpu) {
    constexpr uint64_t fewest_threads = 128;
    const auto multiprocessors = static_cast<uint64_t>(gpu.device.multiprocessors);
    share_ = round_up(divide_up<uint64_t>(queries(), multiprocessors), fewest_threads);
    const uint64_t threads = std::min<uint64_t>(share_, most_threads);
    shape_ = {.blocks = std::min(divide_up(queries(), threads), multiprocessors),
              .threads = static_cast<int>(threads),
              .early = after_build};
  }

  void enqueue() const {
    const index_shape& shape = job_.shape;
    if (shape.layout == search_layout::eytzinger) {
      const top_tree<Code> top{std::min(shape.levels - 1, top_levels(packed_slots_per_query))};
      run<false>(eytzinger_finder<Code>{top, codes(), shape.eytzinger()});
    } else if (shape.layout == search_layout::sorted) {
      run<false>(sorted(top_levels(scattered_slots_per_query)));
    } else if (const int levels = top_levels(packed_slots_per_query); shape.count >> levels == 0) {
      run_either(sorted(levels));
    } else if (shape.layout == search_layout::tree_32) {
      run_either(tree<2>(levels));
    } else {
      run_either(tree<4>(levels));
    }
  }

 private:
  // A top must repay its loading, which costs more if each code is in a cache line of its own.
  static constexpr uint64_t packed_slots_per_query = 4;
  static constexpr uint64_t scattered_slots_per_query = 1;

  // Fetching a whole index at once turns a chain of waits for memory into one, if queries touch most of it.
  static constexpr uint64_t warm_bytes_per_query = 64;
  static constexpr uint64_t most_warm_bytes = 4 << 20;

  [[nodiscard]] uint64_t queries() const { return job_.request.queries.size(); }
  [[nodiscard]] const Code* codes() const { return static_cast<const Code*>(job_.codes); }

  [[nodiscard]] int top_levels(uint64_t slots_per_query) const {
    const uint64_t slots =
        std::min<uint64_t>(share_ * slots_per_query, gpu_.device.shared_bytes / sizeof(Code));
    return static_cast<int>(std::bit_width(slots)) - 1;
  }

  static top_tree<Code> top_for(uint64_t count, int most_levels) {
    return {std::min(static_cast<int>(std::bit_width(count)), most_levels)};
  }

  [[nodiscard]] sorted_finder<Code> sorted(int most_levels) const {
    const uint64_t count = job_.shape.count;
    const top_tree<Code> top = top_for(count, most_levels);
    const uint64_t stride = (count >> top.levels) + 1;
    if (codes() != nullptr) return {top, {}, codes(), count, stride};
    return {top, codec_, job_.sorted.data(), count, stride};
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
    return finder;
  }

  template <bool Cdf, class Finder>
  void run(const Finder& finder) const {
    launch_shape shape = shape_;
    shape.shared_bytes = finder.top.slots() * sizeof(Code);
    gpu_.launch<search_queries<Code, Finder, Cdf>>("search", shape,
                                                   search_arguments<Code, Finder>{job_, codec_, finder});
  }

  template <class Finder>
  void run_either(const Finder& finder) const {
    job_.wants_cdf() ? run<true>(finder) : run<false>(finder);
  }

  const search_job& job_;
  const search_codec<Code>& codec_;
  const launcher& gpu_;
  uint64_t share_;  // the queries of one block
  launch_shape shape_;
};

launch_shape build_shape(uint64_t items, const device_limits& device) {
  constexpr uint64_t blocks_per_multiprocessor = 8;
  const uint64_t resident = blocks_per_multiprocessor * static_cast<uint64_t>(device.multiprocessors);
  return {.blocks = std::min(items / build_threads + 1, resident), .threads = build_threads};
}

}  // namespace

void enqueue_sampling(const sample_job& job, const device_limits& device, const launch_queue& queue) {
  with_codec(job.key, [&]<class Code>(const search_codec<Code>& codec) {
    const launcher gpu{device, queue};
    const build_arguments<sample_job, Code> given{job, codec, nullptr};
    gpu.launch<sample_keys<Code>>("sample", build_shape(job.count, device), given);
    if (job.drawn) gpu.launch<sample_ends<Code>>("ends", build_shape(job.population.size(), device), given);
  });
}

void enqueue_index(const index_job& job, uint32_t* faults, const device_limits& device,
                   const launch_queue& queue) {
  with_codec(job.key, [&]<class Code>(const search_codec<Code>& codec) {
    launcher{device, queue}.launch<fill_entries<Code>>(
        "index", build_shape(job.shape.entries - job.first_entry(), device),
        build_arguments<index_job, Code>{job, codec, faults});
  });
}

void enqueue_search(search_job job, void* scratch, const device_limits& device, const launch_queue& queue) {
  const bool temporary = job.scratch_bytes() != 0;
  if (temporary) enqueue_index(job.use_scratch(scratch), nullptr, device, queue);
  with_codec(job.key,
             [&](const auto& codec) { search_launch(job, codec, {device, queue}, temporary).enqueue(); });
}

}  // namespace lanewise::detail::gpu

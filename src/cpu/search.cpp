// A search waits on memory, so each thread walks a batch of queries down the index together.
#include "cpu/search.hpp"

#include <algorithm>
#include <cstdint>
#include <mutex>

#include "cpu/team.hpp"
#include "cpu/tree_walk.hpp"

namespace lanewise::detail::cpu {
namespace {

// A query costs as much as sorting several keys, so fewer of them are worth a thread.
constexpr std::size_t query_weight = 8;

template <class Work>
void share_out(tbb::task_arena& arena, range items, std::size_t weight, const Work& work) {
  const auto threads = static_cast<std::size_t>(arena.max_concurrency());
  team(arena, team::useful_size(threads, items.size() * weight))
      .split(items, [&](std::size_t /*member*/, range share) { work(share); });
}

// The job and the codec are copies, so that the compiler knows that no result overwrites them.
template <class Code>
void search_share(const search_job job, const search_codec<Code> codec, range share) {
  const auto* const codes = static_cast<const Code*>(job.codes);
  const std::uint64_t count = job.shape.count;
  for (std::size_t first = share.begin; first < share.end; first += search_batch) {
    const std::size_t size = std::min(search_batch, share.end - first);
    Code queries[search_batch];
    Code targets[search_batch] = {};
    for (std::size_t i = 0; i < size; ++i) {
      queries[i] = codec.load(job.request.queries.data(), first + i);
      targets[i] = job.query_for(queries[i]).target();
    }

    std::uint64_t below[search_batch] = {};
    if (job.shape.layout == search_layout::tree_64) {
      walk_tree(job.shape, codes, targets, below);
    } else if (codes != nullptr) {
      job.shape.count_below(codes, targets, below);
    } else {
      bisect(count + 1, [&](std::uint64_t at) { return codec.load(job.sorted.data(), at); }, targets, below);
    }

    for (std::size_t i = 0; i < size; ++i) {
      const std::uint64_t position = job.query_for(queries[i]).position(below[i], count);
      if (job.wants_cdf()) {
        job.store_cdf(first + i, job.curve.at(codec, position, codes, queries[i]));
      } else {
        job.store_integer(first + i, position);
      }
    }
  }
}

}  // namespace

void take_samples(const sample_job& job, tbb::task_arena& arena) {
  with_codec(job.key, [&]<class Code>(const search_codec<Code>& codec) {
    auto* const codes = static_cast<Code*>(job.codes);
    const void* const keys = job.population.data();
    share_out(arena, {0, job.count}, 1, [&](range share) {
      for (std::size_t i = share.begin; i < share.end; ++i) codes[i] = codec.load(keys, job.source_of(i));
    });
    if (!job.drawn) return;

    std::mutex ends;
    share_out(arena, {0, job.population.size()}, 1, [&](range share) {
      Code least = codec.all_ones;
      Code greatest = 0;
      for (std::size_t i = share.begin; i < share.end; ++i) {
        const Code code = codec.load(keys, i);
        least = std::min(least, code);
        greatest = std::max(greatest, code);
      }
      const std::scoped_lock lock(ends);
      codes[0] = std::min(codes[0], least);
      codes[1] = std::max(codes[1], greatest);
    });
  });
}

void fill_index(const index_job& job, tbb::task_arena& arena) {
  with_codec(job.key, [&](const auto& codec) {
    share_out(arena, {job.first_entry(), job.shape.entries}, 1, [job, codec](range share) {
      for (std::size_t entry = share.begin; entry < share.end; ++entry) job.write_entry(codec, entry);
    });
  });
}

void search(search_job job, void* scratch, tbb::task_arena& arena) {
  if (job.scratch_bytes() != 0) fill_index(job.use_scratch(scratch), arena);
  with_codec(job.key, [&](const auto& codec) {
    share_out(arena, {0, job.request.queries.size()}, query_weight,
              [&](range share) { search_share(job, codec, share); });
  });
}

}  // namespace lanewise::detail::cpu

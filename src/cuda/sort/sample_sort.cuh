// The route of long ranges: sample, partition once or twice, and finish on chip. Enqueues their kernels.
#pragma once

#include <algorithm>
#include <atomic>

#include "cuda/sort/finish.cuh"
#include "cuda/sort/pack.cuh"
#include "cuda/sort/partition.cuh"
#include "cuda/sort/routes.cuh"
#include "cuda/sort/workspace.cuh"

namespace lanewise::detail::gpu {

template <class Code>
void enqueue_merge(const sort_run& run, const workspace<Code>& work, item_columns out, uint64_t run_items,
                   uint64_t count) {
  const auto blocks = std::min<uint64_t>(divide_up<uint64_t>(count, longest_merge_task),
                                         uint64_t{merge_blocks} * run.device.multiprocessors);
  run.launch<merge_runs<Code>>("merge", {blocks, merger<Code>::block_type::size, sizeof(merger<Code>), true},
                               merge_arguments<Code>{{run.job.key, run.job.order},
                                                     run.canonical(),
                                                     run.final_values(),
                                                     out,
                                                     run.spare,
                                                     run_items,
                                                     work.merges,
                                                     work.memory.progress});
}

/// One slab's kernels. A last level goes to the spare columns, and one before it to the output, which is safe
/// in place because it keeps items in their tiles.
template <class Code, bool Stable>
class slab_sort {
  static constexpr sort_tuning tuning = tuning_for(sizeof(Code), Stable);
  using tile_kernel = partitioner<Code, Stable, tuning.tile>;
  using piece_kernel = finisher<Code, Stable, tuning.piece>;

 public:
  static block_capacities capacities(const sort_run& run) {
    return {run.capacity_of<tile_kernel>(), run.capacity_of<piece_kernel>(),
            run.has_segments() ? segment_routes<Code>::span_capacity(run) : 0,
            run.resident_blocks<piece_kernel>()};
  }

  slab_sort(const sort_run& run, const block_capacities& blocks, const workspace<Code>& work, uint64_t start)
      : run_(run),
        blocks_(blocks),
        work_(work),
        start_(start),
        count_(static_cast<uint32_t>(std::min<uint64_t>(work.slab_items, run.job.count - start))),
        job_(chip_job<Code>::of(run, start, blocks.piece)),
        whole_{0, count_, plan_range(count_, work.memory.rules)},
        most_(run.has_segments() ? work.most : whole_.plan.needs(work.memory.rules)) {}

  void enqueue() const {
    const sort_progress* progress = work_.memory.progress;
    const bool rows = run_.job.cuts.kind == segment_kind::rows;
    const auto longest =
        static_cast<uint32_t>(std::min<uint64_t>(rows ? run_.job.cuts.row_length : count_, count_));
    const tile_list first{job_.source, work_.tiles, work(most_.tiles, &progress->reserved.tiles), false};
    if (run_.has_segments()) {
      sort_short_segments();
      if (longest <= blocks_.span) return;
      sample<small_sample_shape>(first, sampled_parents::long_ranges,
                                 work(work_.most_ranges, &progress->long_ranges));
      if (longest > work_.list.longest_of_the_rest) {
        sample<sample_shape>(first, sampled_parents::very_long_ranges,
                             work(work_.most_ranges, &progress->very_long_ranges));
      }
    } else {
      sample_by_size(first, sampled_parents::whole_input, {1, {}});
    }
    partition(first);

    const work_list children = work(most_.children, &progress->reserved.children);
    if (plan_range(longest, work_.memory.rules).children() > 0) {
      const tile_list second{{run_.travelling(job_.out), true, false},
                             work_.child_tiles,
                             work(most_.child_tiles, &progress->reserved.child_tiles),
                             true};
      sample_by_size(second, sampled_parents::children, children);
      partition(second);
    }
    finish(children);
    enqueue_merge(run_, work_, job_.out, blocks_.piece, count_);
  }

 private:
  // The host knows a plain sort's work, which gets a block for each item. The device counts a segmented
  // sort's, which resident blocks then loop over.
  struct work_list {
    uint32_t most;
    work_count count;

    [[nodiscard]] uint32_t blocks(uint32_t resident) const {
      return count.counter == nullptr ? most : std::min(most, resident);
    }
  };

  struct tile_list {
    item_source source;
    piece* tiles;
    work_list work;
    bool gathered;
  };

  [[nodiscard]] work_list work(uint32_t most, const uint32_t* counter) const {
    return {most, {run_.has_segments() ? counter : nullptr}};
  }

  void sort_short_segments() const {
    cut_index index = work_.index;
    index.cuts.slab_start = start_;
    index.cuts.slab_items = count_;
    if (index.cuts.kind == segment_kind::rows) {
      index.windows = static_cast<uint32_t>(count_ / index.cuts.row_length + 2);  // a block for each
    } else {
      // Even windows make whole waves of blocks, which a short input would otherwise wait for.
      const uint32_t widest =
          widest_window(blocks_.span, run_.job.count / std::max<uint64_t>(index.cuts.last(), 1));
      const auto resident =
          static_cast<uint32_t>(run_.device.multiprocessors * span_shape(sizeof(Code)).blocks);
      index.window_items =
          std::max(count_ / round_up(count_ / widest + 1, resident) + 1, narrowest_window(blocks_.span));
      index.windows = count_ / index.window_items + 1;
    }
    index_cuts(run_, index);
    segment_routes<Code>::sort_spans(run_, index, work_.list);
  }

  template <block_shape Shape>
  void sample(const tile_list& level, sampled_parents parents, const work_list& work) const {
    using kernel = sampler<Code, Shape>;
    static std::atomic<uint32_t> calls{0};
    const uint32_t capacity = run_.capacity_of<kernel>(false);
    run_.launch<choose_buckets<kernel, Code>>(
        "sample",
        {work.blocks(run_.resident_blocks<kernel>()), Shape.threads, kernel::layout::bytes(capacity, 0),
         parents != sampled_parents::whole_input},
        sample_arguments<Code>{.codec = job_.codec,
                               .canonical = job_.canonical,
                               .source = level.source,
                               .memory = work_.memory,
                               .whole = whole_,
                               .list = work_.list,
                               .capacity = std::min(capacity, run_.device.handicap.most_samples),
                               .seed = ++calls * 0x9e3779b9U,
                               .parents = parents,
                               .count = work.count,
                               .tiles = level.tiles});
  }

  void sample_by_size(const tile_list& level, sampled_parents parents, const work_list& work) const {
    if (has_few_children(divide_up(count_, work_.memory.rules.bucket_items)))
      return sample<small_sample_shape>(level, parents, work);
    sample<sample_shape>(level, parents, work);
  }

  void partition(const tile_list& level) const {
    run_.launch<partition_tiles<tile_kernel, Code>>(
        "partition",
        run_.shape_of<tile_kernel>(level.work.blocks(run_.resident_blocks<tile_kernel>()),
                                   work_.memory.rules.tile_items),
        partition_arguments<Code>{job_.codec, job_.canonical, job_.values, level.source,
                                  run_.travelling(job_.out), run_.travelling(run_.spare), work_.memory,
                                  count_, level.tiles, level.work.count, level.gathered});
  }

  void finish(const work_list& children) const {
    finish_arguments<Code> arguments{job_, {work_.memory, blocks_.piece, work_.merges}};
    arguments.job.source = {run_.travelling(run_.spare), true, false};
    piece_list<Code>& list = arguments.list;
    const uint32_t full_pieces = divide_up(count_, blocks_.piece);
    uint32_t blocks = 0;
    if (run_.has_segments() || children.most > 0) {
      list.packed = work_.pieces;
      const work_list parents = work(children.most + (run_.has_segments() ? work_.most_ranges : 0),
                                     &work_.memory.progress->long_ranges);
      run_.launch<pack_buckets<Code>>(
          "pack", {parents.blocks(2 * run_.device.multiprocessors), pack_block::size, 0, true},
          pack_arguments<Code>{list, parents.count.counter, children.count});
      // A plain sort's grid is sized for the likely number of pieces, so that most blocks take one.
      blocks = run_.has_segments() ? blocks_.resident_pieces : full_pieces * 4 / 3 + children.most;
    } else {
      list.whole = whole_.first_parent();
      list.pairing = list.whole.buckets > blocks_.resident_pieces ? 2 : 1;
      blocks = divide_up(list.whole.buckets, list.pairing) + full_pieces;
    }
    run_.launch<finish_pieces<piece_kernel, Code>>(
        "finish", run_.shape_of<piece_kernel>(blocks, blocks_.piece), arguments);
  }

  const sort_run& run_;
  const block_capacities& blocks_;
  const workspace<Code>& work_;
  uint64_t start_;
  uint32_t count_;
  chip_job<Code> job_;
  long_range whole_;  // the slab, if it has no segments
  reservation most_;
};

template <class Code, bool Stable>
void plain_routes<Code, Stable>::sort_by_samples(sort_run& run) {
  column_job& job = run.job;
  run.take_spare(job.count + uint64_t{most_children} * child_padding);
  if (!job.keys_wanted)
    job.out.keys = {run.scratch.take(job.count * run.spare.keys.stride), run.spare.keys.stride};
  const block_capacities blocks = slab_sort<Code, Stable>::capacities(run);
  const auto work = workspace<Code>::take(run, blocks);
  if (run.gpu == nullptr) return;

  const bool merges_slabs = work.slab_items < job.count;
  job.keys_wanted |= merges_slabs;
  for (uint64_t start = 0; start < job.count; start += work.slab_items)
    slab_sort<Code, Stable>(run, blocks, work, start).enqueue();
  if (!merges_slabs) return;
  queue_crossing_segments(run, work.index, work.slab_items, work.merges);
  enqueue_merge(run, work, job.out, work.slab_items, job.count);
}

}  // namespace lanewise::detail::gpu

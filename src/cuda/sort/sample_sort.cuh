// The route of long ranges: sample, partition once or twice, and finish on chip. Lays out their scratch and
// enqueues their kernels.
#pragma once

#include <algorithm>
#include <atomic>

#include "cuda/sort/finish.cuh"
#include "cuda/sort/merge.cuh"
#include "cuda/sort/pack.cuh"
#include "cuda/sort/partition.cuh"
#include "cuda/sort/routes.cuh"
#include "cuda/sort/sample.cuh"
#include "cuda/sort/tuning.cuh"

namespace lanewise::detail::gpu {

template <class Code, bool Stable>
class sample_sort {
 public:
  explicit sample_sort(sort_run& run)
      : run_(run),
        job_(run.job),
        codec_(job_.key, job_.order),
        segmented_(job_.cuts.kind != segment_kind::none),
        piece_items_(run.capacity_of<piece_kernel>()),
        span_items_(segmented_ ? segment_routes<Code>::span_capacity(run) : 0) {}

  // An input too long for two levels, or for the scratch that their tables may take, is sorted in slabs.
  void enqueue() {
    run_.take_spare(job_.count + most_children * child_padding);
    if (!job_.keys_wanted)
      job_.out.keys = {run_.scratch.take(job_.count * codec_.key_bytes), codec_.key_bytes};
    const uint64_t slab = choose_slab();
    job_.keys_wanted |= slab < job_.count;
    const workspace work = take_workspace(run_.scratch, static_cast<uint32_t>(slab));
    for (uint64_t start = 0; start < job_.count; start += slab) {
      sort_slab(work, start, static_cast<uint32_t>(std::min(slab, job_.count - start)));
    }
    if (slab == job_.count) return;
    queue_crossing_segments(run_, work.index, slab, work.merges);
    merge(work, job_.out, slab, job_.count);
  }

 private:
  static constexpr sort_tuning tuning = tuning_for(sizeof(Code), Stable);
  using tile_kernel = partitioner<Code, Stable, tuning.tile>;
  using piece_kernel = finisher<Code, Stable, tuning.piece>;
  using sample_kernel = sampler<Code, sample_shape>;
  using small_sample_kernel = sampler<Code, small_sample_shape>;
  static constexpr uint32_t child_padding = 32;

  struct workspace {
    reservation most;
    uint32_t most_ranges = 1;
    level_memory<Code> memory;
    cut_index index;
    long_range_list list;
    piece* tiles = nullptr;
    piece* child_tiles = nullptr;
    piece* pieces = nullptr;
    merge_range* merges = nullptr;
  };

  // Short inputs get short tiles and buckets, so that every multiprocessor has one.
  [[nodiscard]] level_rules rules_for(uint32_t count, uint32_t row_entries) const {
    const uint32_t share = divide_up(count, static_cast<uint32_t>(run_.device.multiprocessors));
    const uint32_t bucket_items = longest_mean_bucket(piece_items_);
    return {
        .tile_items = std::min(round_up(std::max(share, shortest_tile), capacity_step),
                               run_.capacity_of<tile_kernel>()),
        .bucket_items = segmented_ ? bucket_items : std::min(bucket_items, std::max(share, shortest_bucket)),
        .row_entries = row_entries,
        .cells_per_slot = ranges_vary(count) ? 4 : most_guide_cells,
        .child_padding = segmented_ ? 0 : child_padding,
        .code_bytes = sizeof(Code)};
  }

  // Sets the rules too. Merge passes come in pairs, so slabs come in powers of four.
  uint64_t choose_slab() {
    const uint64_t allowed = job_.count * (codec_.key_bytes + job_.value_bytes) / 20 + (30 << 20);
    constexpr uint64_t run_step = merge_tasks_per_run * longest_merge_task;
    for (uint64_t slab = job_.count;; slab = round_up(divide_up<uint64_t>(slab, 4), run_step)) {
      if (slab > std::max(run_.device.handicap.longest_slab, run_step)) continue;
      const auto count = static_cast<uint32_t>(slab);
      for (rules_ = rules_for(count, most_children + most_buckets + 2);
           rules_.row_entries > 64 && can_plan(count, rules_);
           rules_.row_entries -= rules_.row_entries / 16) {
        scratch_cursor measure;
        take_workspace(measure, count);
        if (measure.peak() <= allowed) return slab;
      }
    }
  }

  // Whether slabs of this length hold ranges of other lengths, so that their needs can only be bounded.
  [[nodiscard]] bool ranges_vary(uint32_t slab) const { return segmented_ || slab < job_.count; }

  workspace take_workspace(scratch_cursor& scratch, uint32_t count) const {
    workspace work;
    if (segmented_) work.most_ranges = count / span_items_ + 1;
    const reservation most = work.most = ranges_vary(count) ? most_needs(count, work.most_ranges, rules_)
                                                            : plan_range(count, rules_).needs(rules_);
    const uint32_t parents = work.most_ranges + most.children;
    work.memory = {.rules = rules_,
                   .parents = scratch.take<mapped_parent<Code>>(parents),
                   .first_child = work.most_ranges,
                   .entries = scratch.take<uint16_t>(most.entries),
                   .starts = scratch.take<uint32_t>(most.starts),
                   .searches = scratch.take<uint4>(most.search_vectors),
                   .progress = scratch.take<sort_progress>(1)};
    work.child_tiles = scratch.take<piece>(most.child_tiles);
    // Of two neighbouring groups of buckets, one fills more than half a piece, unless different warps packed
    // them.
    const uint32_t full_pieces = divide_up(count, piece_items_);
    work.pieces = scratch.take<piece>(3 * full_pieces + most.starts / 32 + parents +
                                      run_.resident_blocks<piece_kernel>());
    work.merges = scratch.take<merge_range>(std::max<uint64_t>(full_pieces, job_.count / count));
    work.index.cuts = job_.cuts;
    work.index.progress = work.memory.progress;
    if (!segmented_) return work;

    work.tiles = scratch.take<piece>(most.tiles);
    work.list = {scratch.take<long_range>(work.most_ranges), scratch.take<uint32_t>(work.most_ranges),
                 small_sample_kernel::rows::capacity / samples_per_bucket * rules_.bucket_items,
                 scratch.take<uint32_t>(most.children)};
    if (job_.cuts.kind == segment_kind::rows) return work;
    work.index.starts = scratch.take<window_start>(count / (span_items_ / 4) + 2);
    work.index.verdicts = scratch.take<uint32_t>(most_index_blocks);
    // A warp deals with one window at a time, so it gets few cuts where there are few to a window.
    const uint64_t cuts = job_.cuts.last() + 1;
    const uint64_t warps =
        std::max(divide_up<uint64_t>(cuts, 128), std::min<uint64_t>(cuts, count / span_items_));
    work.index.blocks = static_cast<uint32_t>(
        std::min<uint64_t>(divide_up<uint64_t>(warps, index_block::warps), most_index_blocks));
    work.index.warp_cuts = divide_up<uint64_t>(cuts, uint64_t{work.index.blocks} * index_block::warps);
    return work;
  }

  // A last level goes to the spare columns, and one before it to the output. That is safe in place because
  // it keeps items in their tiles.
  void sort_slab(workspace work, uint64_t start, uint32_t count) const {
    static std::atomic<uint32_t> calls{0};
    const level_memory<Code>& memory = work.memory;
    const sort_progress* progress = memory.progress;
    finish_arguments<Code> finish{chip_job<Code>::of(run_, start, piece_items_),
                                  {memory, piece_items_, work.merges, work.pieces}};
    const item_columns between = run_.travelling(finish.job.out);
    const item_columns last = run_.travelling(run_.spare);
    const long_range whole{0, count, plan_range(count, rules_)};
    const reservation most = segmented_ ? work.most : whole.plan.needs(rules_);
    if (run_.gpu == nullptr) return;

    // The device counts a segmented sort's work, which resident blocks then loop over.
    const auto counted = [&](const uint32_t& counter) { return work_count{segmented_ ? &counter : nullptr}; };
    const auto grid = [&](uint32_t items, uint32_t resident) {
      return segmented_ ? std::min(items, resident) : items;
    };
    sample_arguments<Code> sample{.codec = codec_,
                                  .canonical = run_.canonical(),
                                  .source = finish.job.source,
                                  .memory = memory,
                                  .whole = whole,
                                  .list = work.list,
                                  .seed = ++calls * 0x9e3779b9U,
                                  .count = {},
                                  .tiles = work.tiles};
    const auto choose = [&]<class Kernel>(std::type_identity<Kernel>, sampled_parents parents, uint32_t items,
                                          const uint32_t& counter) {
      const uint32_t capacity = run_.capacity_of<Kernel>(false);
      sample.capacity = std::min(capacity, run_.device.handicap.most_samples);
      sample.parents = parents;
      sample.count = counted(counter);
      run_.launch<choose_buckets<Kernel, Code>>(
          "sample",
          {grid(items, run_.resident_blocks<Kernel>()), Kernel::shape.threads,
           Kernel::layout::bytes(capacity, 0), parents != sampled_parents::whole_input},
          sample);
    };
    const auto partition = [&](uint32_t tiles, const uint32_t& counter) {
      run_.launch<partition_tiles<tile_kernel, Code>>(
          "partition",
          run_.shape_of<tile_kernel>(grid(tiles, run_.resident_blocks<tile_kernel>()), rules_.tile_items),
          partition_arguments<Code>{codec_, run_.canonical(), run_.values, sample.source, between, last,
                                    memory, count, sample.tiles, counted(counter),
                                    sample.parents == sampled_parents::children});
    };
    constexpr std::type_identity<sample_kernel> large;

    if (segmented_) {
      sort_short_segments(work, start, count);
      if (count <= span_items_) return;
      const uint64_t longest = job_.cuts.kind == segment_kind::rows ? job_.cuts.row_length : count;
      choose(std::type_identity<small_sample_kernel>{}, sampled_parents::long_ranges, work.most_ranges,
             progress->long_ranges);
      if (longest > work.list.longest_of_the_rest)
        choose(large, sampled_parents::very_long_ranges, work.most_ranges, progress->very_long_ranges);
    } else {
      choose(large, sampled_parents::whole_input, 1, progress->long_ranges);
    }
    partition(most.tiles, progress->reserved.tiles);
    if (has_children(count)) {
      sample.source = {between, true, false};
      sample.tiles = work.child_tiles;
      choose(large, sampled_parents::children, most.children, progress->reserved.children);
      partition(most.child_tiles, progress->reserved.child_tiles);
    }

    const uint32_t resident = run_.resident_blocks<piece_kernel>();
    const uint32_t full_pieces = divide_up(count, piece_items_);
    uint32_t blocks = segmented_ ? resident : full_pieces * 4 / 3 + most.children;
    if (segmented_ || most.children > 0) {
      const uint32_t parents = most.children + (segmented_ ? work.most_ranges : 0);
      run_.launch<pack_buckets<Code>>(
          "pack", {grid(parents, 2 * run_.device.multiprocessors), pack_block::size, 0, true},
          pack_arguments<Code>{finish.list, counted(progress->long_ranges).counter,
                               counted(progress->reserved.children)});
    } else {
      finish.list.packed = nullptr;
      finish.list.whole = whole.first_parent();
      finish.list.pairing = finish.list.whole.buckets > resident ? 2 : 1;
      blocks = divide_up(finish.list.whole.buckets, finish.list.pairing) + full_pieces;
    }
    finish.job.source = {last, true, false};
    run_.launch<finish_pieces<piece_kernel, Code>>("finish",
                                                   run_.shape_of<piece_kernel>(blocks, piece_items_), finish);
    merge(work, finish.job.out, piece_items_, count);
  }

  [[nodiscard]] bool has_children(uint32_t count) const {
    const bool rows = job_.cuts.kind == segment_kind::rows;
    return plan_range(rows ? static_cast<uint32_t>(std::min<uint64_t>(job_.cuts.row_length, count)) : count,
                      rules_)
               .children() > 0;
  }

  void sort_short_segments(const workspace& work, uint64_t start, uint32_t count) const {
    cut_index index = work.index;
    index.cuts.slab_start = start;
    index.cuts.slab_items = count;
    if (index.cuts.kind == segment_kind::rows) {
      index.windows = static_cast<uint32_t>(count / index.cuts.row_length + 2);  // a block for each
    } else {
      // Even windows make whole waves of blocks, which a short input would otherwise wait for.
      const uint32_t widest = window_for(span_items_, job_.count / std::max<uint64_t>(index.cuts.last(), 1));
      const uint32_t resident =
          static_cast<uint32_t>(run_.device.multiprocessors * span_shape(sizeof(Code)).blocks);
      const uint32_t windows = round_up(count / widest + 1, resident);
      index.window_items = std::max(count / windows + 1, span_items_ / 4);
      index.windows = count / index.window_items + 1;
    }
    index_cuts(run_, index);
    segment_routes<Code>::sort_spans(run_, index, work.list);
  }

  void merge(const workspace& work, item_columns out, uint64_t run_items, uint64_t count) const {
    const auto blocks = std::min<uint64_t>(divide_up<uint64_t>(count, 2 * longest_merge_task),
                                           merge_blocks * run_.device.multiprocessors);
    run_.launch<merge_runs<Code>>(
        "merge", {blocks, merger<Code>::block_type::size, sizeof(merger<Code>), true},
        merge_arguments<Code>{codec_, run_.canonical(), run_.final_values(), out, run_.spare, run_items,
                              work.merges, work.memory.progress});
  }

  sort_run& run_;
  column_job& job_;
  key_codec<Code> codec_;
  bool segmented_;
  uint32_t piece_items_;
  uint32_t span_items_;
  level_rules rules_;
};

template <class Code, bool Stable>
void plain_routes<Code, Stable>::sort_by_samples(sort_run& run) {
  sample_sort<Code, Stable>(run).enqueue();
}

}  // namespace lanewise::detail::gpu

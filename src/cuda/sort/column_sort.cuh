// Lays out a sort's scratch and enqueues its kernels.
#pragma once

#include <algorithm>
#include <atomic>
#include <bit>

#include "cuda/sort/column_sort.hpp"
#include "cuda/sort/finish.cuh"
#include "cuda/sort/interleave.cuh"
#include "cuda/sort/merge.cuh"
#include "cuda/sort/pack.cuh"
#include "cuda/sort/partition.cuh"
#include "cuda/sort/plan.hpp"
#include "cuda/sort/sample.cuh"
#include "cuda/sort/tuning.cuh"

namespace lanewise::detail::gpu {

template <class Code, bool Stable>
class sort_pipeline {
 public:
  sort_pipeline(const column_job& job, const device_limits& device, scratch_cursor& scratch,
                const launcher* gpu)
      : job_(job), device_(device), scratch_(scratch), gpu_(gpu), codec_(job.key, job.order) {
    values_ = job.numbered ? value_format{4, 4} : format_of(job.value_bytes, job.in.values, job.out.values);
  }

  void run() {
    if (!try_tiles<finisher<Code, Stable, tiny_shape>>() &&
        !try_tiles<finisher<Code, Stable, small_shape>>() &&
        !try_tiles<finisher<Code, Stable, short_shape>>()) {
      sort_slabs();
    }
  }

 private:
  static constexpr sort_tuning tuning = tuning_for(sizeof(Code), Stable);
  using tile_kernel = partitioner<Code, Stable, tuning.tile>;
  using piece_kernel = finisher<Code, Stable, tuning.piece>;
  using sample_kernel = sampler<Code, sample_shape>;

  template <auto Kernel, class Arguments>
  void launch(const char* phase, const launch_shape& shape, const Arguments& arguments) const {
    if (gpu_ != nullptr) gpu_->launch<Kernel>(phase, shape, arguments);
  }

  // The most items that a block of this kernel holds: as many blocks as it was tuned for share a
  // multiprocessor, unless that would leave them less than half full.
  template <class Kernel>
  [[nodiscard]] uint32_t capacity_of(uint32_t value_bytes) const {
    constexpr std::size_t reserved_bytes = 1024;  // by the driver, for each block
    const auto within = [&](std::size_t bytes) {
      uint32_t items = Kernel::rows::capacity;
      while (items > 0 && Kernel::layout::bytes(items, value_bytes) > bytes) items -= capacity_step;
      return items;
    };
    const uint32_t shared =
        within((device_.shared_bytes + reserved_bytes) / Kernel::shape.blocks - reserved_bytes);
    return 2 * shared >= Kernel::rows::capacity ? shared : within(device_.shared_bytes);
  }

  template <class Kernel>
  [[nodiscard]] launch_shape shape_of(uint32_t blocks, uint32_t capacity, bool early = true) const {
    return {blocks, Kernel::shape.threads, Kernel::layout::bytes(capacity, values_.bytes), early};
  }

  [[nodiscard]] finish_arguments<Code> finish_into(item_columns out, item_source source,
                                                   uint32_t capacity) const {
    finish_arguments<Code> arguments;
    arguments.codec = codec_;
    arguments.values = values_;
    arguments.source = source;
    arguments.out = out;
    arguments.capacity = static_cast<int>(capacity);
    arguments.index_bytes = job_.numbered ? job_.value_bytes : 0;
    arguments.keys_wanted = job_.keys_wanted;
    return arguments;
  }

  // Sorts a short input in as many tiles as can be interleaved, if this kernel's blocks can hold them.
  template <class Kernel>
  bool try_tiles() {
    const uint32_t capacity = capacity_of<Kernel>(values_.bytes);
    if (job_.count > uint64_t{capacity} * most_interleaved_tiles) return false;
    const auto count = static_cast<uint32_t>(job_.count);
    const uint32_t tile_items =
        round_up(count <= capacity ? count : divide_up(count, most_interleaved_tiles), capacity_step);
    const uint32_t tiles = divide_up(count, tile_items);
    finish_arguments<Code> arguments = finish_into(job_.out, {job_.in, false, job_.numbered}, tile_items);
    arguments.count = count;
    if (tiles > 1) {
      take_spare(count);
      arguments.out = spare_;
      arguments.keys_wanted = true;
      arguments.decoded = false;
    }
    launch<sort_tiles<Kernel, Code>>("sort", shape_of<Kernel>(tiles, tile_items, false), arguments);
    if (tiles > 1) {
      launch<interleave_tiles<Code>>(
          "interleave", {divide_up<uint32_t>(count, interleave_threads), interleave_threads, 0, true},
          interleave_arguments<Code>{codec_, Stable, final_values(), spare_, job_.out, count, tile_items});
    }
    return true;
  }

  void take_spare(uint64_t items) {
    spare_.keys = {scratch_.take(items * codec_.key_bytes), codec_.key_bytes};
    spare_.values = {scratch_.take(items * job_.value_bytes), job_.value_bytes};
  }

  // The format of values after the finish, which widens indices.
  [[nodiscard]] value_format final_values() const {
    return format_of(job_.value_bytes, job_.out.values, spare_.values);
  }

  void sort_slabs() {
    blocks_ = {capacity_of<tile_kernel>(values_.bytes), capacity_of<piece_kernel>(values_.bytes),
               static_cast<uint32_t>(device_.multiprocessors),
               static_cast<uint32_t>(device_.multiprocessors * tuning.piece.blocks),
               table_budget(job_.count * (codec_.key_bytes + job_.value_bytes))};
    take_spare(job_.count + most_buckets * tile_alignment);
    if (!job_.keys_wanted) job_.out.keys = {scratch_.take(job_.count * codec_.key_bytes), codec_.key_bytes};
    progress_ = scratch_.take<sort_progress>(1);

    const uint64_t slab = slab_items(job_.count, device_.handicap.longest_slab, blocks_);
    ranges_ = scratch_.take<merge_range>(slab / blocks_.piece + 1);
    job_.keys_wanted |= slab < job_.count;
    for (uint64_t start = 0; start < job_.count; start += slab) {
      scratch_.lend([&] { sort_slab(start, static_cast<uint32_t>(std::min(slab, job_.count - start))); });
    }
    if (slab < job_.count) {
      launch<queue_whole_merge<Code>>("merge", {1, 1}, merging(job_.out, slab));
      merge(job_.out, slab, job_.count);
    }
  }

  // One level goes from the input to the spare columns. Two go by way of the output, which is safe in place
  // because the first keeps items in their tiles.
  void sort_slab(uint64_t start, uint32_t count) {
    const slab_plan plan = plan_slab(count, blocks_);
    const item_columns out = job_.out.from(start);
    const item_source input{job_.in.from(start), false, job_.numbered};
    const item_source spare{travelling(spare_), true, false};

    finish_arguments<Code> finish = finish_into(out, spare, blocks_.piece);
    finish.index_base = start;
    piece_list<Code>& list =
        finish.list = {.last = {}, .capacity = blocks_.piece, .ranges = ranges_, .progress = progress_};
    if (plan.second.parents == 0) {
      list.last = partition(plan.first, count, input, spare.columns, nullptr);
      list.pairing = plan.pairing;
      list.whole.count = count;
      list.whole.buckets = plan.first.buckets;
    } else {
      const level<Code> first = partition(plan.first, count, input, travelling(out), nullptr);
      list.last = partition(plan.second, count, {travelling(out), true, false}, spare.columns, &first);
      list.packed = scratch_.take<piece>(plan.most_pieces);
      launch<pack_buckets<Code>>("pack", {plan.second.parents, most_buckets, sizeof(packer), true}, list);
    }
    launch<finish_pieces<piece_kernel, Code>>(
        "finish", shape_of<piece_kernel>(plan.finish_blocks, blocks_.piece), finish);
    merge(out, blocks_.piece, count);
  }

  level<Code> partition(const level_plan& plan, uint32_t count, const item_source& source, item_columns out,
                        const level<Code>* above) {
    level<Code> own;
    own.table.row = plan.buckets + 1;
    own.table.tile_stride = plan.by_bucket ? 1 : own.table.row;
    own.table.bucket_stride = plan.by_bucket ? plan.tiles : 1;
    own.table.tile_items = plan.tile_items;
    own.table.tile_starts = scratch_.take<uint16_t>(uint64_t{plan.tiles} * own.table.row);
    own.table.parent_starts = scratch_.take<uint32_t>(uint64_t{plan.parents} * own.table.row);
    own.parents = scratch_.take<parent_range>(plan.parents);
    own.maps = scratch_.take<bucket_map<Code>>(plan.parents);

    static std::atomic<uint32_t> calls{0};
    const uint32_t samples = capacity_of<sample_kernel>(0);
    const sample_arguments<Code> sample{
        .codec = codec_,
        .canonical = Stable && codec_.order.is_float(),
        .source = source,
        .own = own,
        .bucket_items = plan.bucket_items,
        .samples_per_bucket = plan.samples_per_bucket,
        .seed = gpu_ == nullptr ? 0 : ++calls * 0x9e3779b9U,
        .capacity = static_cast<int>(std::min(samples, device_.handicap.most_samples)),
        .count = count,
        .progress = progress_,
        .above = above != nullptr ? *above : level<Code>{},
        .pieces = above != nullptr ? scratch_.take<piece>(plan.tiles) : nullptr,
    };
    launch<choose_buckets<sample_kernel, Code>>(
        "sample",
        {plan.parents, sample_shape.threads, sample_kernel::layout::bytes(samples, 0), above != nullptr},
        sample);
    launch<partition_tiles<tile_kernel, Stable, Code>>(
        "partition", shape_of<tile_kernel>(plan.tiles, plan.tile_items),
        partition_arguments<Code>{codec_, values_, source, out, own, count, sample.above.table,
                                  sample.pieces});
    return own;
  }

  // Until the finish, indices are 32 bits wide whatever their columns have room for.
  [[nodiscard]] item_columns travelling(item_columns columns) const {
    if (job_.numbered) columns.values.stride = values_.bytes;
    return columns;
  }

  [[nodiscard]] merge_arguments<Code> merging(item_columns out, uint64_t run_items) const {
    return {codec_, Stable, final_values(), out, spare_, run_items, ranges_, progress_, job_.count};
  }

  void merge(item_columns out, uint64_t run_items, uint64_t count) const {
    constexpr uint32_t resident_blocks = 6;
    const auto blocks = std::min<uint64_t>(divide_up<uint64_t>(count, 2 * longest_merge_task),
                                           resident_blocks * blocks_.multiprocessors);
    launch<merge_runs<Code>>("merge", {blocks, merger<Code>::block_type::size, sizeof(merger<Code>), true},
                             merging(out, run_items));
  }

  column_job job_;
  const device_limits& device_;
  scratch_cursor& scratch_;
  const launcher* gpu_;
  key_codec<Code> codec_;
  value_format values_;

  block_capacities blocks_;
  item_columns spare_;
  sort_progress* progress_ = nullptr;
  merge_range* ranges_ = nullptr;
};

template <class Code, bool Stable>
void column_sort<Code, Stable>::run(const column_job& job, const device_limits& device,
                                    scratch_cursor& scratch, const launcher* gpu) {
  sort_pipeline<Code, Stable>(job, device, scratch, gpu).run();
}

}  // namespace lanewise::detail::gpu

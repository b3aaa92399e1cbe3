// Lays out the engine's scratch, and steers a range through sampling, partition and leaves.
#include "cpu/range_sorter.hpp"

#include <algorithm>
#include <atomic>
#include <span>

#include "cpu/quicksort.hpp"

namespace lanewise::detail::cpu {
namespace {

constexpr std::size_t max_leaf_bytes = std::size_t{3} << 19;  // sixteen workspaces fit the allowance below
constexpr std::size_t ideal_leaf_items = 4096;  // small enough for cache, large enough to pay for counters
constexpr std::size_t min_buckets = 32;
constexpr std::size_t max_sample_size = bucket_map::sample_size(bucket_map::max_buckets);

// Sampled maps settle real keys in two or three rounds. From this depth on maps are even, so that the span
// of the codes shrinks with every round and no input can make the recursion deep.
constexpr int max_sampled_depth = 5;

// A leaf needs two 64-bit words per item, and stable sorts a copy of the item.
std::size_t leaf_capacity(const item_format& format) {
  const std::size_t item_bytes = 2 * sizeof(std::uint64_t) + (format.is_stable() ? format.item_bytes() : 0);
  return std::min(max_leaf_items, max_leaf_bytes / item_bytes);
}

// The contract allows 5% and 32 MiB beyond the pool. The pool's lists of blocks take up to 2.4%.
std::size_t workspace_allowance(std::size_t data_bytes) { return (std::size_t{31} << 20) + data_bytes / 40; }

}  // namespace

range_sorter::range_sorter(const sort_job& job, std::size_t threads, scratch_cursor& scratch)
    : format_(job),
      input_(input_of(job)),
      output_(output_of(job)),
      leaf_items_(std::min<std::size_t>(job.count, leaf_capacity(format_))),
      partitions_(job.count > leaf_items_),
      pool_(format_, partitions_ ? job.count : 0, scratch),
      home_{job.kind == sort_kind::indices && partitions_ ? scratch.take(job.count * format_.key_stride)
                                                          : output_.keys,
            output_.values},
      workspace_bytes_(lay_out_workspace(nullptr).bytes),
      team_size_(std::min(team::useful_size(partitions_ ? threads : 1, job.count),
                          workspace_allowance(job.count * format_.item_bytes()) / workspace_bytes_)),
      workspaces_(scratch.take(team_size_ * workspace_bytes_)) {}

range_sorter::workspace range_sorter::lay_out_workspace(std::byte* base) const {
  workspace space{};
  scratch_cursor for_leaf(base);
  for_leaf.take<block_directory>(partitions_ ? 1 : 0);  // first, where `directory_of` finds it
  scratch_cursor for_partition = for_leaf;
  if (partitions_) space.buffers = pool_.take_buffers(for_partition);

  const std::size_t words = std::max(leaf_items_, partitions_ ? max_sample_size : 0);
  space.work = for_leaf.take<std::uint64_t>(words);
  space.spare = for_leaf.take<std::uint64_t>(words);
  space.leaf = format_.is_stable() ? for_leaf.take_columns(format_, leaf_items_)
                                   : columns{.keys = reinterpret_cast<std::byte*>(space.spare)};
  space.bytes = std::max(for_leaf.used(), for_partition.used());
  return space;
}

range_sorter::workspace range_sorter::workspace_of(std::size_t member) const {
  return lay_out_workspace(workspaces_ + member * workspace_bytes_);
}

block_directory& range_sorter::directory_of(std::size_t member) const {
  return *reinterpret_cast<block_directory*>(workspaces_ + member * workspace_bytes_);
}

void range_sorter::sort(const_columns source, range items, const team& available, int depth) const {
  if (items.size() == 0) return;
  const workspace space = workspace_of(available.members().begin);
  const std::byte* const keys = source.at(format_, items.begin).keys;
  std::byte* const sorted_keys = output_.at(format_, items.begin).keys;
  const bool is_leaf = items.size() <= leaf_items_;
  const team workers = available.first(is_leaf ? 1 : team::useful_size(available.size(), items.size()));
  if (!is_leaf && copy_if_sorted(source, items, workers)) return;
  if (workers.size() == 1 && has_common_keys(format_, keys, items.size())) {
    return quicksort(format_, keys, items.size(), sorted_keys, {}, workers);
  }
  if (is_leaf) {
    copy_items(format_, source, items, space.leaf);
    return sort_leaf(items, space);
  }

  bucket_list buckets;
  buckets.count = std::clamp(items.size() / ideal_leaf_items, min_buckets, bucket_map::max_buckets);
  const std::span sample(space.work, bucket_map::sample_size(buckets.count));
  if (depth < max_sampled_depth) {
    draw_sample(format_, keys, items.size(), sample, space.spare);
  } else {
    spread_sample(format_, keys, items.size(), sample);
  }
  const bucket_map map(sample, format_.key);
  if (prefers_quicksort(format_, sample, map, workers.size())) {
    return quicksort(format_, keys, items.size(), sorted_keys, sample, workers);
  }
  partition(source, items, workers, map, buckets);
  empty_pool(buckets, workers);
  sort_long_buckets(buckets, workers, depth + 1);
}

void range_sorter::sort(const segment_bundle& bundle, std::size_t first, std::size_t member) const {
  static_assert(max_bundle_items * (2 * sizeof(std::uint64_t) + max_item_bytes) <= max_leaf_bytes,
                "A bundle must fit in a leaf.");
  const columns leaf = workspace_of(member).leaf;
  copy_items(format_, input_, {first, first + bundle.size()}, leaf);
  sort_bundle(format_, leaf, bundle, output_.at(format_, first));
}

// Sorts the items that wait in the workspace into their positions of the output.
void range_sorter::sort_leaf(range items, const workspace& space) const {
  const columns target = output_.at(format_, items.begin);
  if (format_.is_stable()) {
    order_leaf(format_, space.leaf.keys, items.size(), space.work, space.spare);
    gather_items<leaf_position>(format_, space.leaf, space.work, items.size(), target);
  } else {
    sort_leaf_keys(format_, space.leaf.keys, items.size(), space.work, space.spare, target.keys);
  }
}

// Besides sorted input, this ends the recursion for a bucket of equal keys.
bool range_sorter::copy_if_sorted(const_columns source, range items, const team& workers) const {
  const auto is_sorted = [&](std::size_t begin, std::size_t end) {
    return keys_are_sorted(format_, source.at(format_, begin).keys, std::min(end, items.end) - begin);
  };
  if (!is_sorted(items.begin, items.begin + batch_items)) return false;  // without waking anyone

  std::atomic<bool> sorted = true;
  workers.split(items, [&](std::size_t, range share) {
    if (!is_sorted(share.begin, share.end + 1)) sorted = false;
  });
  if (sorted && (source.keys != home_.keys || source.values != home_.values)) {
    workers.split(items, [&](std::size_t, range share) {
      copy_items(format_, source, share, output_.at(format_, share.begin));
    });
  }
  return sorted;
}

void range_sorter::partition(const_columns source, range items, const team& workers, const bucket_map& map,
                             bucket_list& buckets) const {
  workers.split(items, [&](std::size_t member, range share) {
    pool_.partition(source, share, map, buckets.count, workspace_of(member).buffers, directory_of(member));
  });

  buckets.starts[0] = items.begin;
  for (std::size_t bucket = 0; bucket < buckets.count; ++bucket) {
    buckets.starts[bucket + 1] =
        buckets.starts[bucket] + items_before(workers.members().end, bucket, workers);
  }
}

// The items of a bucket that lie in the shares before `member`'s.
std::size_t range_sorter::items_before(std::size_t member, std::size_t bucket, const team& workers) const {
  std::size_t count = 0;
  for (std::size_t earlier = workers.members().begin; earlier < member; ++earlier) {
    count += pool_.bucket_size(directory_of(earlier), bucket);
  }
  return count;
}

// Finishes the buckets that are leaves, and moves the others home unsorted. The pool is then free again.
void range_sorter::empty_pool(const bucket_list& buckets, const team& workers) const {
  std::atomic<std::size_t> next_bucket = 0;
  workers.run([&](std::size_t member) {
    // Each member moves its own part of a long bucket, so that even a single huge one is shared out.
    for (std::size_t bucket = 0; bucket < buckets.count; ++bucket) {
      if (buckets[bucket].size() <= leaf_items_) continue;
      const std::size_t first = buckets[bucket].begin + items_before(member, bucket, workers);
      pool_.collect(directory_of(member), bucket, home_.at(format_, first));
    }

    const workspace space = workspace_of(member);
    for (std::size_t bucket = next_bucket++; bucket < buckets.count; bucket = next_bucket++) {
      if (buckets[bucket].size() == 0 || buckets[bucket].size() > leaf_items_) continue;
      columns rest = space.leaf;
      for (std::size_t owner = workers.members().begin; owner < workers.members().end; ++owner) {
        rest = pool_.collect(directory_of(owner), bucket, rest);
      }
      sort_leaf(buckets[bucket], space);
    }
  });
}

void range_sorter::sort_long_buckets(const bucket_list& buckets, const team& workers, int depth) const {
  // One member with more than half of a fair share would keep the others waiting.
  const std::size_t total = buckets.starts[buckets.count] - buckets.starts[0];
  const std::size_t max_alone = std::max(leaf_items_, total / (2 * workers.size()));
  bool any_alone = false;
  for (std::size_t bucket = 0; bucket < buckets.count; ++bucket) {
    if (buckets[bucket].size() > max_alone) {
      sort(home_, buckets[bucket], workers, depth);
    } else if (buckets[bucket].size() > leaf_items_) {
      any_alone = true;
    }
  }
  if (!any_alone) return;

  std::atomic<std::size_t> next_bucket = 0;
  workers.run([&](std::size_t member) {
    for (std::size_t bucket = next_bucket++; bucket < buckets.count; bucket = next_bucket++) {
      const std::size_t size = buckets[bucket].size();
      if (size > leaf_items_ && size <= max_alone) sort(home_, buckets[bucket], team(member), depth);
    }
  });
}

}  // namespace lanewise::detail::cpu

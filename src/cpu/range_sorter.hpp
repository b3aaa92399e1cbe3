// The engine: sorts any range of a job's items, with a team or on the calling thread. A range that fits in
// cache is a leaf and is sorted there; a longer one is partitioned into such ranges.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "cpu/items.hpp"
#include "cpu/kernels.hpp"
#include "cpu/partition.hpp"
#include "cpu/scratch_cursor.hpp"
#include "cpu/team.hpp"

namespace lanewise::detail::cpu {

class range_sorter {
 public:
  /// Wider items would leave too few in a block or a leaf.
  static constexpr std::size_t max_item_bytes = 256;

  /// Lays out scratch for the job, and for at most `threads` members.
  range_sorter(const sort_job& job, std::size_t threads, scratch_cursor& scratch);

  /// How many members have a workspace.
  [[nodiscard]] std::size_t team_size() const { return team_size_; }

  /// Sorts `items` of the job's input into the same positions of its output. Teams with no member in
  /// common may sort disjoint ranges at the same time.
  void sort(range items, const team& workers) const { sort(input_, items, workers, 0); }

  /// Likewise for short segments from the position `first`, on the calling thread.
  void sort(const segment_bundle& bundle, std::size_t first, std::size_t member) const;

 private:
  /// One member's memory, apart from its directory. The partition's buffers overlay the rest.
  struct workspace {
    columns buffers;
    std::uint64_t* work;
    std::uint64_t* spare;
    columns leaf;
    std::size_t bytes;
  };

  /// Bucket b of a partitioned range belongs at the positions from starts[b] to starts[b + 1].
  struct bucket_list {
    std::size_t count;
    std::array<std::size_t, bucket_map::max_buckets + 1> starts;

    range operator[](std::size_t bucket) const { return {starts[bucket], starts[bucket + 1]}; }
  };

  [[nodiscard]] workspace lay_out_workspace(std::byte* base) const;
  [[nodiscard]] workspace workspace_of(std::size_t member) const;
  [[nodiscard]] block_directory& directory_of(std::size_t member) const;

  void sort(const_columns source, range items, const team& available, int depth) const;
  void sort_leaf(range items, const workspace& space) const;
  [[nodiscard]] bool copy_if_sorted(const_columns source, range items, const team& workers) const;
  void partition(const_columns source, range items, const team& workers, const bucket_map& map,
                 bucket_list& buckets) const;
  [[nodiscard]] std::size_t items_before(std::size_t member, std::size_t bucket, const team& workers) const;
  void empty_pool(const bucket_list& buckets, const team& workers) const;
  void sort_long_buckets(const bucket_list& buckets, const team& workers, int depth) const;

  item_format format_;
  const_columns input_;
  columns output_;  // null keys if only indices are wanted
  std::size_t leaf_items_;
  bool partitions_;
  block_pool pool_;
  columns home_;  // the output, with room for the keys of buckets that need another partition
  std::size_t workspace_bytes_;
  std::size_t team_size_;
  std::byte* workspaces_;
};

}  // namespace lanewise::detail::cpu

// A stable partition in one pass, with no counting pass before it. A thread gathers each bucket's items in
// a block of its own and appends full blocks to its slice of the pool; a directory says where they went.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "cpu/bucket_map.hpp"
#include "cpu/items.hpp"
#include "cpu/scratch_cursor.hpp"

namespace lanewise::detail::cpu {

/// Where one thread's share of the items lies in the pool: first full blocks, then each bucket's remainder.
struct block_directory {
  range share;
  std::array<std::uint32_t, bucket_map::max_buckets + 1> first_block;
  std::array<std::uint32_t, bucket_map::max_buckets + 1> first_remainder;  // counted back from the end
};

/// Room for one copy of the items. A share occupies the same positions here as in the input, so threads
/// can partition disjoint ranges at the same time.
class block_pool {
 public:
  block_pool(const item_format& format, std::size_t count, scratch_cursor& scratch);

  /// The open blocks of one thread.
  [[nodiscard]] columns take_buffers(scratch_cursor& scratch) const;

  void partition(const_columns source, range share, const bucket_map& map, std::size_t bucket_count,
                 columns buffers, block_directory& directory) const;

  [[nodiscard]] std::size_t bucket_size(const block_directory& directory, std::size_t bucket) const;

  /// Copies a share's items of one bucket to `target`, in their original order. Returns the room after them.
  columns collect(const block_directory& directory, std::size_t bucket, columns target) const;

 private:
  class writer;

  item_format format_;
  std::size_t block_items_;  // a power of two
  columns items_;
  std::uint16_t* block_buckets_;     // each block's bucket, in the order they were written
  std::uint32_t* blocks_by_bucket_;  // each share's block numbers, sorted by bucket
};

}  // namespace lanewise::detail::cpu

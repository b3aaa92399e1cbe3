// Moves items into the pool's blocks, and out again by bucket.
#include "cpu/partition.hpp"

#include <hwy/cache_control.h>

#include <algorithm>
#include <bit>
#include <numeric>

#include "cpu/kernels.hpp"
#include "cpu/scatter_loop.hpp"

namespace lanewise::detail::cpu {
namespace {

// Larger blocks are read back faster; smaller ones keep all open blocks in the second cache.
constexpr std::size_t max_block_bytes = 512;
constexpr std::size_t blocks_ahead = 4;
constexpr std::size_t cache_line_bytes = 64;

void prefetch(const std::byte* address, std::size_t bytes) {
  for (std::size_t offset = 0; offset < bytes; offset += cache_line_bytes) hwy::Prefetch(address + offset);
}

}  // namespace

class block_pool::writer {
 public:
  writer(const block_pool& pool, range share, std::size_t bucket_count, columns buffers)
      : pool_(pool), buffers_(buffers), bucket_count_(bucket_count), share_(share), written_(share.begin) {
    for (std::size_t bucket = 0; bucket < bucket_count; ++bucket) {
      next_slot_[bucket] = static_cast<std::uint32_t>(bucket * pool.block_items_);
    }
  }

  void add(const_columns batch, const std::uint32_t* buckets, std::size_t count) {
    with_constant_size(pool_.format_.key_stride, [&](auto key_bytes) {
      with_constant_size(pool_.format_.value_bytes,
                         [&](auto value_bytes) { add(batch, buckets, count, key_bytes, value_bytes); });
    });
  }

  void finish(block_directory& directory) {
    const std::size_t first = share_.begin / pool_.block_items_;
    const std::size_t block_count = (written_ - share_.begin) / pool_.block_items_;
    const std::uint16_t* const block_buckets = pool_.block_buckets_ + first;
    directory.share = share_;

    // A counting sort of the blocks. Placing them backwards turns each bucket's end into its start.
    std::uint32_t* const ends = directory.first_block.data();
    std::fill_n(ends, bucket_count_ + 1, 0);
    for (std::size_t block = 0; block < block_count; ++block) ++ends[block_buckets[block]];
    std::partial_sum(ends, ends + bucket_count_ + 1, ends);
    for (std::size_t block = block_count; block-- > 0;) {
      pool_.blocks_by_bucket_[first + --ends[block_buckets[block]]] = static_cast<std::uint32_t>(block);
    }

    for (std::size_t bucket = 0; bucket < bucket_count_; ++bucket) {
      directory.first_remainder[bucket] = static_cast<std::uint32_t>(share_.end - written_);
      write_out(bucket);
    }
    directory.first_remainder[bucket_count_] = 0;
  }

 private:
  template <class KeyBytes, class ValueBytes>
  void add(const_columns batch, const std::uint32_t* buckets, std::size_t count, KeyBytes key_bytes,
           ValueBytes value_bytes) {
    const columns buffers = buffers_;  // copies, since stores of bytes could alias the members
    const std::size_t slot_mask = pool_.block_items_ - 1;
    scatter_loop(buckets, count, [&](std::size_t i, std::size_t bucket) {
      hwy::Prefetch(batch.keys + (i + batch_items) * key_bytes);  // the next batch loads meanwhile
      const std::size_t slot = next_slot_[bucket]++;
      std::memcpy(buffers.keys + slot * key_bytes, batch.keys + i * key_bytes, key_bytes);
      if (value_bytes != 0) {
        std::memcpy(buffers.values + slot * value_bytes, batch.values + i * value_bytes, value_bytes);
      }
      if (((slot + 1) & slot_mask) == 0) [[unlikely]] {
        close_block(bucket);
      }
    });
  }

  HWY_NOINLINE void close_block(std::size_t bucket) {
    pool_.block_buckets_[written_ >> std::countr_zero(pool_.block_items_)] =
        static_cast<std::uint16_t>(bucket);
    write_out(bucket);
  }

  void write_out(std::size_t bucket) {
    const range slots{bucket * pool_.block_items_, next_slot_[bucket]};
    copy_items(pool_.format_, buffers_, slots, pool_.items_.at(pool_.format_, written_));
    written_ += slots.size();
    next_slot_[bucket] = static_cast<std::uint32_t>(slots.begin);
  }

  const block_pool& pool_;
  columns buffers_;
  std::size_t bucket_count_;
  range share_;
  std::size_t written_;
  std::array<std::uint32_t, bucket_map::max_buckets> next_slot_;
};

block_pool::block_pool(const item_format& format, std::size_t count, scratch_cursor& scratch)
    : format_(format),
      block_items_(std::bit_floor(std::max<std::size_t>(1, max_block_bytes / format.item_bytes()))),
      items_(scratch.take_columns(format, count)),
      block_buckets_(scratch.take<std::uint16_t>(count / block_items_)),
      blocks_by_bucket_(scratch.take<std::uint32_t>(count / block_items_)) {}

columns block_pool::take_buffers(scratch_cursor& scratch) const {
  return scratch.take_columns(format_, bucket_map::max_buckets * block_items_);
}

void block_pool::partition(const_columns source, range share, const bucket_map& map, std::size_t bucket_count,
                           columns buffers, block_directory& directory) const {
  writer blocks(*this, share, bucket_count, buffers);
  std::array<std::uint32_t, batch_items> buckets;
  alignas(std::uint64_t) std::array<std::byte, batch_items * sizeof(std::uint64_t)> positions;
  for (std::size_t first = share.begin; first < share.end; first += batch_items) {
    const range items{first, std::min(first + batch_items, share.end)};
    const_columns batch = source.at(format_, first);
    if (format_.value_bytes != 0 && batch.values == nullptr) {
      copy_items(format_, source, items, {.values = positions.data()});
      batch.values = positions.data();
    }
    classify_batch(format_, map, batch.keys, items.size(), buckets.data());
    blocks.add(batch, buckets.data(), items.size());
  }
  blocks.finish(directory);
}

std::size_t block_pool::bucket_size(const block_directory& directory, std::size_t bucket) const {
  return (directory.first_block[bucket + 1] - directory.first_block[bucket]) * block_items_ +
         (directory.first_remainder[bucket] - directory.first_remainder[bucket + 1]);
}

columns block_pool::collect(const block_directory& directory, std::size_t bucket, columns target) const {
  const range share = directory.share;
  const std::uint32_t* const blocks = blocks_by_bucket_ + share.begin / block_items_;
  const range listed{directory.first_block[bucket], directory.first_block[bucket + 1]};

  // The pieces are the bucket's blocks, then its remainder.
  const auto piece = [&](std::size_t index) -> range {
    if (index == listed.end) {
      return {share.end - directory.first_remainder[bucket],
              share.end - directory.first_remainder[bucket + 1]};
    }
    const std::size_t first = share.begin + blocks[index] * block_items_;
    return {first, first + block_items_};
  };
  std::size_t requested = listed.begin;
  for (std::size_t index = listed.begin; index <= listed.end; ++index) {
    for (; requested <= std::min(index + blocks_ahead, listed.end); ++requested) {
      const range coming = piece(requested);
      const columns first = items_.at(format_, coming.begin);
      prefetch(first.keys, coming.size() * format_.key_stride);
      prefetch(first.values, coming.size() * format_.value_bytes);
    }
    const range items = piece(index);
    copy_items(format_, items_, items, target);
    target = target.at(format_, items.size());
  }
  return target;
}

}  // namespace lanewise::detail::cpu

// The steps of a counting sort across a block: count each item's bin, scan, and claim places.
#pragma once

#include <cstdint>

#include "lanewise/group/rows.hpp"
#include "lanewise/group/scan.hpp"

namespace lanewise::group {

/// In what order the items of one bin receive their places.
enum class claim_order : std::uint8_t {
  any,
  /// Warps and rows in order. CUDA does not promise an order among the lanes of one atomic instruction,
  /// though GPUs serve them from the lowest up: a caller that needs stability checks the result.
  by_row,
  stable,
};

/// Lives in shared memory. The caller puts a barrier between any two steps.
template <class Block, int Bins>
class bin_counters {
 public:
  static constexpr int per_thread = (Bins + Block::size - 1) / Block::size;

  LANEWISE_DEVICE void clear(Block block) { shares_[block.thread()] = {}; }

  /// Counts an item if it is `present`, and returns the ticket that `claim` takes for it.
  LANEWISE_DEVICE std::uint32_t count(Block block, std::uint32_t bin, bool present) {
    const std::uint32_t ticket = (present ? bin : idle_bin()) * sizeof(std::uint32_t);
    block.fetch_add(counter_for(ticket), 1);
    return ticket;
  }

  /// Turns counts into first places, each with `bin * label` added, and returns the greatest count among
  /// the bins that this thread handled. Contains one barrier.
  LANEWISE_DEVICE std::uint32_t scan(Block block, std::uint32_t label = 0) {
    share mine = shares_[block.thread()];
    std::uint32_t sum = 0;
    std::uint32_t greatest = 0;
#pragma unroll
    for (const std::uint32_t count : mine.counts) {
      sum += count;
      greatest = count > greatest ? count : greatest;
    }
    std::uint32_t place = block_prefix_sum(block, sum, scan_).before + block.thread() * per_thread * label;
#pragma unroll
    for (std::uint32_t& entry : mine.counts) {
      const std::uint32_t count = entry;
      entry = place;
      place += count + label;
    }
    shares_[block.thread()] = mine;
    return greatest;
  }

  /// A bin's count; after the scan, its next free place.
  LANEWISE_DEVICE std::uint32_t& counter(std::uint32_t bin) { return counter_for(bin * sizeof(std::uint32_t)); }

  /// Replaces each item's ticket by its place. Contains barriers unless the order is `any`.
  template <int Items>
  LANEWISE_DEVICE void claim(Block block, const tile_rows<Block, Items>& tile, std::uint32_t (&tickets)[Items],
                             claim_order order) {
    const typename Block::warp warp;
    // Atomics on one address queue up, so a warp whose lanes mostly agree claims once for each bin.
    const int agreeing = warp.count(warp.ballot(tickets[0] == warp.shuffle(tickets[0], 0)));
    const bool by_peers = order == claim_order::stable || agreeing >= many_lanes;
    const int turns = order == claim_order::any ? 1 : Block::warps;
    const int my_turn = order == claim_order::any ? 0 : block.uniform_warp_index();
#pragma unroll 1
    for (int turn = 0; turn < turns; ++turn) {
      if (turn > 0) block.sync();
      if (turn != my_turn) continue;
      if (by_peers) {
        tile.each_row([&](int row) { tickets[row] = claim_with_peers(block, tickets[row]); });
      } else {
        tile.each_row([&](int row) { tickets[row] = block.fetch_add(counter_for(tickets[row]), 1); });
      }
    }
  }

 private:
  static constexpr int many_lanes = 12;

  // One thread's consecutive bins, moved in the widest accesses that fit.
  struct alignas(per_thread % 4 == 0 ? 16 : per_thread % 2 == 0 ? 8 : 4) share {
    std::uint32_t counts[per_thread];
  };

  // A guard round an atomic becomes a branch, so a lane with nothing to add has a counter that nobody reads.
  static LANEWISE_DEVICE std::uint32_t idle_bin() { return per_thread * Block::size + Block::warp::lane(); }

  LANEWISE_DEVICE std::uint32_t& counter_for(std::uint32_t ticket) {
    return *reinterpret_cast<std::uint32_t*>(reinterpret_cast<unsigned char*>(shares_) + ticket);
  }

  LANEWISE_DEVICE std::uint32_t claim_with_peers(Block block, std::uint32_t ticket) {
    const typename Block::warp warp;
    const auto peers = warp.peers(ticket);
    const int leader = warp.highest(peers);
    const std::uint32_t mine = warp.lane() == leader ? ticket : idle_bin() * sizeof(std::uint32_t);
    const std::uint32_t first = block.fetch_add(counter_for(mine), warp.count(peers));
    return warp.shuffle(first, leader) + warp.count(peers & warp.lanes_below());
  }

  share shares_[Block::size + (Block::warp::size + per_thread - 1) / per_thread];
  scan_storage<Block> scan_;
};

}  // namespace lanewise::group

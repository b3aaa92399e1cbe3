// The steps of a counting sort across a block: count each item's bin, scan, and claim places.
#pragma once

#include <cstdint>

#include "lanewise/group/rows.hpp"
#include "lanewise/group/scan.hpp"

namespace lanewise::group {

/// Lives in shared memory. The caller puts a barrier between any two steps.
template <class Block, int Bins>
class bin_counters {
  static constexpr int quads = Bins / 4 > Block::size ? Bins / 4 / Block::size : 1;  // that one thread scans
  static constexpr int scanners = Bins / 4 / quads;
  static_assert(quads <= 8 && (Bins & (Bins - 1)) == 0 && scanners * quads * 4 == Bins,
                "the bins are a power of two, at most 32 a thread, and shared evenly");

 public:
  /// Names an item's counter in 16 bits. A guard round an atomic becomes a branch, so a lane with no item
  /// gets a counter that nobody reads.
  static LANEWISE_DEVICE std::uint32_t ticket(std::uint32_t bin, bool present) {
    return (present ? bin : Bins + Block::warp::lane()) * sizeof(std::uint32_t);
  }

  LANEWISE_DEVICE void clear(Block block) {
    if (block.thread() >= scanners) return;
#pragma unroll
    for (int i = 0; i < quads; ++i) quads_[i * scanners + block.thread()] = {};
  }

  LANEWISE_DEVICE void count(Block block, std::uint32_t ticket) { block.fetch_add(counter_for(ticket), 1); }

  /// Turns counts into first places, each with `bin * label` added, and returns the greatest count among
  /// the bins that this thread handled. Contains one barrier.
  LANEWISE_DEVICE std::uint32_t scan(Block block, std::uint32_t label = 0) {
    const bool scans = scanners == Block::size || block.thread() < scanners;
    // Neighbouring lanes take their quads in different orders, which keeps them on different banks.
    const std::uint32_t first = fresh(block.thread()) * quads;
    const std::uint32_t twist = first / 8 % quads;
    std::uint32_t before[quads] = {};
    std::uint32_t sums[quads] = {};
    std::uint32_t greatest = 0;
#pragma unroll
    for (int i = 0; i < quads; ++i) {
      const quad mine = scans ? quads_[first + (i ^ twist)] : quad{};
#pragma unroll
      for (const std::uint32_t count : mine.counts) {
        sums[i] += count;
        greatest = count > greatest ? count : greatest;
      }
    }
#pragma unroll
    for (int bit = 1; bit < quads; bit *= 2) {
#pragma unroll
      for (int i = 0; i < quads; ++i) before[i] += ((i ^ twist) & bit) != 0 ? sums[(i ^ bit) & -bit] : 0;
#pragma unroll
      for (int i = 0; i < quads; i += 2 * bit) sums[i] += sums[i + bit];
    }

    const std::uint32_t earlier = block_prefix_sum(block, sums[0], scan_).before;
#pragma unroll
    for (int i = 0; i < quads; ++i) {
      if (!scans) break;
      const std::uint32_t number = first + (i ^ twist);
      quad mine = quads_[number];  // read again, because the caller's items fill the registers
      std::uint32_t place = earlier + before[i] + 4 * number * label;
#pragma unroll
      for (std::uint32_t& entry : mine.counts) {
        const std::uint32_t count = entry;
        entry = place;
        place += count + label;
      }
      quads_[number] = mine;
    }
    return greatest;
  }

  /// A bin's count; after the scan, its next free place.
  LANEWISE_DEVICE std::uint32_t& counter(std::uint32_t bin) { return counter_for(ticket(bin, true)); }

  /// After a scan with this label: whether the items are in the order of their bins already, so that each
  /// one's place is its index. They are if none lies before its bin's first place. Ends with a barrier.
  template <int Items, class TicketOf>
  LANEWISE_DEVICE bool in_order(Block block, const tile_rows<Block, Items>& tile, TicketOf ticket_of,
                                std::uint32_t label = 0) {
    bool early = false;
    tile.each_row([&](int row) {
      early |= tile.holds(row) &
               (static_cast<std::uint32_t>(tile.index(row)) < (counter_for(ticket_of(row)) & (label - 1)));
    });
    return !block.any(early);
  }

  /// Replaces each item's ticket by its place. If `by_row`, warps and rows claim in order, and this contains
  /// barriers. CUDA promises no order among the lanes of one atomic instruction, though GPUs serve them from
  /// the lowest up: a caller that needs stability checks the result.
  template <int Items>
  LANEWISE_DEVICE void claim(Block block, const tile_rows<Block, Items>& tile, bool by_row,
                             std::uint32_t (&tickets)[Items]) {
    claim_in_turn(block, by_row, tickets[tile.last_batch], [&](auto take_place) {
      tile.each_row([&](int row) { tickets[row] = take_place(tickets[row]); });
    });
  }

  /// Claims in any order, with no register for each row: calls `put(row, place)` for each item.
  template <int Items, class TicketOf, class Put>
  LANEWISE_DEVICE void claim(Block block, const tile_rows<Block, Items>& tile, TicketOf ticket_of, Put put) {
    constexpr int batch = tile_rows<Block, Items>::batch;
    claim_in_turn(block, false, ticket_of(tile.last_batch), [&](auto take_place) {
      tile.each_batch([&](int first) {
        std::uint32_t places[batch];
#pragma unroll
        for (int i = 0; i < batch; ++i) places[i] = take_place(ticket_of(first + i));
#pragma unroll
        for (int i = 0; i < batch; ++i) {
          if (tile.holds(first + i)) put(first + i, places[i]);
        }
      });
    });
  }

 private:
  static constexpr int many_lanes = 12;

  struct alignas(16) quad {
    std::uint32_t counts[4];
  };

  LANEWISE_DEVICE std::uint32_t& counter_for(std::uint32_t ticket) {
    return *reinterpret_cast<std::uint32_t*>(reinterpret_cast<unsigned char*>(quads_) + ticket);
  }

  // Atomics on one address queue up, so a warp whose lanes mostly agree in one row claims once for each bin.
  template <class ClaimRows>
  LANEWISE_DEVICE void claim_in_turn(Block block, bool by_row, std::uint32_t probe, ClaimRows claim_rows) {
    const typename Block::warp warp;
    const bool by_peers = warp.count(warp.ballot(probe == warp.shuffle(probe, 0))) >= many_lanes;
    block.warp_by_warp(by_row, [&] {
      if (by_peers) {
        claim_rows([&](std::uint32_t ticket) { return take_with_peers(block, ticket); });
      } else {
        claim_rows([&](std::uint32_t ticket) { return block.fetch_add(counter_for(ticket), 1); });
      }
    });
  }

  LANEWISE_DEVICE std::uint32_t take_with_peers(Block block, std::uint32_t shared_ticket) {
    const typename Block::warp warp;
    const auto peers = warp.peers(shared_ticket);
    const int leader = warp.highest(peers);
    const std::uint32_t mine = warp.lane() == leader ? shared_ticket : ticket(0, false);
    const std::uint32_t first = block.fetch_add(counter_for(mine), warp.count(peers));
    return warp.shuffle(first, leader) + warp.count(peers & warp.lanes_below());
  }

  quad quads_[(Bins + Block::warp::size) / 4];
  scan_storage<Block> scan_;
};

}  // namespace lanewise::group

// Measures workloads, by the same method on every back end.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "lanewise/buffer.hpp"
#include "rig.hpp"
#include "workload.hpp"

namespace lanewise::bench {

struct method {
  int runs = 0;  // 0 chooses by size
  std::uint64_t seed = 0;
  bool phases = false;
  bool without_peers = false;
};

/// Keeps its memory from one workload to the next, so that a row costs little beyond its timed runs.
class measurer {
 public:
  measurer(rig& device, const method& settings) : rig_(device), method_(settings) {}

  /// One result for each of the rig's entrants. A refused call or a lack of memory becomes the results'
  /// `failure`; a device fault, which nothing survives, is thrown.
  std::vector<result> measure(const workload& work);

 private:
  void take_timings(const workload& work, std::vector<result>& rows);
  std::vector<timing> race(const workload& work, std::vector<contender> contenders, const row_memory& memory);
  std::vector<phase_time> profile(const context& where, const contender& lanewise, const row_memory& memory);
  double run_once(const contender& runner, const row_memory& memory);
  row_memory lay_out(const workload& work);
  segment_list place_segments(const workload& work);
  std::vector<contender> choose_peers(const workload& work, const row_memory& memory);
  void retire_laggards(std::vector<contender>& contenders, const std::vector<std::vector<double>>& samples);
  std::byte* reserve(buffer<std::byte>& block, std::size_t bytes);
  [[nodiscard]] span<std::byte> bytes_of(const item_array& items) const;
  [[nodiscard]] const context& where() const { return rig_.entrants().front().where; }

  rig& rig_;
  method method_;
  buffer<std::byte> columns_, records_, output_, scratch_, file_keys_;
  std::vector<std::byte> host_;
  std::optional<std::tuple<operation, key_type, std::size_t, std::uint64_t>> warmed_up_;

  // Consecutive rows with the same segments and count share these.
  std::optional<std::pair<segment_plan, std::uint64_t>> segmented_;
  std::vector<std::uint32_t> host_offsets_;
  buffer<std::byte> offsets_;
  std::set<std::string> outclassed_;  // peers that sit out
};

}  // namespace lanewise::bench

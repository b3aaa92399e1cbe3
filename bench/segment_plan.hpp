// How a row's items are cut into segments.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "key_file.hpp"

namespace lanewise::bench {

enum class segment_shape : std::uint8_t {
  none,
  mean,    // uniformly random heads
  rows,    // equal lengths; the last may be short
  pareto,  // lengths from 1 with a heavy tail, like the degrees of a graph
  file,
};

struct offset_file {
  std::string name;
  std::vector<std::uint32_t> offsets;
};

struct segment_plan {
  segment_shape shape = segment_shape::none;
  std::uint64_t length = 0;  // of `mean` and `rows`
  std::shared_ptr<const offset_file> file{};

  explicit operator bool() const { return shape != segment_shape::none; }
  friend bool operator==(const segment_plan&, const segment_plan&) = default;

  /// As on the command line, or the file's name.
  [[nodiscard]] std::string name() const;

  /// CSR offsets from 0 to `count`. Throws `lanewise::error` if that does not fit in 32 bits.
  [[nodiscard]] std::vector<std::uint32_t> offsets(std::uint64_t count, std::uint64_t seed) const;
};

/// Reads offsets that must rise from 0 to `key_count`. Throws `std::runtime_error` with place and cause.
segment_plan read_offset_file(const std::filesystem::path& path, std::uint64_t key_count,
                              std::optional<key_type> type = {}, std::optional<key_format> format = {});

}  // namespace lanewise::bench

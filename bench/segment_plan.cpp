// Generates or reads the offsets of segments.
#include "segment_plan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>

#include "items.hpp"
#include "lanewise/error.hpp"

namespace lanewise::bench {
namespace {

using offset_list = std::vector<std::uint32_t>;

constexpr std::uint64_t max_count = std::numeric_limits<std::uint32_t>::max();
constexpr double pareto_shape = 0.9;
constexpr double max_pareto_length = 1 << 22;

// Above 0, and at most 1.
double random_fraction(std::uint64_t seed, std::uint64_t index) {
  return double((scramble(scramble(~seed) + index) >> 11) + 1) * 0x1p-53;
}

// Exponential gaps, scaled to their sum, fall where sorted uniform points would, and need no sort.
offset_list random_heads(std::uint64_t count, std::uint64_t mean, std::uint64_t seed) {
  std::vector<float> gaps(std::max<std::uint64_t>(1, (count + mean / 2) / mean));
  double total = 0;
  for (std::size_t index = 0; index < gaps.size(); ++index) {
    gaps[index] = -std::log(static_cast<float>(random_fraction(seed, index)));
    total += gaps[index];
  }
  const double scale = total > 0 ? double(count) / total : 0;
  offset_list offsets(gaps.size() + 1, count);
  double position = 0;
  for (std::size_t index = 0; index < gaps.size(); ++index) {
    offsets[index] = static_cast<std::uint32_t>(position * scale);
    position += gaps[index];
  }
  return offsets;
}

template <class Length>
offset_list from_lengths(std::uint64_t count, Length length_of) {
  offset_list offsets{0};
  while (offsets.back() < count)
    offsets.push_back(std::min(count, offsets.back() + length_of(offsets.size())));
  return offsets;
}

}  // namespace

std::string segment_plan::name() const {
  if (shape == segment_shape::file) return file->name;
  if (shape == segment_shape::pareto) return "pareto";
  return fmt::format("{}:{}", shape == segment_shape::mean ? "mean" : "rows", length);
}

offset_list segment_plan::offsets(std::uint64_t count, std::uint64_t seed) const {
  if (count > max_count) throw error(error_code::invalid_argument, "segmented rows end at 2^32 - 1 items");
  if (shape == segment_shape::file) return file->offsets;
  if (shape == segment_shape::mean) return random_heads(count, length, seed);
  if (shape == segment_shape::rows) return from_lengths(count, [&](std::size_t) { return length; });
  return from_lengths(count, [&](std::size_t index) {
    const double drawn = std::pow(random_fraction(seed, index), -1 / pareto_shape);
    return static_cast<std::uint64_t>(std::min(drawn, max_pareto_length));
  });
}

segment_plan read_offset_file(const std::filesystem::path& path, std::uint64_t key_count,
                              std::optional<key_type> type, std::optional<key_format> format) {
  const key_file numbers = read_key_file(
      path, type, format, {.noun = "offset", .flags = "--offsets-", .text_type = key_type::i64});
  const auto refuse = [&](std::string_view cause) {
    throw std::runtime_error(fmt::format("{}: {}", path.string(), cause));
  };
  if (is_float(numbers.type)) refuse(fmt::format("offsets are whole numbers, not {}", name_of(numbers.type)));

  const std::size_t bytes = size_of(numbers.type);
  offset_list offsets;
  for (std::size_t index = 0; index < numbers.count(); ++index) {
    const std::uint64_t offset = load_bits(&numbers.keys[index * bytes], bytes);
    if (!is_unsigned(numbers.type) && offset >= sign_bit_of(numbers.type)) {
      refuse(fmt::format("offset {} is negative", index));
    }
    if (offset > key_count) {
      refuse(fmt::format("offset {} is {}, but there are only {} keys", index, offset, key_count));
    }
    if (index != 0 && offset < offsets.back()) {
      refuse(fmt::format("offset {} is {}, after {}; offsets are positions, not lengths, and never fall",
                         index, offset, offsets.back()));
    }
    offsets.push_back(offset);
  }
  if (offsets.front() != 0 || offsets.back() != key_count) {
    refuse(fmt::format("the offsets run from {} to {}; to cover the keys they must run from 0 to {}",
                       offsets.front(), offsets.back(), key_count));
  }
  return {.shape = segment_shape::file,
          .file = std::make_shared<offset_file>(offset_file{numbers.name, std::move(offsets)})};
}

}  // namespace lanewise::bench

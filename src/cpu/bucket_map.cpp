// Samples keys and fits the bucket map to them.
#include "cpu/bucket_map.hpp"

#include <algorithm>
#include <bit>
#include <limits>

#include "cpu/kernels.hpp"

namespace lanewise::detail::cpu {

bucket_map::bucket_map(std::span<const std::uint64_t> sample, key_type key) {
  // Far outliers would squeeze all other keys into one cell, so the extremes do not set the range. One more
  // code on either side keeps those extremes apart from a frequent key at the edge.
  const std::size_t outliers = sample.size() / 1024;
  const std::uint64_t max_code = std::numeric_limits<std::uint64_t>::max() >> (64 - 8 * size_of(key));
  low_ = std::max<std::uint64_t>(sample[outliers], 1) - 1;
  high_ = std::min(sample[sample.size() - 1 - outliers], max_code - 1) + 1;
  span_bits_ = static_cast<int>(std::bit_width(high_ - low_));
  const int step_bits = std::clamp(place_bits - span_bits_, 0, fraction_bits);
  half_step_ = (1U << step_bits) / 2;

  fit(sample, false);
  if (!is_crowded()) return;
  const float linear_crowding = crowding_;
  fit(sample, true);
  if (crowding_ > linear_crowding / 2) fit(sample, false);  // the linear scale is quicker to apply
}

void bucket_map::fit(std::span<const std::uint64_t> sample, bool on_logarithmic_scale) {
  logarithmic_ = on_logarithmic_scale;
  cells_.fill(0);
  for (const std::uint64_t& code : sample) {
    std::uint32_t place = 0;
    locate(&code, 1, &place);
    ++cells_[place >> fraction_bits];
  }
  std::uint32_t before = 0;
  std::uint32_t pairs = 0;
  for (std::uint32_t& cell : cells_) {
    const std::uint32_t inside = cell;
    cell = inside << rank_bits | before;
    before += inside;
    pairs += inside * inside;
  }
  crowding_ = static_cast<float>(pairs) / static_cast<float>(before * before);
}

void draw_sample(const item_format& format, const std::byte* keys, std::size_t count,
                 std::span<std::uint64_t> sample, std::uint64_t* spare) {
  // One key from each stretch, at a pseudo-random place, so that periodic input cannot fall in step.
  const std::size_t stretch = count / sample.size();
  std::uint64_t random = count;
  for (std::size_t i = 0; i < sample.size(); ++i) {
    random = random * 6364136223846793005U + 1442695040888963407U;
    sample[i] = i * stretch + (random >> 32) % stretch;
  }

  // Fetching all of them before encoding any lets their cache misses overlap.
  auto* const fetched = reinterpret_cast<std::byte*>(spare);
  with_constant_size(size_of(format.key), [&](auto bytes) {
    for (std::size_t i = 0; i < sample.size(); ++i) {
      std::memcpy(fetched + i * bytes, keys + sample[i] * format.key_stride, bytes);
    }
  });
  encode_keys(format.without_stride(), fetched, sample.size(), sample.data());
  sort_codes(sample.data(), sample.size(), spare);
}

void spread_sample(const item_format& format, const std::byte* keys, std::size_t count,
                   std::span<std::uint64_t> sample) {
  std::uint64_t low = std::numeric_limits<std::uint64_t>::max();
  std::uint64_t high = 0;
  for (std::size_t done = 0; done < count; done += sample.size()) {
    const auto codes = sample.first(std::min(sample.size(), count - done));
    encode_keys(format, keys + done * format.key_stride, codes.size(), codes.data());
    low = std::min(low, std::ranges::min(codes));
    high = std::max(high, std::ranges::max(codes));
  }
  const std::size_t steps = sample.size() - 1;
  for (std::size_t i = 0; i <= steps; ++i) {
    sample[i] = low + (high - low) / steps * i + (high - low) % steps * i / steps;
  }
}

}  // namespace lanewise::detail::cpu

// Decides when quicksort is the faster route, and shares it between two threads.
#include "cpu/quicksort.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <optional>

#include "core/key_order.hpp"
#include "cpu/kernels.hpp"

namespace lanewise::detail::cpu {
namespace {

using code_sample = std::span<const std::uint64_t>;

constexpr std::size_t max_threads = 2;
constexpr std::size_t fixed_passes = 2;           // the split, and finding that a side holds only one key
constexpr std::size_t passes_per_partition = 12;  // quicksort passes that cost as much as one partition

bool has_bare_wide_keys(const item_format& format) {
  return !format.is_stable() && format.key_stride >= sizeof(std::uint32_t);
}

// For floats, the code of the later zero. NaNs aside, the codes below it have one sign.
std::optional<std::uint64_t> sign_change_of(const item_format& format) {
  if (format.key == key_type::f32) return key_order<std::uint32_t>(format.key, format.order).second_zero;
  if (format.key == key_type::f64) return key_order<std::uint64_t>(format.key, format.order).second_zero;
  return std::nullopt;
}

// Floats that are all negative and no NaN are integers in the opposite order, with nothing to reverse
// afterwards.
item_format format_of_side(item_format format, std::uint64_t pivot, bool is_low_side) {
  const std::optional<std::uint64_t> sign_change = sign_change_of(format);
  const bool rises = format.order == ascending;
  if (sign_change && is_low_side == rises && (rises ? pivot <= *sign_change : pivot >= *sign_change)) {
    format.key = format.key == key_type::f32 ? key_type::i32 : key_type::i64;
    format.order = rises ? descending : ascending;
  }
  return format;
}

// The change of sign if that nearly halves the sample. Else its median, or the next code up if nothing would
// be below that.
std::uint64_t pivot_of(const item_format& format, code_sample sample) {
  const std::size_t middle = sample.size() / 2;
  const std::size_t slack = sample.size() / 64;
  const std::optional<std::uint64_t> sign_change = sign_change_of(format);
  if (sign_change && sample[middle - slack] < *sign_change && *sign_change <= sample[middle + slack])
    return *sign_change;
  const std::uint64_t median = sample[middle];
  return median == sample.front() && median != sample.back() ? median + 1 : median;
}

// Returns how many keys are below the pivot, and now at the start of `target`.
std::size_t split_with_pair(const item_format& format, const std::byte* keys, std::size_t count,
                            std::uint64_t pivot, std::byte* target, const team& pair) {
  const std::size_t key_bytes = format.key_stride;
  std::array<range, 2> lows;
  pair.split({0, count}, [&](std::size_t member, range half) {
    const std::size_t offset = half.begin * key_bytes;
    const std::size_t low_count = split_keys(format, keys + offset, half.size(), pivot, target + offset);
    lows[member - pair.members().begin] = {half.begin, half.begin + low_count};
  });

  // The first half's high keys lie between the two runs of low ones: swap the ends of that stretch.
  const std::size_t misplaced = std::min(lows[1].begin - lows[0].end, lows[1].size());
  std::byte* const highs = target + lows[0].end * key_bytes;
  std::byte* const last_lows = target + (lows[1].end - misplaced) * key_bytes;
  pair.split({0, misplaced * key_bytes}, [&](std::size_t, range bytes) {
    std::swap_ranges(highs + bytes.begin, highs + bytes.end, last_lows + bytes.begin);
  });
  return lows[0].size() + lows[1].size();
}

}  // namespace

bool prefers_quicksort(const item_format& format, code_sample sample, const bucket_map& map,
                       std::size_t threads) {
  if (!has_bare_wide_keys(format)) return false;
  std::size_t repeats = 0;
  for (std::size_t i = 1; i < sample.size(); ++i) repeats += sample[i] == sample[i - 1] ? 1 : 0;

  if (threads > max_threads) {  // leaving threads idle pays only if a few passes separate all distinct keys
    const auto passes = fixed_passes + static_cast<std::size_t>(std::bit_width(sample.size() - repeats));
    return repeats > sample.size() / 2 && passes * threads <= passes_per_partition * max_threads;
  }
  // The partition wins only with narrow vectors and distinct keys; for 32 bits, only if one round suffices.
  return vector_bytes() >= wide_vector_bytes || repeats > sample.size() / 32 ||
         (format.key_stride == sizeof(std::uint32_t) && map.is_crowded());
}

bool has_common_keys(const item_format& format, const std::byte* keys, std::size_t count) {
  if (!has_bare_wide_keys(format) || count < min_quicksort_items) return false;
  // With two or three common keys about half of the probes repeat the one before; with hundreds, next to
  // none.
  constexpr std::size_t probes = 48;
  constexpr std::size_t min_repeats = 6;
  const std::size_t gap = count / (probes + 1) * format.key_stride;
  std::size_t repeats = 0;
  with_constant_size(format.key_stride, [&](auto bytes) {
    for (std::size_t i = 0; i < probes; ++i)
      repeats += std::memcmp(keys + i * gap, keys + (i + 1) * gap, bytes) == 0;
  });
  return repeats >= min_repeats;
}

void quicksort(const item_format& format, const std::byte* keys, std::size_t count, std::byte* target,
               code_sample sample, const team& workers) {
  if (workers.size() < max_threads) {
    copy_items(format, {.keys = keys}, {0, count}, {.keys = target});
    return quicksort_keys(format, target, count);
  }
  const team pair = workers.first(max_threads);
  const std::uint64_t pivot = pivot_of(format, sample);
  const std::size_t low_count = split_with_pair(format, keys, count, pivot, target, pair);
  pair.run([&](std::size_t member) {
    const bool is_low_side = member == pair.members().begin;
    const range side = is_low_side ? range{0, low_count} : range{low_count, count};
    quicksort_keys(format_of_side(format, pivot, is_low_side), target + side.begin * format.key_stride,
                   side.size());
  });
}

}  // namespace lanewise::detail::cpu

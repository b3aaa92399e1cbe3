// The loops over keys, compiled once per instruction set: Highway includes this file again for each.
#include "cpu/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/kernels.cpp"
#include <hwy/foreach_target.h>  // must come before highway.h

#include <hwy/highway.h>

#include "cpu/code_sort-inl.hpp"
#include "cpu/codes-inl.hpp"
#include "cpu/network-inl.hpp"
#include "cpu/quicksort-inl.hpp"
#include "cpu/short_segments-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace lanewise::detail::cpu::HWY_NAMESPACE {

// Codes of narrow keys are widened to 32 bits, so most loops exist in two widths only.
bool has_long_codes(const item_format& format) { return size_of(format.key) == sizeof(std::uint64_t); }

void encode_keys(const item_format& format, const std::byte* keys, std::size_t count, std::uint64_t* codes) {
  encode(format, keys, count, codes);
}

template <class Code>
bool are_sorted(const item_format& format, const std::byte* keys, std::size_t count) {
  std::array<Code, batch_items> codes;
  for (std::size_t first = 0; first + 1 < count; first += batch_items - 1) {  // batches overlap by one key
    const std::size_t size = std::min(batch_items, count - first);
    encode(format, keys + first * format.key_stride, size, codes.data());
    if (find_descent(codes.data(), 1, size) != size) return false;
  }
  return true;
}

bool keys_are_sorted(const item_format& format, const std::byte* keys, std::size_t count) {
  // Equal keys, the commonest sorted range, need no codes.
  if (count < 2 || std::memcmp(keys, keys + format.key_stride, (count - 1) * format.key_stride) == 0)
    return true;
  return (has_long_codes(format) ? are_sorted<std::uint64_t> : are_sorted<std::uint32_t>)(format, keys,
                                                                                          count);
}

template <class Code>
void locate(const item_format& format, const bucket_map& map, const std::byte* keys, std::size_t count,
            std::uint32_t* HWY_RESTRICT places) {
  std::array<Code, batch_items> codes;
  encode(format, keys, count, codes.data());
  map.locate(codes.data(), count, places);
}

void classify_batch(const item_format& format, const bucket_map& map, const std::byte* keys,
                    std::size_t count, std::uint32_t* buckets) {
  (has_long_codes(format) ? locate<std::uint64_t> : locate<std::uint32_t>)(format, map, keys, count, buckets);
  std::fill(buckets + count, buckets + batch_items, 0);  // the last vector must index real cells

  const hn::ScalableTag<std::uint32_t> tag;
  const hn::RebindToSigned<decltype(tag)> index_tag;
  const auto fraction_mask = hn::Set(tag, (1U << bucket_map::fraction_bits) - 1);
  const auto rank_mask = hn::Set(tag, (1U << bucket_map::rank_bits) - 1);
  for (std::size_t i = 0; i < count; i += hn::Lanes(tag)) {
    const auto place = hn::LoadU(tag, buckets + i);
    const auto index = hn::BitCast(index_tag, hn::ShiftRight<bucket_map::fraction_bits>(place));
    const auto cell = hn::GatherIndex(tag, map.cells(), index);
    const auto inside = hn::Mul(hn::ShiftRight<bucket_map::rank_bits>(cell), hn::And(place, fraction_mask));
    const auto rank = hn::Add(hn::And(cell, rank_mask), hn::ShiftRight<bucket_map::fraction_bits>(inside));
    hn::StoreU(hn::ShiftRight<bucket_map::sample_bits_per_bucket>(rank), tag, buckets + i);
  }
}

void sort_codes(std::uint64_t* codes, std::size_t count, std::uint64_t* spare) {
  sort_in_cache(codes, count, spare);
}

template <class Code>
void sort_leaf_as(const item_format& format, const std::byte* keys, std::size_t count, void* work,
                  void* spare, std::byte* target) {
  auto* const codes = static_cast<Code*>(work);
  encode(format, keys, count, codes);
  sort_in_cache(codes, count, static_cast<Code*>(spare));
  decode(format, codes, count, target);
}

void sort_leaf_keys(const item_format& format, const std::byte* keys, std::size_t count, std::uint64_t* work,
                    std::uint64_t* spare, std::byte* target) {
  const auto sort = has_long_codes(format) ? sort_leaf_as<std::uint64_t> : sort_leaf_as<std::uint32_t>;
  sort(format, keys, count, work, spare, target);
}

// Sorts tags: a code with its position appended, which breaks ties as a stable sort must.
void order_leaf(const item_format& format, const std::byte* keys, std::size_t count, std::uint64_t* work,
                std::uint64_t* spare) {
  constexpr int position_bits = 8 * sizeof(leaf_position);
  std::uint64_t* const tags = work;
  encode(format, keys, count, tags);
  const auto bounds = has_long_codes(format) ? bounds_of(tags, count) : code_bounds<std::uint64_t>{0, 0};
  const int dropped_bits = std::max(0, bounds.span_bits() + position_bits - 64);
  for (std::size_t i = 0; i < count; ++i)
    tags[i] = (tags[i] - bounds.low) >> dropped_bits << position_bits | i;
  sort_in_cache(tags, count, spare, position_bits);
  if (dropped_bits == 0) return;

  // The codes did not fit beside a position. Sort each run that tied again, by the bits that were dropped.
  std::uint64_t* const codes = spare;
  for (std::size_t end = 1; end < count; ++end) {
    if ((tags[end] ^ tags[end - 1]) >> position_bits != 0) continue;
    const std::size_t begin = end - 1;
    while (end < count && (tags[end] ^ tags[begin]) >> position_bits == 0) ++end;
    for (std::size_t i = begin; i < end; ++i) {
      std::memcpy(&codes[i], keys + static_cast<leaf_position>(tags[i]) * format.key_stride, sizeof codes[i]);
    }
    encode(format.without_stride(), reinterpret_cast<std::byte*>(codes + begin), end - begin, codes + begin);
    for (std::size_t i = begin; i < end; ++i) {
      const std::uint64_t dropped = (codes[i] - bounds.low) & ((std::uint64_t{1} << dropped_bits) - 1);
      tags[i] = dropped << position_bits | static_cast<leaf_position>(tags[i]);
    }
    sort_in_cache(tags + begin, end - begin, spare, position_bits);
  }
}

void sort_bundle(const item_format& format, const_columns source, const segment_bundle& bundle,
                 columns target) {
  if (has_long_codes(format)) return sort_bundle_as<std::uint64_t>(format, source, bundle, target);
  if (format.is_stable()) return sort_bundle_as<std::uint32_t>(format, source, bundle, target);
  sort_bundle_of_codes(format, source.keys, bundle, target.keys);
}

std::size_t split_keys(const item_format& format, const std::byte* keys, std::size_t count,
                       std::uint64_t pivot, std::byte* target) {
  const auto split = has_long_codes(format) ? split_as<std::uint64_t> : split_as<std::uint32_t>;
  return split(format, keys, count, pivot, target);
}

void quicksort_keys(const item_format& format, std::byte* keys, std::size_t count) {
  (has_long_codes(format) ? quicksort_as<std::uint64_t> : quicksort_as<std::uint32_t>)(format, keys, count);
}

}  // namespace lanewise::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lanewise::detail::cpu {

HWY_EXPORT(vector_bytes);
HWY_EXPORT(encode_keys);
HWY_EXPORT(keys_are_sorted);
HWY_EXPORT(classify_batch);
HWY_EXPORT(sort_codes);
HWY_EXPORT(sort_leaf_keys);
HWY_EXPORT(order_leaf);
HWY_EXPORT(sort_bundle);
HWY_EXPORT(split_keys);
HWY_EXPORT(quicksort_keys);

std::size_t vector_bytes() { return HWY_DYNAMIC_DISPATCH(vector_bytes)(); }

void encode_keys(const item_format& format, const std::byte* keys, std::size_t count, std::uint64_t* codes) {
  HWY_DYNAMIC_DISPATCH(encode_keys)(format, keys, count, codes);
}

bool keys_are_sorted(const item_format& format, const std::byte* keys, std::size_t count) {
  return HWY_DYNAMIC_DISPATCH(keys_are_sorted)(format, keys, count);
}

void classify_batch(const item_format& format, const bucket_map& map, const std::byte* keys,
                    std::size_t count, std::uint32_t* buckets) {
  HWY_DYNAMIC_DISPATCH(classify_batch)(format, map, keys, count, buckets);
}

void sort_codes(std::uint64_t* codes, std::size_t count, std::uint64_t* spare) {
  HWY_DYNAMIC_DISPATCH(sort_codes)(codes, count, spare);
}

void sort_leaf_keys(const item_format& format, const std::byte* keys, std::size_t count, std::uint64_t* work,
                    std::uint64_t* spare, std::byte* target) {
  HWY_DYNAMIC_DISPATCH(sort_leaf_keys)(format, keys, count, work, spare, target);
}

void order_leaf(const item_format& format, const std::byte* keys, std::size_t count, std::uint64_t* work,
                std::uint64_t* spare) {
  HWY_DYNAMIC_DISPATCH(order_leaf)(format, keys, count, work, spare);
}

void sort_bundle(const item_format& format, const_columns source, const segment_bundle& bundle,
                 columns target) {
  HWY_DYNAMIC_DISPATCH(sort_bundle)(format, source, bundle, target);
}

std::size_t split_keys(const item_format& format, const std::byte* keys, std::size_t count,
                       std::uint64_t pivot, std::byte* target) {
  return HWY_DYNAMIC_DISPATCH(split_keys)(format, keys, count, pivot, target);
}

void quicksort_keys(const item_format& format, std::byte* keys, std::size_t count) {
  HWY_DYNAMIC_DISPATCH(quicksort_keys)(format, keys, count);
}

}  // namespace lanewise::detail::cpu
#endif

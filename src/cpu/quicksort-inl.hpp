// Vector quicksort of bare keys as they are, with no pass to encode or decode them. Included by kernels.cpp
// once per target, after codes-inl.hpp and code_sort-inl.hpp.

#include <hwy/highway.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <type_traits>

#include "core/key_order.hpp"
#include "cpu/kernels.hpp"

HWY_BEFORE_NAMESPACE();
namespace lanewise::detail::cpu::HWY_NAMESPACE {

template <class Bits>
struct key_batch {
  std::array<Bits, batch_items> keys;
  std::array<Bits, batch_items> codes;
  std::size_t size;
};

/// Writes the keys with codes below `pivot` to the start of `gap`, the others to its end, and shrinks it.
template <class Bits>
void distribute(const key_batch<Bits>& batch, Bits pivot, Bits* target, range& gap) {
  // Whole vectors are stored here, so that nothing spills over keys in `target` that are still unread.
  std::array<Bits, batch_items> lows;
  std::array<Bits, batch_items> highs;
  const hn::ScalableTag<Bits> tag;
  const std::size_t count = batch.size;
  std::size_t low_count = 0;
  std::size_t i = 0;
  for (; i + hn::Lanes(tag) <= count; i += hn::Lanes(tag)) {
    const auto keys = hn::LoadU(tag, &batch.keys[i]);
    const auto is_low = hn::Lt(hn::LoadU(tag, &batch.codes[i]), hn::Set(tag, pivot));
    hn::StoreU(hn::Compress(keys, is_low), tag, &lows[low_count]);
    hn::StoreU(hn::CompressNot(keys, is_low), tag, &highs[i - low_count]);
    low_count += hn::CountTrue(tag, is_low);
  }
  for (; i < count; ++i) {
    lows[low_count] = highs[i - low_count] = batch.keys[i];
    low_count += batch.codes[i] < pivot ? 1 : 0;
  }
  std::copy_n(lows.begin(), low_count, target + gap.begin);
  gap = {gap.begin + low_count, gap.end - (count - low_count)};
  std::copy_n(highs.begin(), count - low_count, target + gap.end);
}

template <class Bits>
std::size_t split_as(const item_format& format, const std::byte* keys, std::size_t count, std::uint64_t pivot,
                     std::byte* target) {
  range unread{0, count};
  range gap{0, count};
  const auto read = [&](key_batch<Bits>& batch, bool from_front) {
    batch.size = std::min(batch_items, unread.size());
    const std::byte* const first =
        keys + (from_front ? unread.begin : unread.end - batch.size) * sizeof(Bits);
    unread = from_front ? range{unread.begin + batch.size, unread.end}
                        : range{unread.begin, unread.end - batch.size};
    std::memcpy(batch.keys.data(), first, batch.size * sizeof(Bits));
    encode(format, first, batch.size, batch.codes.data());
  };
  const auto write = [&](const key_batch<Bits>& batch) {
    distribute(batch, static_cast<Bits>(pivot), reinterpret_cast<Bits*>(target), gap);
  };

  // With two batches held back, and each next one read from the tighter end, both ends have room for it.
  key_batch<Bits> front;
  key_batch<Bits> back;
  key_batch<Bits> next;
  read(front, true);
  read(back, false);
  while (unread.size() != 0) {
    read(next, unread.begin - gap.begin <= gap.end - unread.end);
    write(next);
  }
  write(front);
  write(back);
  return gap.begin;
}

/// Floats are sorted as signed integers, because vqsort's own float order is not total.
template <class Bits>
void quicksort_as(const item_format& format, std::byte* bytes, std::size_t count) {
  if (count == 0) return;
  auto* const keys = reinterpret_cast<Bits*>(bytes);
  if (format.key == key_type_of<Bits>) return vqsort(keys, count, format.order);
  vqsort(reinterpret_cast<std::make_signed_t<Bits>*>(keys), count, format.order);
  const key_order<Bits> order(format.key, format.order);
  if (!order.is_float() || keys[0] == keys[count - 1]) return;

  // That leaves the negative floats backwards. Once they are reversed, only their NaNs are at the wrong end.
  Bits* const end = keys + count;
  const bool negatives_first = format.order == ascending;
  Bits* const sign_change =
      std::partition_point(keys, end, [&](Bits key) { return (key >= order.sign_bit) == negatives_first; });
  std::reverse(negatives_first ? keys : sign_change, negatives_first ? sign_change : end);

  const Bits first_code = order.encode(keys[0]);
  if (first_code <= order.encode(end[-1])) return;
  std::rotate(
      keys, std::partition_point(keys, end, [&](Bits key) { return order.encode(key) >= first_code; }), end);
}

}  // namespace lanewise::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

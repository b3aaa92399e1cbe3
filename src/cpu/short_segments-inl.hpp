// Sorts a bundle of short segments. All but the network itself runs over the whole bundle, in loops that know
// nothing of segments. Included by kernels.cpp once per target, after network-inl.hpp.

#include <hwy/highway.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

#include "cpu/kernels.hpp"

HWY_BEFORE_NAMESPACE();
namespace lanewise::detail::cpu::HWY_NAMESPACE {

using bundle_numbers = std::array<std::uint32_t, max_bundle_items + network_block>;

/// Whether the codes fall only between segments.
template <class Code>
bool is_each_sorted(const segment_bundle& bundle, const Code* codes) {
  const std::uint16_t* start = bundle.starts.data();
  for (std::size_t fall = 0; (fall = find_descent(codes, fall + 1, bundle.size())) < bundle.size();) {
    while (*start < fall) ++start;
    if (*start != fall) return false;
  }
  return true;
}

inline void sort_each(const segment_bundle& bundle, bundle_numbers& numbers, bundle_numbers& sorted) {
  std::fill_n(&numbers[bundle.size()], network_block, 0);  // the last block reads these
  // One vector is quicker than a block, but only where the choice between them is predictable.
  const std::size_t max_in_one_vector =
      bundle.size() <= bundle.segments * network_lanes / 2 ? network_lanes : 0;
  for (std::size_t index = 0; index < bundle.segments; ++index) {
    const std::size_t start = bundle.starts[index];
    const std::size_t count = bundle.starts[index + 1] - start;
    if (count <= max_in_one_vector) {
      hn::StoreU(sort_lanes(load_padded(&numbers[start], 0, count)), network_tag{}, &sorted[start]);
    } else {
      network_sort(&numbers[start], count, &sorted[start]);
    }
  }
}

/// Finds the stable order by sorting tags: the leading bits in which the codes differ, with the position
/// appended. A tag has 32 bits whatever the key's width.
template <class Code>
class bundle_order {
 public:
  bundle_order(const Code* codes, const segment_bundle& bundle) : codes_(codes) {
    const std::size_t count = bundle.size();
    const tagger tag_of(bounds_of(codes, count));
    for (std::uint32_t i = 0; i < count; ++i) unsorted_[i] = tag_of(codes[i], i);
    sort_each(bundle, unsorted_, tags_);

    const std::uint16_t* segment_end = bundle.starts.data();
    for (std::size_t tie = 0; tag_of.dropped_bits != 0 && (tie = find_tie(tie + 1, count)) < count;) {
      while (*segment_end < tie) ++segment_end;
      if (*segment_end != tie) tie = settle(tie - 1, *segment_end);
    }
    for (std::size_t i = 0; i < count; ++i) tags_[i] &= position_mask;
  }

  [[nodiscard]] const std::uint32_t* positions() const { return tags_.data(); }

 private:
  static constexpr std::uint32_t position_mask = max_bundle_items - 1;
  static constexpr int position_bits = std::bit_width(position_mask);

  struct tagger {
    Code low;
    int dropped_bits;

    explicit tagger(code_bounds<Code> bounds)
        : low(bounds.low), dropped_bits(std::max(0, bounds.span_bits() + position_bits - 32)) {}

    std::uint32_t operator()(Code code, std::uint32_t position) const {
      return static_cast<std::uint32_t>((code - low) >> dropped_bits) << position_bits | position;
    }
  };

  [[nodiscard]] Code code_at(std::size_t i) const { return codes_[tags_[i] & position_mask]; }
  [[nodiscard]] bool ties(std::size_t i) const { return (tags_[i] ^ tags_[i - 1]) <= position_mask; }

  // The first place from `i` whose tag has the same leading bits as the one before; else `end` or more.
  [[nodiscard]] std::size_t find_tie(std::size_t i, std::size_t end) const {
    const network_tag tag;
    for (; i + network_lanes <= end; i += network_lanes) {
      const auto difference = hn::Xor(hn::LoadU(tag, &tags_[i]), hn::LoadU(tag, &tags_[i - 1]));
      const auto tied = hn::Eq(hn::ShiftRight<position_bits>(difference), hn::Zero(tag));
      if (!hn::AllFalse(tag, tied)) return i + static_cast<std::size_t>(hn::FindFirstTrue(tag, tied));
    }
    while (i < end && !ties(i)) ++i;
    return i;
  }

  // Orders the run of tied tags that starts at `begin`, and returns its end. New tags cover the run's own
  // narrower span, so 64-bit codes are used up after three more rounds.
  std::size_t settle(std::size_t begin, std::size_t limit) {
    std::size_t end = begin + 1;
    bool falls = false;
    for (; end < limit && ties(end); ++end) falls |= code_at(end) < code_at(end - 1);
    if (!falls) return end;

    code_bounds<Code> bounds{code_at(begin), code_at(begin)};
    for (std::size_t i = begin; i < end; ++i)
      bounds = {std::min(bounds.low, code_at(i)), std::max(bounds.high, code_at(i))};
    const tagger tag_of(bounds);
    for (std::size_t i = begin; i < end; ++i) unsorted_[i] = tag_of(code_at(i), tags_[i] & position_mask);
    network_sort(&unsorted_[begin], end - begin, spare_.data());
    std::copy_n(spare_.begin(), end - begin, &tags_[begin]);
    for (std::size_t tie = begin; tag_of.dropped_bits != 0 && (tie = find_tie(tie + 1, end)) < end;) {
      tie = settle(tie - 1, end);
    }
    return end;
  }

  const Code* codes_;
  bundle_numbers unsorted_;
  bundle_numbers tags_;
  bundle_numbers spare_;
};

template <class Code>
void sort_bundle_as(const item_format& format, const_columns source, const segment_bundle& bundle,
                    columns target) {
  std::array<Code, max_bundle_items> codes;
  encode(format, source.keys, bundle.size(), codes.data());
  if (is_each_sorted(bundle, codes.data())) return copy_items(format, source, {0, bundle.size()}, target);
  const bundle_order<Code> order(codes.data(), bundle);
  gather_items<std::uint32_t>(format, source, order.positions(), bundle.size(), target);
}

/// Bare keys of up to 32 bits need no tags.
inline void sort_bundle_of_codes(const item_format& format, const std::byte* keys,
                                 const segment_bundle& bundle, std::byte* target) {
  bundle_numbers codes;
  bundle_numbers sorted;
  encode(format, keys, bundle.size(), codes.data());
  if (is_each_sorted(bundle, codes.data())) return decode(format, codes.data(), bundle.size(), target);
  sort_each(bundle, codes, sorted);
  decode(format, sorted.data(), bundle.size(), target);
}

}  // namespace lanewise::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

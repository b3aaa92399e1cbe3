// The items of a sort as columns of bytes, so that one engine serves every kind, key type and value type.
#pragma once

#include <hwy/cache_control.h>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "core/sort_job.hpp"

namespace lanewise::detail::cpu {

struct item_format {
  sort_kind kind;
  key_type key;
  sort_order order;
  std::size_t key_stride;   // a record is a key with a long stride, and has no value column
  std::size_t value_bytes;  // zero if there is no value column

  explicit item_format(const sort_job& job)
      : kind(job.kind),
        key(job.key),
        order(job.order),
        key_stride(kind == sort_kind::records ? job.value_bytes : size_of(key)),
        value_bytes(kind == sort_kind::pairs || kind == sort_kind::indices ? job.value_bytes : 0) {}

  [[nodiscard]] bool is_stable() const { return kind != sort_kind::keys; }
  [[nodiscard]] std::size_t item_bytes() const { return key_stride + value_bytes; }

  /// The format of keys that were copied out of their records.
  [[nodiscard]] item_format without_stride() const {
    item_format packed = *this;
    packed.key_stride = size_of(key);
    return packed;
  }
};

/// As a source, null values stand for each item's own position. As a target, a null column is not wanted.
template <class Byte>
struct basic_columns {
  Byte* keys = nullptr;
  Byte* values = nullptr;

  [[nodiscard]] basic_columns at(const item_format& format, std::size_t position) const {
    return {keys ? keys + position * format.key_stride : nullptr,
            values ? values + position * format.value_bytes : nullptr};
  }

  operator basic_columns<const std::byte>() const
    requires(!std::is_const_v<Byte>)
  {
    return {keys, values};
  }
};

using columns = basic_columns<std::byte>;
using const_columns = basic_columns<const std::byte>;

inline const_columns input_of(const sort_job& job) {
  const auto* const values = static_cast<const std::byte*>(job.values_in);
  if (job.kind == sort_kind::records) return {.keys = values};
  return {static_cast<const std::byte*>(job.keys_in), values};
}

inline columns output_of(const sort_job& job) {
  auto* const values = static_cast<std::byte*>(job.values_out);
  if (job.kind == sort_kind::records) return {.keys = values};
  return {static_cast<std::byte*>(job.keys_out), values};
}

/// The positions from `begin` up to, but without, `end`.
struct range {
  std::size_t begin = 0;
  std::size_t end = 0;

  [[nodiscard]] std::size_t size() const { return end - begin; }

  /// One of `parts` consecutive ranges of nearly equal size.
  [[nodiscard]] range part(std::size_t index, std::size_t parts) const {
    return {begin + size() * index / parts, begin + size() * (index + 1) / parts};
  }
};

/// Calls `visit(bytes)`, with a compile-time constant for the common sizes: a `memcpy` of that many bytes
/// is then a single move at any alignment.
template <std::size_t Candidate = 16, class Visit>
void with_constant_size(std::size_t bytes, const Visit& visit) {
  if (bytes == Candidate) {
    visit(std::integral_constant<std::size_t, Candidate>{});
  } else if constexpr (Candidate == 0) {
    visit(bytes);
  } else {
    with_constant_size<Candidate / 2>(bytes, visit);
  }
}

/// Copies `items` of `source` to the start of `target`. A column that is already there is left alone.
void copy_items(const item_format& format, const_columns source, range items, columns target);

/// Makes item i of `target` a copy of item `static_cast<Position>(order[i])` of `source`.
template <class Position, class Entry>
void gather_items(const item_format& format, const_columns source, const Entry* order, std::size_t count,
                  columns target) {
  constexpr std::size_t step = 8;
  constexpr std::size_t items_ahead = 2048;  // in place, those are the next bundle of short segments
  const auto gather_column = [=](const std::byte* from, std::byte* to, std::size_t column_bytes) {
    if (to == nullptr) return;
    with_constant_size(column_bytes, [=](auto bytes) {
      const auto move = [=](std::size_t i) {
        std::memcpy(to + i * bytes, from + static_cast<Position>(order[i]) * bytes, bytes);
      };
      std::size_t i = 0;
      for (; i + step <= count; i += step) {
        hwy::Prefetch(to + (i + items_ahead) * bytes);
#pragma GCC unroll 8
        for (std::size_t offset = 0; offset < step; ++offset) move(i + offset);
      }
      for (; i < count; ++i) move(i);
    });
  };
  gather_column(source.keys, target.keys, format.key_stride);
  gather_column(source.values, target.values, format.value_bytes);
}

}  // namespace lanewise::detail::cpu

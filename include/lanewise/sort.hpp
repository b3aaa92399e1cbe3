// Sorting: keys alone, keys with values, indices, and records. NaNs of either sign are the largest keys.
// A form with outputs leaves its inputs alone.
#pragma once

#include <concepts>
#include <cstddef>
#include <type_traits>

#include "lanewise/context.hpp"
#include "lanewise/keys.hpp"
#include "lanewise/sort_request.hpp"
#include "lanewise/span.hpp"

namespace lanewise {

namespace detail {

template <class Key>
constexpr sort_types types_for_keys(sort_kind kind = sort_kind::keys) {
  static_assert(key<Key>,
                "Keys must be integers or floats of at most 64 bits. For structs, use sort_records.");
  return {.kind = kind, .key = key_type_of<Key>};
}

template <class Key, class Value>
constexpr sort_types types_for(sort_kind kind) {
  static_assert(std::is_trivially_copyable_v<Value>, "Values and records must be trivially copyable.");
  sort_types types = types_for_keys<Key>(kind);
  types.value_bytes = sizeof(Value);
  return types;
}

template <class Key, class Index>
constexpr sort_types types_for_indices() {
  static_assert(std::integral<Index> && (sizeof(Index) == 4 || sizeof(Index) == 8),
                "Indices must be integers of 32 or 64 bits.");
  sort_types types = types_for<Key, Index>(sort_kind::indices);
  types.signed_indices = std::is_signed_v<Index>;
  return types;
}

template <class Key, class Record>
constexpr sort_types types_for_records() {
  static_assert(sizeof(Record) % sizeof(Key) == 0, "A record's size must be a multiple of its key's.");
  return types_for<Key, Record>(sort_kind::records);
}

}  // namespace detail

/// Orders bit patterns, so the result is unique: -0 comes before +0, and descending is the exact reverse.
template <array Keys, writable_array Out>
  requires array_of<Out, value_t<Keys>>
void sort(const context& where, const Keys& keys, Out&& out, const sort_options& options = {}) {
  run_sort(where, {.types = detail::types_for_keys<value_t<Keys>>(), .keys_in = keys, .keys_out = out},
           options);
}

template <writable_array Keys>
void sort(const context& where, Keys&& keys, const sort_options& options = {}) {
  lanewise::sort(where, keys, keys, options);
}

/// Stable in both directions. -0 equals +0, and all NaNs are equal.
template <array Keys, array Values, writable_array KeysOut, writable_array ValuesOut>
  requires array_of<KeysOut, value_t<Keys>> && array_of<ValuesOut, value_t<Values>>
void sort_by_key(const context& where, const Keys& keys, const Values& values, KeysOut&& keys_out,
                 ValuesOut&& values_out, const sort_options& options = {}) {
  constexpr sort_types types = detail::types_for<value_t<Keys>, value_t<Values>>(sort_kind::pairs);
  run_sort(where, {types, keys, keys_out, values, values_out}, options);
}

template <writable_array Keys, writable_array Values>
void sort_by_key(const context& where, Keys&& keys, Values&& values, const sort_options& options = {}) {
  lanewise::sort_by_key(where, keys, values, keys, values, options);
}

/// Writes the positions of the keys in the order of `sort_by_key`. They count from the start of the array,
/// except with `rows`, where they count from the start of the row.
template <array Keys, writable_array Indices>
void argsort(const context& where, const Keys& keys, Indices&& indices, const sort_options& options = {}) {
  constexpr sort_types types = detail::types_for_indices<value_t<Keys>, value_t<Indices>>();
  run_sort(where, {.types = types, .keys_in = keys, .values_out = indices}, options);
}

/// Sorts structs whose first member is a `Key`, in the order of `sort_by_key`.
template <class Key, array Records, writable_array Out>
  requires array_of<Out, value_t<Records>>
void sort_records(const context& where, const Records& records, Out&& out, const sort_options& options = {}) {
  constexpr sort_types types = detail::types_for_records<Key, value_t<Records>>();
  run_sort(where, {.types = types, .values_in = records, .values_out = out}, options);
}

template <class Key, writable_array Records>
void sort_records(const context& where, Records&& records, const sort_options& options = {}) {
  lanewise::sort_records<Key>(where, records, records, options);
}

// The size of `sort_options::scratch` for each operation. None of these touches the device.

template <class Key>
[[nodiscard]] std::size_t sort_scratch_bytes(const context& where, std::size_t count,
                                             const sort_options& options = {}) {
  return scratch_bytes(where, detail::types_for_keys<Key>(), count, options);
}

template <class Key, class Value>
[[nodiscard]] std::size_t sort_by_key_scratch_bytes(const context& where, std::size_t count,
                                                    const sort_options& options = {}) {
  return scratch_bytes(where, detail::types_for<Key, Value>(sort_kind::pairs), count, options);
}

template <class Key, class Index>
[[nodiscard]] std::size_t argsort_scratch_bytes(const context& where, std::size_t count,
                                                const sort_options& options = {}) {
  return scratch_bytes(where, detail::types_for_indices<Key, Index>(), count, options);
}

template <class Key, class Record>
[[nodiscard]] std::size_t sort_records_scratch_bytes(const context& where, std::size_t count,
                                                     const sort_options& options = {}) {
  return scratch_bytes(where, detail::types_for_records<Key, Record>(), count, options);
}

}  // namespace lanewise

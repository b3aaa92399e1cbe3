// Batched search in sorted keys, and the CDF of a sample. Keys compare as in `argsort`: -0 equals +0, and
// NaNs are equal to each other and above everything else.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "lanewise/context.hpp"
#include "lanewise/keys.hpp"
#include "lanewise/search_request.hpp"
#include "lanewise/search_view.hpp"
#include "lanewise/span.hpp"

namespace lanewise {
namespace detail {

template <class Key>
constexpr key_type searchable_type() {
  static_assert(key<Key>, "Keys must be integers or floats of at most 64 bits.");
  return key_type_of<Key>;
}

template <search_kind Kind, class Results>
search_request request_for(span<const void> queries, Results& results, std::uint64_t buckets = 0) {
  using result = value_t<Results>;
  if constexpr (Kind == search_kind::cdf) {
    static_assert(one_of<result, float, double>, "A CDF's values must be float or double.");
  } else {
    static_assert(std::integral<result> && (sizeof(result) == 4 || sizeof(result) == 8),
                  "Positions and buckets must be integers of 32 or 64 bits.");
  }
  return {Kind, queries, results, sizeof(result), std::is_signed_v<result>, buckets};
}

template <class Key>
index_view<code_for<Key>> view_of(const search_table& table) {
  using code = code_for<Key>;
  return {static_cast<const code*>(table.codes()), table.shape(), search_codec<code>(key_type_of<Key>)};
}

}  // namespace detail

/// For each query, the number of keys below it.
template <array Sorted, array_of<value_t<Sorted>> Queries, writable_array Positions>
void lower_bound(const context& where, const Sorted& sorted, const Queries& queries, Positions&& positions,
                 const search_options& options = {}) {
  run_search(where, detail::searchable_type<value_t<Sorted>>(), sorted,
             detail::request_for<search_kind::lower_bound>(queries, positions), options);
}

/// For each query, the number of keys up to and including it.
template <array Sorted, array_of<value_t<Sorted>> Queries, writable_array Positions>
void upper_bound(const context& where, const Sorted& sorted, const Queries& queries, Positions&& positions,
                 const search_options& options = {}) {
  run_search(where, detail::searchable_type<value_t<Sorted>>(), sorted,
             detail::request_for<search_kind::upper_bound>(queries, positions), options);
}

template <class Key>
[[nodiscard]] std::size_t search_scratch_bytes(const context& where, std::size_t count, std::size_t queries) {
  return search_scratch_bytes(where, detail::searchable_type<Key>(), count, queries);
}

/// Sorted keys, copied into a layout that is quick to search. Positions are in the sorted order.
template <class Key>
class search_index {
 public:
  template <array_of<Key> Sorted>
  search_index(const context& where, const Sorted& sorted, const index_options& options = {})
      : table_(where, detail::searchable_type<Key>(), sorted, options) {}

  /// Takes as many other keys, without allocating. Views stay valid.
  template <array_of<Key> Sorted>
  void rebuild(const context& where, const Sorted& sorted) {
    table_.rebuild(where, sorted);
  }

  template <array_of<Key> Queries, writable_array Positions>
  void lower_bound(const context& where, const Queries& queries, Positions&& positions) const {
    table_.search(where, detail::request_for<search_kind::lower_bound>(queries, positions));
  }

  template <array_of<Key> Queries, writable_array Positions>
  void upper_bound(const context& where, const Queries& queries, Positions&& positions) const {
    table_.search(where, detail::request_for<search_kind::upper_bound>(queries, positions));
  }

  [[nodiscard]] std::size_t size() const { return table_.shape().count; }
  [[nodiscard]] search_layout layout() const { return table_.shape().layout; }
  [[nodiscard]] search_view<Key> view() const { return {detail::view_of<Key>(table_)}; }

 private:
  search_table table_;
};

/// The piecewise linear CDF through at least two finite samples, which come in any order.
template <class Key>
class sample_cdf {
 public:
  /// With `options.draw`, the keys are a population, and the sample includes its least and greatest key.
  template <array_of<Key> Samples>
  sample_cdf(const context& where, const Samples& samples, const sample_options& options = {})
      : table_(where, detail::searchable_type<Key>(), samples, options) {}

  /// Takes as many other samples, or another population of any size, without allocating. Views stay valid.
  template <array_of<Key> Samples>
  void rebuild(const context& where, const Samples& samples) {
    table_.rebuild(where, samples);
  }

  /// 0 below the least sample, 1 from the greatest, and NaN for NaN.
  template <array_of<Key> Queries, writable_array Values>
  void evaluate(const context& where, const Queries& queries, Values&& values) const {
    table_.search(where, detail::request_for<search_kind::cdf>(queries, values));
  }

  /// min(floor(cdf * count), count - 1), with NaN in the last bucket.
  template <array_of<Key> Queries, writable_array Buckets>
  void bucket(const context& where, const Queries& queries, std::uint64_t count, Buckets&& buckets) const {
    table_.search(where, detail::request_for<search_kind::bucket>(queries, buckets, count));
  }

  /// The number of samples.
  [[nodiscard]] std::size_t size() const { return table_.shape().count; }
  [[nodiscard]] cdf_view<Key> view() const {
    return {detail::view_of<Key>(table_), detail::cdf_curve::through(size())};
  }

 private:
  search_table table_;
};

template <array Sorted>
search_index(const context&, const Sorted&, const index_options& = {}) -> search_index<value_t<Sorted>>;

template <array Samples>
sample_cdf(const context&, const Samples&, const sample_options& = {}) -> sample_cdf<value_t<Samples>>;

}  // namespace lanewise

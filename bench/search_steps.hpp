// How a search's keys are drawn and its results are checked, on host and device alike. The check shares no
// code with any search: it only looks at the keys on either side of a result.
#pragma once

#include <cstdint>

#include "items.hpp"
#include "lanewise/search_request.hpp"

namespace lanewise::bench {

/// Writes one key: the recipe's, or one of `population` given keys at random.
struct draw_step {
  item_array items;
  key_source source;
  std::uint64_t population = 0;

  LANEWISE_BENCH_PORTABLE tally operator()(std::uint64_t index) const {
    const std::size_t key_bytes = size_of(items.type);
    const std::uint64_t choice = scramble(scramble(source.recipe.seed) + index);
    store_bits(items.key_at(index), key_bytes,
               population == 0 ? source.recipe.bits(index)
                               : load_bits(source.given_keys + choice % population * key_bytes, key_bytes));
    return {};
  }
};

/// Checks one query's result: a 32-bit lower bound, a CDF in a double, or one of `table.count - 1` buckets.
struct answer_step {
  item_array items;  // the queries
  item_array table;
  const std::byte* results = nullptr;
  search_kind kind = search_kind::lower_bound;

  LANEWISE_BENCH_PORTABLE tally operator()(std::uint64_t index) const {
    return {.misplaced = is_right(index) ? 0U : 1U};
  }

 private:
  static LANEWISE_BENCH_PORTABLE std::uint64_t rank_at(const item_array& keys, std::uint64_t index) {
    return rank_of(keys.type, load_bits(keys.key_at(index), size_of(keys.type)), order_rule::stable);
  }

  [[nodiscard]] LANEWISE_BENCH_PORTABLE bool is_right(std::uint64_t index) const {
    const std::uint64_t query = rank_at(items, index);
    if (kind == search_kind::cdf) {
      const double cdf = reinterpret_cast<const double*>(results)[index];
      return cdf >= 0 && cdf <= 1 &&
             is_near(query, static_cast<std::uint64_t>(cdf * double(table.count - 1)));
    }
    const std::uint64_t result = load_bits(results + 4 * index, 4);
    if (kind == search_kind::bucket) return is_near(query, result);
    return result <= table.count && (result == 0 || rank_at(table, result - 1) < query) &&
           (result == table.count || query <= rank_at(table, result));
  }

  // Whether the query lies in this gap between samples, or in the next one to which rounding may lead.
  [[nodiscard]] LANEWISE_BENCH_PORTABLE bool is_near(std::uint64_t query, std::uint64_t gap) const {
    return gap < table.count && (gap < 2 || rank_at(table, gap - 1) <= query) &&
           (gap + 3 >= table.count || query < rank_at(table, gap + 2));
  }
};

}  // namespace lanewise::bench

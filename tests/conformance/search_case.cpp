// The reference compares keys as long doubles, which hold every key and every difference of integers exactly.
#include "search_case.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

#include "distributions.hpp"
#include "key_shapes.hpp"
#include "target.hpp"

namespace lanewise::test {
namespace {

using number = long double;
static_assert(std::numeric_limits<number>::digits >= 64);

number value_of(key_type type, std::uint64_t key) {
  const int spare_bits = 64 - bench::width_of(type);
  if (bench::is_unsigned(type)) return key;
  if (!bench::is_float(type)) return static_cast<std::int64_t>(key << spare_bits) >> spare_bits;
  if (type == key_type::f64) return std::bit_cast<double>(key);
  if (type != key_type::f16)
    return std::bit_cast<float>(static_cast<std::uint32_t>(key << (spare_bits - 32)));
  const int exponent = static_cast<int>(key >> 10 & 31);
  const auto mantissa = static_cast<number>(key & 1023);
  const number special = mantissa == 0 ? HUGE_VALL : NAN;
  const number finite =
      exponent == 0 ? std::ldexp(mantissa, -24) : std::ldexp(1024 + mantissa, exponent - 25);
  return (key >> 15 != 0 ? -1 : 1) * (exponent == 31 ? special : finite);
}

bool precedes(number left, number right) { return left < right || (std::isnan(right) && !std::isnan(left)); }

std::vector<number> values_of(key_type type, const std::vector<std::uint64_t>& keys) {
  std::vector<number> values(keys.size());
  std::ranges::transform(keys, values.begin(), [type](std::uint64_t key) { return value_of(type, key); });
  return values;
}

void sort_by_value(key_type type, std::vector<std::uint64_t>& keys) {
  std::ranges::sort(keys, precedes, [type](std::uint64_t key) { return value_of(type, key); });
}

number reference_cdf(const std::vector<number>& samples, number query) {
  if (std::isnan(query)) return query;
  if (query < samples.front()) return 0;
  if (query >= samples.back()) return 1;
  const auto next = std::ranges::upper_bound(samples, query);
  const number within = (query - next[-1]) / (next[0] - next[-1]);
  return (static_cast<number>(next - samples.begin() - 1) + within) / static_cast<number>(samples.size() - 1);
}

bool is_close(number actual, number expected, number error) {
  return std::isnan(expected) ? std::isnan(actual) : std::abs(actual - expected) <= error;
}

}  // namespace

search_case::search_case(key_type type, std::string_view shape, std::size_t count, std::size_t queries,
                         placement place)
    : name_(std::to_string(count) + " " + std::string(bench::name_of(type)) + " keys, " + std::string(shape)),
      type_(type),
      place_(place),
      unsorted_(make_keys(shape, type, count + queries, base_seed() + count)),
      queries_(unsorted_.begin() + static_cast<std::ptrdiff_t>(count), unsorted_.end()) {
  unsorted_.resize(count);
  sorted_ = unsorted_;
  sort_by_value(type, sorted_);

  const words special = make_keys("special_values", type, queries, base_seed());
  const std::uint64_t all_ones = ~std::uint64_t{0} >> (64 - bench::width_of(type));
  for (std::size_t i = 0; i < queries; ++i) {
    const std::size_t position = i < 16 ? (i < 8 ? 0 : count - 1) : bench::scramble(i);
    if (i % 4 != 3 && count != 0) queries_[i] = (sorted_[position % count] + i % 4 - 1) & all_ones;
    if (i % 8 == 7) queries_[i] = special[i];
  }
  find_bounds();
}

search_case& search_case::with_rising_queries() {
  sort_by_value(type_, queries_);
  const std::size_t count = queries_.size();
  for (std::size_t i = 333; i + 70 < count; i += count / 7) std::swap(queries_[i], queries_[i + 70]);
  find_bounds();
  return *this;
}

search_case& search_case::with_thinning_queries() {
  sort_by_value(type_, queries_);
  const auto last = static_cast<double>(queries_.size() - 1);
  for (std::size_t i = queries_.size(); i-- > 0;) {
    queries_[i] = queries_[static_cast<std::size_t>(last * std::pow(static_cast<double>(i) / last, 100))];
  }
  return with_rising_queries();
}

void search_case::find_bounds() {
  lower_.clear();
  upper_.clear();
  const std::vector<number> table = values_of(type_, sorted_);
  for (const number query : values_of(type_, queries_)) {
    const auto [first, last] = std::equal_range(table.begin(), table.end(), query, precedes);
    lower_.push_back(first - table.begin());
    upper_.push_back(last - table.begin());
  }
}

guarded_array search_case::place(const context& where, std::size_t count, std::size_t item_bytes) const {
  static const context host_memory = cpu({.threads = 1});
  const std::size_t guard_bytes = place_ == placement::tight ? 0 : 256 + item_bytes;
  guarded_array items(place_ == placement::host ? host_memory : where, count * item_bytes, guard_bytes);
  items.fill(where, {});
  return items;
}

guarded_array search_case::place(const context& where, const words& keys) const {
  const std::size_t key_bytes = size_of(type_);
  bytes packed(keys.size() * key_bytes);
  for (std::size_t i = 0; i < keys.size(); ++i) std::memcpy(&packed[i * key_bytes], &keys[i], key_bytes);
  guarded_array items = place(where, keys.size(), key_bytes);
  items.fill(where, packed);
  return items;
}

span<void> search_case::keys_in(guarded_array& keys) const {
  return {keys.items().data(), keys.items().size() / size_of(type_), keys.items().memory()};
}

search_case::words search_case::results_of(const context& where, search_request request,
                                           const search& run) const {
  guarded_array queries = place(where, queries_);
  guarded_array results = place(where, queries_.size(), request.result_bytes);
  request.queries = keys_in(queries);
  request.results = {results.items().data(), queries_.size(), results.items().memory()};
  run(request);

  std::string problems;
  results.inspect(where, "results", {}, request.result_bytes, problems);
  EXPECT_EQ(problems, "") << name_;
  const bytes packed = where.download(results.items());
  words unpacked(queries_.size());
  for (std::size_t i = 0; i < unpacked.size(); ++i) {
    std::memcpy(&unpacked[i], &packed[i * request.result_bytes], request.result_bytes);
  }
  return unpacked;
}

void search_case::check_bounds(const context& where, const search& run) const {
  for (const bool upper : {false, true}) {
    const search_request request{.kind = upper ? search_kind::upper_bound : search_kind::lower_bound,
                                 .result_bytes = upper == (sorted_.size() % 2 == 0) ? 4U : 8U};
    const words results = results_of(where, request, run);
    const auto [wrong, right] = std::ranges::mismatch(results, upper ? upper_ : lower_);
    ASSERT_TRUE(wrong == results.end())
        << name_ << (upper ? ": upper" : ": lower") << " bound of the bits "
        << queries_[wrong - results.begin()] << " is " << *wrong << ", not " << *right;
  }
}

void search_case::check_array(const context& where, bool own_scratch) const {
  guarded_array table = place(where, sorted_);
  const std::size_t scratch_bytes = search_scratch_bytes(where, type_, sorted_.size(), queries_.size());
  guarded_array scratch(where, own_scratch ? scratch_bytes : 0, 257);
  scratch.fill(where, {});
  const search_options options{own_scratch ? scratch.items() : span<std::byte>()};
  check_bounds(where,
               [&](const auto& request) { run_search(where, type_, keys_in(table), request, options); });
  std::string problems;
  scratch.inspect(where, "scratch", {}, 1, problems);
  EXPECT_EQ(problems, "") << name_;
}

void search_case::check_index(const context& where, search_layout layout) const {
  SCOPED_TRACE("layout " + std::to_string(static_cast<int>(layout)));
  guarded_array table = place(where, sorted_);
  const search_table index(where, type_, keys_in(table), index_options{layout});
  table.fill(where, {});  // an index must not need the keys any more
  check_bounds(where, [&](const search_request& request) { index.search(where, request); });
}

void search_case::check_cdf(const context& where) const {
  words finite = unsorted_;
  // One less than infinity is the largest number, whose differences overflow.
  for (std::uint64_t& key : finite) {
    const std::uint64_t sign = key & std::uint64_t{1} << (bench::width_of(type_) - 1);
    if (!std::isfinite(value_of(type_, key))) key = sign | (bench::infinity_bits(type_) - 1);
  }
  guarded_array keys = place(where, finite);
  const search_table cdf(where, type_, keys_in(keys), sample_options{});
  const auto run = [&](const search_request& request) { cdf.search(where, request); };
  constexpr std::uint64_t count = 1000;
  const words doubles = results_of(where, {.kind = search_kind::cdf, .result_bytes = 8}, run);
  const words floats = results_of(where, {.kind = search_kind::cdf, .result_bytes = 4}, run);
  const words buckets =
      results_of(where, {.kind = search_kind::bucket, .result_bytes = 4, .buckets = count}, run);

  std::vector<number> samples = values_of(type_, finite);
  std::ranges::sort(samples);
  std::vector<std::pair<number, double>> curve;
  for (std::size_t i = 0; i < queries_.size(); ++i) {
    const number query = value_of(type_, queries_[i]);
    const number expected = reference_cdf(samples, query);
    const auto value = std::bit_cast<double>(doubles[i]);
    const std::uint64_t bucket =
        std::isnan(value) ? count - 1 : std::min(std::uint64_t(value * count), count - 1);
    ASSERT_TRUE(is_close(value, expected, 1e-12) &&
                is_close(value_of(key_type::f32, floats[i]), expected, 1e-6) && buckets[i] == bucket)
        << name_ << ": at " << query << " the CDF is " << value << " in bucket " << buckets[i] << ", not "
        << expected;
    if (!std::isnan(query)) curve.emplace_back(query, value);
  }
  std::ranges::sort(curve);
  EXPECT_TRUE(std::ranges::is_sorted(curve, {}, &std::pair<number, double>::second))
      << name_ << ": the CDF falls";
}

}  // namespace lanewise::test

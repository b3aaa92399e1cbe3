// Makes a case's data, places it, and compares what comes back byte for byte.
#include "sort_case.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <iomanip>
#include <sstream>

#include "distributions.hpp"
#include "key_shapes.hpp"
#include "reference.hpp"
#include "segment_shapes.hpp"

namespace lanewise::test {
namespace {

constexpr std::byte poison{0xCD};
constexpr std::size_t guard_bytes = 512;  // keeps the alignment of an allocation

bool takes_keys(sort_kind kind) { return kind != sort_kind::records; }
bool gives_keys(sort_kind kind) { return kind == sort_kind::keys || kind == sort_kind::pairs; }
bool takes_values(sort_kind kind) { return kind == sort_kind::pairs || kind == sort_kind::records; }
bool keys_in_place(const sort_case& spec) { return spec.in_place && gives_keys(spec.types.kind); }

// Writes the low `word_bytes` of each word at the start of its item.
void overlay(bytes& items, std::size_t item_bytes, const std::vector<std::uint64_t>& words,
             std::size_t word_bytes) {
  items.resize(words.size() * item_bytes);
  for (std::size_t index = 0; index < words.size(); ++index) {
    std::memcpy(&items[index * item_bytes], &words[index], word_bytes);
  }
}

bytes random_bytes(std::size_t size, std::uint64_t seed) {
  bytes result(size + sizeof seed);
  for (std::size_t offset = 0; offset < size; offset += sizeof seed) {
    const std::uint64_t word = bench::scramble(seed + offset);
    std::memcpy(&result[offset], &word, sizeof word);
  }
  result.resize(size);
  return result;
}

bytes gather(const bytes& items, std::size_t item_bytes, const std::vector<std::uint64_t>& sources) {
  bytes result(items.size());
  for (std::size_t index = 0; index < sources.size(); ++index) {
    std::memcpy(&result[index * item_bytes], &items[sources[index] * item_bytes], item_bytes);
  }
  return result;
}

std::string hexadecimal(const std::byte* item, std::size_t size) {
  std::ostringstream text;
  text << "0x" << std::hex << std::setfill('0');
  while (size > 0) text << std::setw(2) << std::to_integer<int>(item[--size]);
  return text.str();
}

std::string describe_difference(const bytes& actual, const bytes& expected, std::size_t item_bytes) {
  std::vector<std::size_t> wrong;
  for (std::size_t offset = 0; offset < actual.size(); offset += item_bytes) {
    if (std::memcmp(&actual[offset], &expected[offset], item_bytes) != 0) wrong.push_back(offset);
  }
  return "position " + std::to_string(wrong.front() / item_bytes) + " holds " +
         hexadecimal(&actual[wrong.front()], item_bytes) + ", not " +
         hexadecimal(&expected[wrong.front()], item_bytes) + "; " + std::to_string(wrong.size()) +
         " are wrong, the last at " + std::to_string(wrong.back() / item_bytes);
}

std::string describe_extent(const sort_case& spec) {
  std::ostringstream text;
  if (spec.segments == segment_kind::rows) text << " rows=" << spec.row_length;
  if (spec.has_positions()) {
    text << (spec.segments == segment_kind::heads ? " heads=" : " offsets=") << spec.lengths
         << (spec.margins ? " margins" : "");
    if (spec.position_count) text << " positions=" << *spec.position_count;
  }
  if (spec.live_count) text << " live_count=" << *spec.live_count;
  if (spec.has_positions() || spec.live_count)
    text << (spec.integers.is_signed ? " as_i" : " as_u") << 8 * spec.integers.bytes;
  return text.str();
}

}  // namespace

std::string describe(const sort_case& spec) {
  constexpr std::array kinds{"sort", "sort_by_key", "argsort", "sort_records"};
  constexpr std::array placements{"aligned",      "misaligned",      "tight",         "host",
                                  "keys_on_host", "outputs_on_host", "extent_on_host"};
  std::ostringstream text;
  text << kinds.at(static_cast<std::size_t>(spec.types.kind)) << ' ' << bench::name_of(spec.types.key)
       << " value_bytes=" << spec.types.value_bytes << " count=" << spec.count << ' ' << spec.shape
       << (spec.order == ascending ? " ascending" : " descending") << (spec.in_place ? " in_place " : " ")
       << placements.at(static_cast<std::size_t>(spec.place)) << (spec.own_scratch ? " own_scratch" : "")
       << describe_extent(spec) << " seed=" << spec.seed;
  return text.str();
}

case_data::case_data(const sort_case& described) : spec(described), positions(make_positions(spec)) {
  const auto [kind, type, value_bytes, signed_indices] = spec.types;
  const std::vector<std::uint64_t> keys = make_keys(spec.shape, type, spec.count, spec.seed);
  std::vector<std::uint64_t> sources =
      reference_order(keys, type, kind, spec.order,
                      reference_bounds(spec.segments, positions, spec.row_length, spec.live_items()));
  if (takes_keys(kind)) overlay(keys_in, size_of(type), keys, size_of(type));
  if (gives_keys(kind)) keys_out = gather(keys_in, size_of(type), sources);
  if (takes_values(kind)) {
    values_in = random_bytes(spec.count * value_bytes, spec.seed);
    if (kind == sort_kind::records) overlay(values_in, value_bytes, keys, size_of(type));
    values_out = gather(values_in, value_bytes, sources);
  }
  if (kind == sort_kind::indices) {
    if (spec.segments == segment_kind::rows) {
      for (std::uint64_t& source : sources) source %= spec.row_length;
    }
    overlay(values_out, value_bytes, sources, value_bytes);
  }

  if (spec.live_count) live_count = {*spec.live_count};
  if (spec.in_place && kind != sort_kind::indices) return;
  // Past the live count, separate outputs keep the poison that they start with.
  for (const auto& [output, item_bytes] : {std::pair(&keys_out, size_of(type)), {&values_out, value_bytes}}) {
    if (!output->empty())
      std::fill(output->data() + spec.live_items() * item_bytes, output->data() + output->size(), poison);
  }
}

guarded_array::guarded_array(const context& owner, std::size_t size, std::size_t guard_size)
    : storage_(owner.allocate<std::byte>(size + 2 * guard_size)), size_(size), guard_size_(guard_size) {}

void guarded_array::fill(const context& where, const bytes& content) {
  // In pieces, because scratch can be far larger than is worth building on the host.
  static const bytes poisoned(std::size_t{4} << 20, poison);
  const auto poison_range = [&](std::size_t first, std::size_t last) {
    for (; first < last; first += poisoned.size()) {
      const std::size_t size = std::min(poisoned.size(), last - first);
      where.copy(span(poisoned).subspan(0, size), storage_.subspan(first, size));
    }
  };
  if (content.empty() || size_ == 0) return poison_range(0, storage_.size());
  poison_range(0, guard_size_);
  where.copy(content, items());
  poison_range(guard_size_ + size_, storage_.size());
}

void guarded_array::inspect(const context& where, const char* name, const bytes& expected,
                            std::size_t item_bytes, std::string& problems) const {
  const auto note = [&](const std::string& problem) { problems += "\n  " + (name + (": " + problem)); };
  const bytes guard(guard_size_, poison);
  if (where.download(storage_.subspan(0, guard_size_)) != guard) note("written before its start");
  if (where.download(storage_.subspan(guard_size_ + size_, guard_size_)) != guard)
    note("written past its end");
  if (expected.empty() || size_ == 0) return;
  const bytes actual = where.download(storage_.subspan(guard_size_, size_));
  if (std::memcmp(actual.data(), expected.data(), size_) != 0)
    note(describe_difference(actual, expected, item_bytes));
}

case_arrays::case_arrays(const context& where, const sort_case& spec) : where_(where), spec_(spec) {
  using enum placement;
  static const context host_memory = cpu({.threads = 1});
  const auto [kind, type, value_bytes, signed_indices] = spec.types;
  const auto place = [&](bool on_host, std::size_t size, std::size_t least_alignment) {
    const std::size_t skew = spec.place == misaligned ? least_alignment : 0;
    return guarded_array(on_host ? host_memory : where, size, spec.place == tight ? 0 : guard_bytes + skew);
  };
  const bool all_host = spec.place == host;
  const bool host_keys = all_host || spec.place == keys_on_host;
  const bool host_outputs = all_host || spec.place == outputs_on_host;
  const std::size_t key_bytes = size_of(type);
  const std::size_t value_alignment = kind == sort_kind::indices   ? value_bytes
                                      : kind == sort_kind::records ? key_bytes
                                                                   : 1;

  // Inputs and outputs are skewed by different amounts, so that no shared prefix brings both into line.
  if (takes_keys(kind) && !keys_in_place(spec))
    keys_in_ = place(host_keys, spec.count * key_bytes, 3 * key_bytes);
  if (gives_keys(kind)) keys_out_ = place(host_keys || host_outputs, spec.count * key_bytes, key_bytes);
  if (takes_values(kind) && !spec.in_place)
    values_in_ = place(all_host, spec.count * value_bytes, 3 * value_alignment);
  if (kind != sort_kind::keys) values_out_ = place(host_outputs, spec.count * value_bytes, value_alignment);

  const bool host_extent = all_host || spec.place == extent_on_host;
  const std::size_t integer_bytes = spec.integers.bytes;
  if (spec.has_positions())
    positions_ = place(host_extent, make_positions(spec).size() * integer_bytes, integer_bytes);
  if (spec.live_count) live_count_ = place(host_extent, integer_bytes, integer_bytes);
  if (spec.own_scratch) scratch_ = place(false, scratch_bytes(where, spec.types, spec.count, options()), 1);
}

sort_options case_arrays::options() {
  const auto integers = [&](guarded_array& array) {
    const span<std::byte> items = array.items();
    return integer_span({items.data(), items.size() / spec_.integers.bytes, items.memory()},
                        spec_.integers.bytes, spec_.integers.is_signed);
  };
  sort_options result{.order = spec_.order, .scratch = scratch_.items()};
  if (spec_.has_positions()) result.segments = {spec_.segments, integers(positions_)};
  if (spec_.segments == segment_kind::rows) result.segments = rows(spec_.row_length);
  if (spec_.live_count) result.count = integers(live_count_);
  return result;
}

bytes case_arrays::packed(const std::vector<std::uint64_t>& integers) const {
  bytes result;
  overlay(result, spec_.integers.bytes, integers, spec_.integers.bytes);
  return result;
}

void case_arrays::load(const case_data& data) {
  const bytes nothing;
  keys_in_.fill(where_, data.keys_in);
  values_in_.fill(where_, data.values_in);
  keys_out_.fill(where_, spec_.in_place ? data.keys_in : nothing);
  values_out_.fill(where_, spec_.in_place ? data.values_in : nothing);
  positions_.fill(where_, packed(data.positions));
  live_count_.fill(where_, packed(data.live_count));
  scratch_.fill(where_, nothing);
}

void case_arrays::sort() {
  const sort_kind kind = spec_.types.kind;
  const auto counted = [&](guarded_array& array) {
    return span<void>(array.items().data(), spec_.count, array.items().memory());
  };
  sort_request request{.types = spec_.types};
  if (takes_keys(kind)) request.keys_in = counted(keys_in_place(spec_) ? keys_out_ : keys_in_);
  if (gives_keys(kind)) request.keys_out = counted(keys_out_);
  if (takes_values(kind)) request.values_in = counted(spec_.in_place ? values_out_ : values_in_);
  if (kind != sort_kind::keys) request.values_out = counted(values_out_);
  run_sort(where_, request, options());
}

void case_arrays::read_outputs(case_data& data) {
  data.keys_out = where_.download(keys_out_.items());
  data.values_out = where_.download(values_out_.items());
}

testing::AssertionResult case_arrays::verify(const case_data& data) const {
  const std::size_t key_bytes = size_of(spec_.types.key);
  std::string problems;
  values_out_.inspect(where_, "values_out", data.values_out, spec_.types.value_bytes, problems);
  keys_out_.inspect(where_, "keys_out", data.keys_out, key_bytes, problems);
  keys_in_.inspect(where_, "keys_in", data.keys_in, key_bytes, problems);
  values_in_.inspect(where_, "values_in", data.values_in, spec_.types.value_bytes, problems);
  positions_.inspect(where_, "positions", packed(data.positions), spec_.integers.bytes, problems);
  live_count_.inspect(where_, "live_count", packed(data.live_count), spec_.integers.bytes, problems);
  scratch_.inspect(where_, "scratch", {}, 1, problems);
  if (problems.empty()) return testing::AssertionSuccess();
  return testing::AssertionFailure() << describe(data.spec) << problems;
}

}  // namespace lanewise::test

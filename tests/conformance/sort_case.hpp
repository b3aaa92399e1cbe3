// One sort to be checked: its description, its inputs and right results, and its arrays on a back end.
#pragma once

#include <gtest/gtest.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lanewise/lanewise.hpp"

namespace lanewise::test {

using bytes = std::vector<std::byte>;

enum class placement : std::uint8_t {
  aligned,          // in the context's memory, between guard zones
  misaligned,       // likewise, but aligned only as far as the contract demands
  tight,            // each array is a whole allocation, so that a memory checker sees stray reads too
  host,             // in host memory, whatever the context
  keys_on_host,     // and values in the context's memory
  outputs_on_host,  // and inputs in the context's memory, unless they are the outputs
  extent_on_host    // only the positions and the live count
};

struct integer_type {
  std::size_t bytes = 4;
  bool is_signed = true;
};

struct sort_case {
  sort_types types{};
  std::size_t count = 0;
  std::string_view shape = "special_values";
  sort_order order = ascending;
  bool in_place = false;
  placement place = placement::aligned;
  bool own_scratch = false;
  std::uint64_t seed = 0;

  segment_kind segments = segment_kind::none;
  std::string_view lengths = "mean_100";
  bool margins = false;                         // the positions start after 0 and end before the last item
  std::optional<std::size_t> position_count{};  // they are cut short, or the last repeats, to make this many
  std::size_t row_length = 32;
  integer_type integers{};  // of the positions and the live count
  std::optional<std::size_t> live_count{};

  [[nodiscard]] std::size_t live_items() const { return live_count.value_or(count); }
  [[nodiscard]] bool has_positions() const {
    return segments == segment_kind::offsets || segments == segment_kind::heads;
  }
};

std::string describe(const sort_case& spec);

/// Arrays that the kind of sort does not take are empty.
struct case_data {
  explicit case_data(const sort_case& described);

  sort_case spec;
  bytes keys_in;
  bytes keys_out;
  bytes values_in;
  bytes values_out;
  std::vector<std::uint64_t> positions;
  std::vector<std::uint64_t> live_count;  // one, or none
};

/// Items between guard zones, in host memory or in a context's.
class guarded_array {
 public:
  guarded_array() = default;
  guarded_array(const context& owner, std::size_t size, std::size_t guard_size);

  /// Poisons the guard zones, and the items too if `content` is empty.
  void fill(const context& where, const bytes& content);

  /// Adds a line to `problems` if a guard zone has changed, or the items differ from a nonempty `expected`.
  void inspect(const context& where, const char* name, const bytes& expected, std::size_t item_bytes,
               std::string& problems) const;

  [[nodiscard]] span<std::byte> items() { return storage_.subspan(guard_size_, size_); }

 private:
  buffer<std::byte> storage_;
  std::size_t size_ = 0;
  std::size_t guard_size_ = 0;
};

/// A case's arrays. They keep their addresses from one `load` to the next, as a captured graph needs.
class case_arrays {
 public:
  case_arrays(const context& where, const sort_case& spec);

  void load(const case_data& data);
  void sort();

  /// Replaces the right results by the actual ones.
  void read_outputs(case_data& data);

  /// Results must be right, and inputs and guard zones unchanged.
  [[nodiscard]] testing::AssertionResult verify(const case_data& data) const;

 private:
  [[nodiscard]] sort_options options();
  [[nodiscard]] bytes packed(const std::vector<std::uint64_t>& integers) const;

  context where_;
  sort_case spec_;
  guarded_array keys_in_;  // inputs that are sorted in place live in their outputs
  guarded_array keys_out_;
  guarded_array values_in_;
  guarded_array values_out_;
  guarded_array positions_;
  guarded_array live_count_;
  guarded_array scratch_;
};

}  // namespace lanewise::test

// Each shape draws the length of one segment. Lengths are laid end to end until the items run out.
#include "segment_shapes.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <random>
#include <stdexcept>
#include <string>

namespace lanewise::test {
namespace {

struct length_source {
  std::mt19937_64 random;
  std::uint64_t items;
  std::uint64_t index = 0;  // of the segment being drawn

  std::uint64_t between(std::uint64_t least, std::uint64_t most) {
    return least + random() % (most - least + 1);
  }
  double fraction() { return double((random() >> 11) + 1) * 0x1p-53; }
};

struct segment_shape {
  std::string_view name;
  std::uint64_t (*draw)(length_source&);
};

std::uint64_t near_a_power_of_two(length_source& source) {
  const std::uint64_t power = std::uint64_t{1} << source.between(0, 14);
  return source.between(power - 1, power + 1);
}

// Every class of lengths gets a like share of the items, so the short ones are not crowded out.
std::uint64_t of_any_class(length_source& source) {
  const double length = std::min(2 / source.fraction(), double(source.items));
  return source.between(0, source.between(0, 49) == 0 ? 9'000 : static_cast<std::uint64_t>(length));
}

constexpr auto shapes = std::to_array<segment_shape>({
    {"whole", [](length_source& source) { return source.items; }},
    {"ones", [](length_source& /*source*/) { return std::uint64_t{1}; }},
    {"tiny", [](length_source& source) { return source.between(0, 4); }},
    {"around_a_warp", [](length_source& source) { return source.between(0, 70); }},
    {"mean_100", [](length_source& source) { return std::uint64_t(-100 * std::log(source.fraction())); }},
    {"around_1000", [](length_source& source) { return source.between(300, 2'100); }},
    {"around_a_block", [](length_source& source) { return source.between(2'000, 9'000); }},
    {"tens_of_thousands", [](length_source& source) { return source.between(9'000, 70'000); }},
    {"few_giants",
     [](length_source& source) { return source.between(source.items / 5, source.items / 2 + 1); }},
    {"powers_of_two", near_a_power_of_two},
    {"pareto",
     [](length_source& source) { return std::uint64_t(3 * std::pow(source.fraction(), -1 / 1.1)); }},
    {"giant_among_tiny",
     [](length_source& source) { return source.index == 50 ? source.items / 4 * 3 : source.between(0, 3); }},
    {"long_and_short_in_turn",
     [](length_source& source) {
       return source.index % 2 == 0 ? source.between(0, 3) : source.between(4'000, 20'000);
     }},
    {"runs_of_empty",
     [](length_source& source) {
       return source.index % 20'000 < 19'990 ? 0 : source.between(1, source.items / 10 + 1);
     }},
    {"every_class", of_any_class},
});

}  // namespace

std::vector<std::string_view> all_segment_shapes() {
  std::vector<std::string_view> names(shapes.size());
  std::ranges::transform(shapes, names.begin(), &segment_shape::name);
  return names;
}

std::vector<std::uint64_t> make_positions(const sort_case& spec) {
  if (!spec.has_positions()) return {};
  const auto* shape = std::ranges::find(shapes, spec.lengths, &segment_shape::name);
  if (shape == shapes.end())
    throw std::invalid_argument("no segment shape is named " + std::string(spec.lengths));

  length_source source{std::mt19937_64(spec.seed), spec.live_items()};
  const std::uint64_t margin = spec.margins ? source.items / 4 : 0;
  std::vector<std::uint64_t> positions{source.between(margin / 8, margin)};
  const std::uint64_t last = source.items - source.between(margin / 8, margin);
  for (; positions.back() < last; ++source.index) {
    positions.push_back(std::min(last, positions.back() + shape->draw(source)));
  }
  if (spec.position_count) positions.resize(*spec.position_count, last);
  return positions;
}

}  // namespace lanewise::test

// Builds lists of cases as products of choices, and runs them.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "sort_case.hpp"
#include "target.hpp"

namespace lanewise::test {

// A size within each regime of the CUDA engine, whatever the types and the shared memory.
inline constexpr std::size_t one_block = 931;
inline constexpr std::size_t few_blocks = 40'009;
inline constexpr std::size_t short_level = 140'009;
inline constexpr std::size_t one_level = 1'000'003;
inline constexpr std::size_t two_levels = 5'000'011;

/// Every key type with every kind of sort.
std::vector<sort_types> all_types();

/// Every kind of sort and every key width, in the combinations that are tuned.
std::vector<sort_types> common_types();

/// How many cases of a list each machine can afford.
struct quota {
  std::size_t simulator;
  std::size_t cpu;
  std::size_t gpu;
};

class case_list {
 public:
  explicit case_list(const std::vector<sort_types>& types);
  case_list(std::initializer_list<sort_types> types) : case_list(std::vector(types)) {}
  static case_list of(std::vector<sort_case> cases);

  /// Replaces each case by one for each choice.
  template <class Field>
  case_list& times(Field sort_case::* field, const std::vector<std::type_identity_t<Field>>& choices) {
    std::vector<sort_case> product;
    for (sort_case spec : cases_) {
      for (const Field& choice : choices) {
        spec.*field = choice;
        product.push_back(spec);
      }
    }
    cases_ = std::move(product);
    return *this;
  }

  /// Gives each case one of the choices at random.
  template <class Field>
  case_list& any_of(Field sort_case::* field, const std::vector<std::type_identity_t<Field>>& choices) {
    for (sort_case& spec : cases_) spec.*field = choices[random() % choices.size()];
    return *this;
  }

  case_list& counts(const std::vector<std::size_t>& choices) { return times(&sort_case::count, choices); }
  case_list& shapes(const std::vector<std::string_view>& choices) {
    return times(&sort_case::shape, choices);
  }
  case_list& without(bool (*unwanted)(const sort_case&));
  case_list& every_direction_and_output();
  case_list& any_direction_and_output();

  /// Keeps a random sample, which differs between targets. It repeats no shape until it has them all.
  case_list& sample(const target& tested, const quota& limits);

  /// Runs the cases in order, each with a seed of its own.
  void check(const context& where);

 private:
  std::uint64_t random();

  std::vector<sort_case> cases_;
  std::uint64_t random_state_ = base_seed() << 32;
};

}  // namespace lanewise::test

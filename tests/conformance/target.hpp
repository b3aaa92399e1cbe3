// The back ends that a test program runs the suite on, and the fixture that every test shares.
#pragma once

#include <gtest/gtest.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "lanewise/lanewise.hpp"

namespace lanewise::test {

enum class machine : std::uint8_t { simulator, cpu, gpu };

struct target {
  std::string name;
  machine runs_on = machine::cpu;
  std::function<context()> open;
};

/// Each program defines its own. Tests that run once take the first.
std::vector<target> targets();

/// A CUDA device as it is, and held to the shared memory of the smallest GPU that Lanewise supports.
std::vector<target> cuda_targets(const std::string& name, machine runs_on);

/// LANEWISE_TEST_SEED, or 1. It decides the keys, the samples of cases and the simulator's schedule.
std::uint64_t base_seed();

std::string name_of_target(const testing::TestParamInfo<target>& parameter);

/// Opens the context, or skips the test where there is no GPU.
class on_target : public testing::TestWithParam<target> {
 protected:
  void SetUp() override;

  [[nodiscard]] const context& where() const { return context_; }

 private:
  context context_{nullptr};
};

}  // namespace lanewise::test

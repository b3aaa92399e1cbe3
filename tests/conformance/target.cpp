// What the programs' lists of targets have in common.
#include "target.hpp"

#include <cstdlib>

namespace lanewise::test {

std::vector<target> cuda_targets(const std::string& name, machine runs_on) {
  return {{name, runs_on, [] { return cuda(); }},
          {name + "_64k", runs_on, [] { return cuda({.shared_memory_limit = 64 << 10}); }}};
}

std::uint64_t base_seed() {
  const char* text = std::getenv("LANEWISE_TEST_SEED");
  return text == nullptr ? 1 : std::stoull(text);
}

std::string name_of_target(const testing::TestParamInfo<target>& parameter) { return parameter.param.name; }

void on_target::SetUp() {
  try {
    context_ = GetParam().open();
  } catch (const error& cause) {
    if (GetParam().runs_on != machine::gpu || cause.code() != error_code::unavailable) throw;
    GTEST_SKIP() << cause.what();
  }
}

}  // namespace lanewise::test

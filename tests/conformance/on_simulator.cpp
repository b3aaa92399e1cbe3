// The simulator program's targets, and the tests that need control of the device.
#include <simulator.hpp>

#include "expect_error.hpp"
#include "sort_case.hpp"
#include "target.hpp"

namespace lanewise::test {

std::vector<target> targets() {
  std::vector<target> list = cuda_targets("sim", machine::simulator);
  for (target& each : list) {
    // A test then has the same schedule whichever tests ran before it.
    each.open = [open = each.open] {
      simulator::seed_schedule(base_seed());
      return open();
    };
  }
  return list;
}

namespace {

TEST(full_device, a_sort_with_no_room_for_scratch_writes_nothing) {
  for (const placement place : {placement::aligned, placement::host}) {
    const case_data data(
        {.types = {sort_kind::pairs, key_type::f32, 4}, .count = 100'000, .in_place = true, .place = place});
    case_data unsorted = data;
    unsorted.keys_out = data.keys_in;
    unsorted.values_out = data.values_in;
    case_arrays arrays(cuda(), data.spec);
    arrays.load(data);

    const std::size_t capacity = simulator::set_memory_capacity(0);
    EXPECT_THAT([&] { arrays.sort(); }, fails_with(error_code::out_of_memory, "sort_by_key", "GPU memory"));
    simulator::set_memory_capacity(capacity);
    EXPECT_TRUE(arrays.verify(unsorted));
    arrays.sort();
    EXPECT_TRUE(arrays.verify(data));
  }
}

}  // namespace
}  // namespace lanewise::test

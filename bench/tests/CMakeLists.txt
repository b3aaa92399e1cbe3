# Tests of the benchmark itself: a measurement is worth only as much as its reader and its check.
find_package(GTest REQUIRED)
include(GoogleTest)

add_executable(bench_test command_line_test.cpp key_file_test.cpp measure_test.cpp)
target_link_libraries(bench_test PRIVATE lanewise_bench_core nlohmann_json::nlohmann_json GTest::gtest_main)
gtest_discover_tests(bench_test DISCOVERY_MODE PRE_TEST TEST_PREFIX bench. PROPERTIES LABELS cpu)

set(every_row --op all --type all --value-size 4,8 --size 1,1001 --dist normal,zipf --runs 1 --phases)
add_test(NAME bench.every_row_on_cpu COMMAND lanewise-bench --backend cpu ${every_row})
set_tests_properties(bench.every_row_on_cpu PROPERTIES LABELS cpu)

if(LANEWISE_CUDA)
  add_test(NAME bench.every_row_on_gpu COMMAND lanewise-bench --backend cuda ${every_row})
  set_tests_properties(bench.every_row_on_gpu PROPERTIES LABELS gpu SKIP_REGULAR_EXPRESSION "no usable GPU")
endif()

# Tests of the benchmark itself: a measurement is worth only as much as its reader and its check.
find_package(GTest REQUIRED)
include(GoogleTest)

add_executable(bench_test command_line_test.cpp key_file_test.cpp measure_test.cpp segment_test.cpp)
target_link_libraries(bench_test PRIVATE lanewise_bench_core nlohmann_json::nlohmann_json GTest::gtest_main)
gtest_discover_tests(bench_test DISCOVERY_MODE PRE_TEST TEST_PREFIX bench. PROPERTIES LABELS cpu)

set(every_row --op all --type all --value-size 4,8 --size 1,1001 --dist normal,zipf --runs 1 --phases)
set(every_segmented_row ${every_row} --segments mean:1,mean:30,rows:32,pareto)
set(every_search_row --search --type all --table 1,1001 --queries 777 --dist normal,zipf --runs 1)

foreach(rows every_row every_segmented_row every_search_row)
  add_test(NAME bench.${rows}_on_cpu COMMAND lanewise-bench --backend cpu ${${rows}})
  set_tests_properties(bench.${rows}_on_cpu PROPERTIES LABELS cpu)
  if(LANEWISE_CUDA)
    add_test(NAME bench.${rows}_on_gpu COMMAND lanewise-bench --backend cuda ${${rows}})
    set_tests_properties(bench.${rows}_on_gpu PROPERTIES LABELS gpu SKIP_REGULAR_EXPRESSION "no usable GPU")
  endif()
endforeach()

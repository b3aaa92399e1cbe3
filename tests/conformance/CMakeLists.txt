# One suite, compiled once and linked into a program for each back end.
function(lanewise_test_objects name)
  add_library(${name} OBJECT ${ARGN})
  target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/bench
    ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(${name} PUBLIC GTest::gmock GTest::gtest_main TBB::tbb)
endfunction()

lanewise_test_objects(conformance_harness case_list.cpp key_shapes.cpp reference.cpp segment_shapes.cpp
  sort_case.cpp target.cpp)
lanewise_test_objects(conformance_tests api_test.cpp error_test.cpp segment_api_test.cpp segment_test.cpp
  sort_test.cpp)
target_sources(conformance_harness PRIVATE search_case.cpp)
target_sources(conformance_tests PRIVATE search_test.cpp)
lanewise_test_objects(conformance_cuda_tests cuda_test.cpp deferred_test.cpp)
lanewise_test_objects(conformance_huge_tests huge_test.cpp)

add_executable(lanewise-test-cpu on_cpu.cpp)
target_link_libraries(lanewise-test-cpu PRIVATE conformance_huge_tests lanewise)
lanewise_add_tests(lanewise-test-cpu cpu)

add_executable(lanewise-test-sim on_simulator.cpp plan_test.cpp)
target_link_libraries(lanewise-test-sim PRIVATE conformance_cuda_tests lanewise_simulated lanewise_host)
lanewise_add_tests(lanewise-test-sim sim)
set_source_files_properties(plan_test.cpp PROPERTIES COMPILE_OPTIONS -Wno-unknown-pragmas)

# Built without the toolkit too, so that its tests are seen to be skipped.
add_executable(lanewise-test-gpu on_gpu.cpp)
target_link_libraries(lanewise-test-gpu PRIVATE conformance_cuda_tests conformance_huge_tests lanewise)
lanewise_add_tests(lanewise-test-gpu gpu RESOURCE_LOCK gpu)
if(LANEWISE_CUDA)
  target_sources(lanewise-test-gpu PRIVATE stream_test.cpp)
  target_sources(lanewise-test-gpu PRIVATE search_gpu_test.cpp search_views.cu)
  target_link_libraries(lanewise-test-gpu PRIVATE CUDA::cudart_static)
endif()

foreach(program lanewise-test-cpu lanewise-test-sim lanewise-test-gpu)
  target_link_libraries(${program} PRIVATE conformance_harness conformance_tests)
endforeach()

# The tests' own bodies do little work, and optimising their assertions would double the time to build.
foreach(part conformance_tests conformance_cuda_tests lanewise-test-cpu lanewise-test-sim lanewise-test-gpu)
  target_compile_options(${part} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O0>)
endforeach()

# Image statistics.
target_sources(conformance_harness PRIVATE ${PROJECT_SOURCE_DIR}/bench/image/reference.cpp)
target_sources(conformance_tests PRIVATE image_test.cpp)
target_sources(lanewise-test-sim PRIVATE simulated_texture_test.cpp)
if(LANEWISE_CUDA)
  target_sources(lanewise-test-gpu PRIVATE texture_test.cpp)
endif()

# lanewise-bench and its tests. docs/benchmark.md describes them.
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(hwy REQUIRED)
find_package(nlohmann_json REQUIRED)

# Everything that needs no GPU, so that the tests link it too. Header-only fmt keeps the program portable:
# its shared library changes name with every release.
add_library(lanewise_bench_core STATIC
  cpu_rig.cpp
  key_file.cpp
  lanewise_contender.cpp
  measure.cpp
  options.cpp
  report.cpp
  report_json.cpp
  segment_plan.cpp
  suites.cpp
  workload.cpp)
target_include_directories(lanewise_bench_core PUBLIC .)
target_link_libraries(lanewise_bench_core
  PUBLIC lanewise::lanewise fmt::fmt-header-only
  PRIVATE CLI11::CLI11 hwy::hwy hwy::hwy_contrib nlohmann_json::nlohmann_json TBB::tbb)

add_executable(lanewise-bench main.cpp search_measure.cpp search_rows.cpp)
target_link_libraries(lanewise-bench PRIVATE lanewise_bench_core)

if(LANEWISE_CUDA)
  # Apart from the library and its flags, so that no change there compiles CUB again.
  add_library(lanewise_bench_peers STATIC
    peers/cub_merge.cu
    peers/cub_radix_keys.cu
    peers/cub_radix_pairs.cu
    peers/cub_segmented.cu
    peers/cub_warp_merge.cu
    peers/cub_wide_radix.cu
    peers/thrust_search.cu
    peers/thrust_sort.cu)

  target_sources(lanewise-bench PRIVATE cuda_rig.cpp cuda_segmented.cpp cuda_steps.cu)
  target_compile_definitions(lanewise-bench PRIVATE LANEWISE_BENCH_CUDA)
  target_link_libraries(lanewise-bench PRIVATE lanewise_bench_peers CUDA::cudart_static)
endif()

include(image/image.cmake)

if(LANEWISE_TESTS)
  add_subdirectory(tests)
endif()

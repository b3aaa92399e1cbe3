# The CPU back end.
find_package(hwy REQUIRED)

target_sources(lanewise_host PRIVATE
  bucket_map.cpp
  counting_sort.cpp
  image_kernels.cpp
  image_stats.cpp
  items.cpp
  kernels.cpp
  partition.cpp
  quicksort.cpp
  range_sorter.cpp
  search.cpp
  segment_sorter.cpp
  sort.cpp
  team.cpp
  tree_walk.cpp)
target_link_libraries(lanewise_host PUBLIC hwy::hwy hwy::hwy_contrib)

set(kernel_options
  $<$<NOT:$<CONFIG:Debug>>:-O3>  # GCC runs its loop vectoriser in full only at this level
  -fmerge-all-constants          # else GCC copies older Highway's lookup tables to the stack at every use
  -fno-fast-math)                # the bucket map's logarithm must never fall, whatever a parent project sets
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  # Its address sanitizer takes those merged tables for locals that have gone out of scope.
  list(APPEND kernel_options -fno-sanitize-address-use-after-scope)
endif()
set_source_files_properties(image_kernels.cpp kernels.cpp TARGET_DIRECTORY lanewise_host
  PROPERTIES COMPILE_OPTIONS "${kernel_options}")

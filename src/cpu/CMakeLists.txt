# The CPU back end.
find_package(hwy REQUIRED)

target_sources(lanewise_host PRIVATE
  bucket_map.cpp
  counting_sort.cpp
  items.cpp
  kernels.cpp
  partition.cpp
  range_sorter.cpp
  sort.cpp
  team.cpp)
target_link_libraries(lanewise_host PUBLIC hwy::hwy hwy::hwy_contrib)

# The kernels rely on the loop vectoriser, which GCC runs in full only at -O3, and on a logarithm that never
# falls, whatever floating-point flags a parent project sets.
set_source_files_properties(kernels.cpp TARGET_DIRECTORY lanewise_host
  PROPERTIES COMPILE_OPTIONS "$<$<NOT:$<CONFIG:Debug>>:-O3>;-fno-fast-math")

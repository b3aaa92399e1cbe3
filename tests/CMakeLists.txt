# The tests. Each carries one of the labels cpu, sim and gpu; docs/testing.md describes them.
find_package(GTest REQUIRED)
include(GoogleTest)

# Further arguments are properties of each test.
function(lanewise_add_tests program label)
  gtest_discover_tests(${program} DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES PROPERTIES LABELS ${label} ${ARGN})
  set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
endfunction()

add_subdirectory(simulator)
add_subdirectory(conformance)

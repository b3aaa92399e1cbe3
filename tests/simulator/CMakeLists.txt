# The simulated GPU, and a second Lanewise whose CUDA sources are compiled against it as plain C++.
find_package(Boost REQUIRED CONFIG COMPONENTS context)

add_library(lanewise_simulator STATIC block.cpp grid.cpp guarded_memory.cpp memory.cpp runtime.cpp)
target_include_directories(lanewise_simulator BEFORE PUBLIC include)
target_link_libraries(lanewise_simulator PRIVATE Boost::context)

add_library(lanewise_simulated STATIC ${LANEWISE_CUDA_SOURCES})
target_link_libraries(lanewise_simulated PUBLIC lanewise_host lanewise_simulator)

# A misaligned access faults on a GPU and an oversized shift gives another result there, while a CPU lets
# both pass. The forced include is the one that nvcc makes.
set(checks -fsanitize=alignment,shift-exponent -fno-sanitize-recover=all)
set(kernels ${LANEWISE_CUDA_SOURCES})
list(FILTER kernels INCLUDE REGEX "\\.cu$")
set_source_files_properties(${kernels} PROPERTIES
  LANGUAGE CXX
  COMPILE_OPTIONS "-O2;${checks};-fno-strict-aliasing;-Wno-unknown-pragmas;-include;cuda_runtime.h")
target_link_options(lanewise_simulated PUBLIC ${checks})

add_executable(lanewise-test-simulator simulator_test.cpp)
target_link_libraries(lanewise-test-simulator PRIVATE lanewise_simulator GTest::gmock GTest::gtest_main)
lanewise_add_tests(lanewise-test-simulator sim)

# The library, and at the top level its tests, benchmark and examples.
cmake_minimum_required(VERSION 3.22)
project(lanewise VERSION 0.1.0 DESCRIPTION "Sorting on GPUs and CPUs" LANGUAGES CXX)

option(LANEWISE_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(LANEWISE_BENCH "Build lanewise-bench" ${PROJECT_IS_TOP_LEVEL})
option(LANEWISE_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(LANEWISE_INSTALL "Add the install rules" ${PROJECT_IS_TOP_LEVEL})

include(GNUInstallDirs)
include(cmake/compilers.cmake)
include(cmake/cuda.cmake)

find_package(TBB REQUIRED)

# Everything but CUDA, as objects: the tests link it a second time, against the simulated device.
add_library(lanewise_host OBJECT
  src/core/context.cpp
  src/core/cpu_backend.cpp
  src/core/image.cpp
  src/core/image_stats.cpp
  src/core/parallel_copy.cpp
  src/core/search_request.cpp
  src/core/sort_extent.cpp
  src/core/sort_request.cpp
  src/core/validation.cpp)
target_include_directories(lanewise_host PUBLIC include src)
target_link_libraries(lanewise_host PUBLIC TBB::tbb)

add_library(lanewise $<TARGET_OBJECTS:lanewise_host>)
add_library(lanewise::lanewise ALIAS lanewise)
target_compile_features(lanewise PUBLIC cxx_std_20)
target_include_directories(lanewise
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
  PRIVATE src)
set_target_properties(lanewise lanewise_host PROPERTIES POSITION_INDEPENDENT_CODE ON)
set_target_properties(lanewise PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

# Adds its sources and libraries to lanewise_host.
add_subdirectory(src/cpu)
get_target_property(host_libraries lanewise_host LINK_LIBRARIES)
target_link_libraries(lanewise PRIVATE ${host_libraries})

# Listed even without the toolkit, because the simulator compiles them as plain C++.
file(GLOB_RECURSE LANEWISE_CUDA_SOURCES CONFIGURE_DEPENDS src/cuda/*.cpp src/cuda/*.cu)
if(LANEWISE_CUDA)
  target_sources(lanewise PRIVATE ${LANEWISE_CUDA_SOURCES})
  target_link_libraries(lanewise PRIVATE CUDA::cudart_static)
else()
  target_sources(lanewise PRIVATE src/core/without_cuda.cpp)
endif()

if(LANEWISE_INSTALL)
  include(cmake/install.cmake)
endif()
if(LANEWISE_TESTS)
  enable_testing()
endif()
if(LANEWISE_EXAMPLES)
  add_subdirectory(examples)
endif()
if(LANEWISE_BENCH)
  add_subdirectory(bench)
endif()
if(LANEWISE_TESTS)
  add_subdirectory(tests)
endif()
if(LANEWISE_TESTS)
  add_subdirectory(tests/package)
endif()

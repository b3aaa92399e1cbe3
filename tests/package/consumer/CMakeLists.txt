# A project that knows nothing of CUDA, Highway or oneTBB, and does not even ask for C++20.
cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES CXX)

if(LANEWISE_SOURCE)
  add_subdirectory(${LANEWISE_SOURCE} lanewise)
else()
  find_package(lanewise 0.1 REQUIRED)
endif()

add_executable(consumer ../../../examples/tour.cpp)
target_link_libraries(consumer PRIVATE lanewise::lanewise)

# Decides whether to build the CUDA back end, and for which GPUs.

# Looked for afresh each time, so that a toolkit installed after the first build is picked up.
set(LANEWISE_CUDA AUTO CACHE STRING "Build the CUDA back end: ON, OFF, or AUTO for when nvcc is found")
set_property(CACHE LANEWISE_CUDA PROPERTY STRINGS AUTO ON OFF)
if(NOT LANEWISE_CUDA)
  return()
endif()

if(CMAKE_CUDA_COMPILER)
  set(nvcc ${CMAKE_CUDA_COMPILER})
else()
  # NVIDIA's packages install to /usr/local/cuda and leave PATH alone.
  find_program(nvcc NAMES $ENV{CUDACXX} nvcc HINTS ${CUDAToolkit_ROOT} ENV CUDA_PATH
    PATHS /usr/local/cuda PATH_SUFFIXES bin NO_CACHE)
endif()

set(obstacle "")
if(NOT nvcc)
  set(obstacle "nvcc was not found")
else()
  execute_process(COMMAND ${nvcc} --version OUTPUT_VARIABLE nvcc_banner)
  if(nvcc_banner MATCHES "release ([0-9.]+)" AND CMAKE_MATCH_1 VERSION_LESS 12)
    set(obstacle "${nvcc} is CUDA ${CMAKE_MATCH_1}, and C++20 needs CUDA 12 or later")
  endif()
endif()
if(obstacle AND LANEWISE_CUDA STREQUAL AUTO)
  message(STATUS "Lanewise: building for the CPU only, because ${obstacle}")
  set(LANEWISE_CUDA OFF)
  return()
elseif(obstacle)
  message(FATAL_ERROR "LANEWISE_CUDA is ${LANEWISE_CUDA}, but ${obstacle}")
endif()
set(LANEWISE_CUDA ON)
set(CMAKE_CUDA_COMPILER ${nvcc} CACHE FILEPATH "CUDA compiler")

# Each architecture compiles every kernel again, so a local build takes only those of this machine. CMake's
# own "native" fails where there is no GPU.
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
    OUTPUT_VARIABLE capabilities ERROR_QUIET)
  execute_process(COMMAND ${nvcc} --list-gpu-code OUTPUT_VARIABLE known_to_nvcc)
  string(REPLACE "." "" capabilities "${capabilities}")
  string(REGEX MATCHALL "[0-9]+" capabilities "${capabilities}")
  set(architectures "")
  foreach(capability IN LISTS capabilities)
    if(capability GREATER_EQUAL 75 AND known_to_nvcc MATCHES "sm_${capability}\n")
      list(APPEND architectures ${capability})
    endif()
  endforeach()
  list(REMOVE_DUPLICATES architectures)
  if(NOT architectures)
    set(architectures 90)  # the tuned one; its PTX also serves GPUs newer than the toolkit
  endif()
  set(CMAKE_CUDA_ARCHITECTURES ${architectures} CACHE STRING "CUDA architectures")
endif()

set(CMAKE_CUDA_RUNTIME_LIBRARY Static)
enable_language(CUDA)
find_package(CUDAToolkit REQUIRED)
message(STATUS "Lanewise: CUDA ${CUDAToolkit_VERSION}, for architectures ${CMAKE_CUDA_ARCHITECTURES}")

# CMake learns nvcc's flag for C++20 in 3.25.2.
if(CMAKE_VERSION VERSION_LESS 3.25.2)
  set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
  set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
endif()
set(CMAKE_CUDA_STANDARD 20)
set(CMAKE_CUDA_STANDARD_REQUIRED ON)
add_compile_options($<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr>)

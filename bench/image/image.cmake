# `lanewise-bench image`.
target_sources(lanewise_bench_core PRIVATE image/host_read.cpp image/reference.cpp)
target_sources(lanewise-bench PRIVATE image/suite.cpp)
if(LANEWISE_CUDA)
  add_library(lanewise_bench_image_peers STATIC image/gpu_peers.cu)
  target_include_directories(lanewise_bench_image_peers PRIVATE .)
  target_link_libraries(lanewise_bench_image_peers PRIVATE lanewise::lanewise)
  target_link_libraries(lanewise-bench PRIVATE lanewise_bench_image_peers)
endif()

// Streams and captured graphs, for the tests that run on a real GPU.
#pragma once

#include <cuda_runtime_api.h>
#include <gtest/gtest.h>

#include <functional>
#include <memory>
#include <stdexcept>

namespace lanewise::test {

inline void require(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

inline std::shared_ptr<CUstream_st> make_stream() {
  cudaStream_t stream = nullptr;
  require(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  return {stream, cudaStreamDestroy};
}

// The global mode also fails the capture on any wait or read-back.
inline std::shared_ptr<CUgraphExec_st> capture(cudaStream_t stream, const std::function<void()>& work) {
  require(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  EXPECT_NO_THROW(work());
  cudaGraph_t graph = nullptr;
  require(cudaStreamEndCapture(stream, &graph));
  const std::shared_ptr<CUgraph_st> owner(graph, cudaGraphDestroy);
  cudaGraphExec_t executable = nullptr;
  require(cudaGraphInstantiate(&executable, graph, 0));
  return {executable, cudaGraphExecDestroy};
}

}  // namespace lanewise::test

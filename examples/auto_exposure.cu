// Auto-exposure inside a CUDA graph: measure a frame, then scale it to middle grey, with no wait between.
#include <cmath>
#include <cstdio>
#include <exception>
#include <lanewise/lanewise.hpp>
#include <stdexcept>
#include <vector>

namespace lw = lanewise;

namespace {

constexpr unsigned width = 1920;
constexpr unsigned height = 1080;
constexpr float middle_grey = 0.18F;

template <class Number>
__host__ __device__ Number luminance(const Number* colour) {
  return 0.2126F * colour[0] + 0.7152F * colour[1] + 0.0722F * colour[2];
}

__global__ void expose(float4* pixels, const lw::packed_stats<>* stats) {
  const float gain = middle_grey / luminance(stats->mean);
  float4& pixel = pixels[blockIdx.x * blockDim.x + threadIdx.x];
  pixel = {gain * pixel.x, gain * pixel.y, gain * pixel.z, pixel.w};
}

void succeed(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorName(status));
}

bool run(const lw::context& gpu) {
  auto pixels = gpu.allocate<float4>(width * height);
  auto stats = gpu.allocate<lw::packed_stats<>>(1);
  const lw::image_view frame = lw::image(pixels, {lw::channel_type::float32, 4}, width, height);

  cudaGraph_t graph = nullptr;
  cudaGraphExec_t exposure = nullptr;
  succeed(cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal));
  lw::image_stats_into(gpu, frame, stats);
  expose<<<width * height / 256, 256, 0, cudaStreamPerThread>>>(pixels.data(), stats.data());
  succeed(cudaStreamEndCapture(cudaStreamPerThread, &graph));
  succeed(cudaGraphInstantiate(&exposure, graph, 0));

  bool right = true;
  for (const float light : {0.01F, 1.0F, 500.0F}) {
    gpu.copy(std::vector<float4>(width * height, {light, 0.8F * light, 0.5F * light, 1}), pixels);
    succeed(cudaGraphLaunch(exposure, cudaStreamPerThread));
    const double exposed = luminance(lw::image_stats(gpu, frame).mean.data());
    std::printf("light %g: mean luminance %.4f after exposure\n", light, exposed);
    right &= std::abs(exposed - middle_grey) < 1e-5;
  }
  succeed(cudaGraphExecDestroy(exposure));
  succeed(cudaGraphDestroy(graph));
  return right;
}

}  // namespace

int main() try {
  constexpr int skipped = 77;
  if (lw::best().name() != "cuda") {
    std::puts("This example needs a GPU.");
    return skipped;
  }
  return run(lw::cuda({.stream = cudaStreamPerThread})) ? 0 : 1;
} catch (const std::exception& problem) {
  std::fprintf(stderr, "%s\n", problem.what());
  return 1;
}

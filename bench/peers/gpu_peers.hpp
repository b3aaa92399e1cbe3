// CUB and Thrust behind plain functions. They take minutes to compile, so the files in this folder include
// nothing from Lanewise and stay in the compiler's cache while the library changes.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

namespace lanewise::bench {

struct cub_call {
  const void* keys_in = nullptr;
  void* keys_out = nullptr;
  const void* values_in = nullptr;
  void* values_out = nullptr;
  std::uint64_t count = 0;
  int key_bits = 0;  // the bits above these are zero in every key
  cudaStream_t stream = nullptr;
};

/// One way in which CUB can sort one combination of types.
struct cub_route {
  std::string_view name;
  std::string_view key_name;
  std::size_t value_bytes = 0;
  std::uint64_t min_count = 0;
  std::uint64_t max_count = 0;
  bool accepts_nan = false;
  // As in CUB, a null scratch asks for its size.
  cudaError_t (*run)(void* scratch, std::size_t& scratch_bytes, const cub_call& call) = nullptr;
};

std::vector<cub_route> cub_radix_key_routes();
std::vector<cub_route> cub_radix_pair_routes();
std::vector<cub_route> cub_merge_routes();

std::size_t thrust_scratch_bytes(std::size_t count);

/// Copies `host` to `device`, sorts it, copies it back and waits. It allocates nothing.
void thrust_sort_host(float* host, float* device, std::size_t count, void* scratch, cudaStream_t stream);

}  // namespace lanewise::bench

// CUB's radix sort of pairs, for the common types: each one adds seconds to the build.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "cub_radix.cuh"

namespace lanewise::bench {

std::vector<cub_route> cub_radix_pair_routes() {
  return {
      radix_route<std::uint16_t, std::uint32_t>("u16"), radix_route<std::uint32_t, std::uint32_t>("u32"),
      radix_route<std::uint64_t, std::uint32_t>("u64"), radix_route<float, std::uint32_t>("f32"),
      radix_route<double, std::uint32_t>("f64"),        radix_route<std::uint32_t, std::uint64_t>("u32"),
      radix_route<std::uint64_t, std::uint64_t>("u64"), radix_route<float, std::uint64_t>("f32"),
      radix_route<__half, std::uint32_t>("f16"),        radix_route<__nv_bfloat16, std::uint32_t>("bf16"),
  };
}

}  // namespace lanewise::bench

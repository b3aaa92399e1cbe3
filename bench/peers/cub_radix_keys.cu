// CUB's radix sort of keys alone, for every key type.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "cub_radix.cuh"

namespace lanewise::bench {

std::vector<cub_route> cub_radix_key_routes() {
  return {
      radix_route<std::uint8_t>("u8"),
      radix_route<std::uint16_t>("u16"),
      radix_route<std::uint32_t>("u32"),
      radix_route<std::uint64_t>("u64"),
      radix_route<std::int8_t>("i8"),
      radix_route<std::int16_t>("i16"),
      radix_route<std::int32_t>("i32"),
      radix_route<std::int64_t>("i64"),
      radix_route<__half>("f16"),
      radix_route<__nv_bfloat16>("bf16"),
      radix_route<float>("f32"),
      radix_route<double>("f64"),
      radix_route<std::uint32_t, void, std::uint64_t>("u32"),
  };
}

}  // namespace lanewise::bench

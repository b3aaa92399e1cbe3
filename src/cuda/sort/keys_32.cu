// The kernels for keys alone, of up to 32 bits.
#include "cuda/sort/sample_sort.cuh"
#include "cuda/sort/tile_sort.cuh"

template struct lanewise::detail::gpu::plain_routes<std::uint32_t, false>;

// The kernels for keys with values, of 64 bits.
#include "cuda/sort/sample_sort.cuh"
#include "cuda/sort/tile_sort.cuh"

template struct lanewise::detail::gpu::plain_routes<std::uint64_t, true>;

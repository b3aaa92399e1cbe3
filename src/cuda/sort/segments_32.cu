// The kernels for short segments, with keys of up to 32 bits.
#include "cuda/sort/segment_sort.cuh"

template struct lanewise::detail::gpu::segment_routes<std::uint32_t>;

// The kernels for short segments, with keys of 64 bits.
#include "cuda/sort/segment_sort.cuh"

template struct lanewise::detail::gpu::segment_routes<std::uint64_t>;

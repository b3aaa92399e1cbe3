// The kernels for keys with values, of 64 bits.
#include "cuda/sort/column_sort.cuh"

template struct lanewise::detail::gpu::column_sort<std::uint64_t, true>;

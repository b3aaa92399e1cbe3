// The kernels for keys with values, of up to 32 bits.
#include "cuda/sort/column_sort.cuh"

template struct lanewise::detail::gpu::column_sort<std::uint32_t, true>;

// The kernels for keys alone, of up to 32 bits.
#include "cuda/sort/column_sort.cuh"

template struct lanewise::detail::gpu::column_sort<std::uint32_t, false>;

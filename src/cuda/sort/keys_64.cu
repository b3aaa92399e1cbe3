// The kernels for keys alone, of 64 bits.
#include "cuda/sort/column_sort.cuh"

template struct lanewise::detail::gpu::column_sort<std::uint64_t, false>;

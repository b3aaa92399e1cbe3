// thrust::lower_bound, without the wait that its default policy adds.
#include <thrust/binary_search.h>
#include <thrust/system/cuda/execution_policy.h>

#include "thrust_search.hpp"

namespace lanewise::bench {

using std::uint32_t;
using std::uint64_t;

template <class Key>
void thrust_lower_bound(const Key* table, uint64_t count, const Key* queries, uint64_t query_count,
                        uint32_t* positions, CUstream_st* stream) {
  thrust::lower_bound(thrust::cuda::par_nosync.on(stream), table, table + count, queries,
                      queries + query_count, positions);
}

template void thrust_lower_bound(const uint32_t*, uint64_t, const uint32_t*, uint64_t, uint32_t*,
                                 CUstream_st*);
template void thrust_lower_bound(const uint64_t*, uint64_t, const uint64_t*, uint64_t, uint32_t*,
                                 CUstream_st*);
template void thrust_lower_bound(const float*, uint64_t, const float*, uint64_t, uint32_t*, CUstream_st*);
template void thrust_lower_bound(const double*, uint64_t, const double*, uint64_t, uint32_t*, CUstream_st*);

}  // namespace lanewise::bench

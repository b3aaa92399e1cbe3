// Thrust's batched search behind a plain function, which includes nothing from Lanewise.
#pragma once

#include <cstdint>

struct CUstream_st;

namespace lanewise::bench {

/// Only enqueues. It is compiled for 32 and 64-bit unsigned integers and floats.
template <class Key>
void thrust_lower_bound(const Key* table, std::uint64_t count, const Key* queries, std::uint64_t query_count,
                        std::uint32_t* positions, CUstream_st* stream);

}  // namespace lanewise::bench

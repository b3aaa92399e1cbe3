// The mistakes in a call that only the device can see. Device code includes this file.
#pragma once

#include <cstdint>

namespace lanewise::detail {

/// Indexes an array of words in mapped host memory. A kernel reports a fault with a plain store of 1.
enum class fault : std::uint8_t { bad_segments, count_past_capacity, sample_not_finite };

inline constexpr int fault_kinds = 3;

}  // namespace lanewise::detail

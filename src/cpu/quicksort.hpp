// The route for bare 32 and 64-bit keys on one or two threads, where vqsort beats the partition.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "cpu/bucket_map.hpp"
#include "cpu/items.hpp"
#include "cpu/team.hpp"

namespace lanewise::detail::cpu {

/// `sample` holds sorted codes of the keys, and `map` is fitted to it.
bool prefers_quicksort(const item_format& format, std::span<const std::uint64_t> sample,
                       const bucket_map& map, std::size_t threads);

/// Whether these are such keys, and a few probes find most of them to have one of a few values. A single
/// thread then does best with `quicksort`, which has no passes to sample, encode or decode.
bool has_common_keys(const item_format& format, const std::byte* keys, std::size_t count);

/// Sorts into `target`, where the keys may lie already. Uses at most two of the workers, and no scratch.
/// One worker needs no sample.
void quicksort(const item_format& format, const std::byte* keys, std::size_t count, std::byte* target,
               std::span<const std::uint64_t> sample, const team& workers);

}  // namespace lanewise::detail::cpu

// The loops over pixels. Each is compiled per instruction set, and Highway picks one at run time.
#pragma once

#include <cstddef>

#include "core/image_totals.hpp"

namespace lanewise::detail::cpu {

/// A multiple of every pixel's size. Two tiles fit in the second cache, and one cannot overflow a lane's sum.
inline constexpr std::size_t tile_bytes = std::size_t{96} << 10;

/// Whole pixels, at most `tile_bytes` of them.
struct pixel_tile {
  const std::byte* first = nullptr;
  std::size_t row_bytes = 0;
  std::size_t rows = 0;
  std::size_t pitch = 0;
};

/// Adds a tile to `totals`, and meanwhile fetches the tile of the same shape at `next` into the cache.
void total_tile(const pixel_coding& coding, const pixel_tile& tile, const std::byte* next,
                image_totals& totals);

}  // namespace lanewise::detail::cpu

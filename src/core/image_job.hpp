// A validated request for image statistics, as a back end receives it.
#pragma once

#include <cstddef>

#include "core/image_totals.hpp"
#include "lanewise/image.hpp"

namespace lanewise::detail {

struct image_job {
  stats_recipe recipe;
  rectangle area;  // never empty. In memory it starts at `bytes`, and rows without gaps are joined into one
  span<const std::byte> bytes{};  // from the area's first pixel to its last
  std::size_t pitch = 0;
  const detail::texture* texture = nullptr;  // or else `bytes`

  packed_bits* on_device = nullptr;       // at least one of these two is set
  image_totals* on_host = nullptr;        // complete when the back end returns
  packed_bits* packed_on_host = nullptr;  // the front end writes it; a back end only checks where it is

  [[nodiscard]] std::size_t row_bytes() const { return area.width * recipe.coding.pixel_bytes(); }
};

void require_inside(const rectangle& part, std::size_t width, std::size_t height);

}  // namespace lanewise::detail

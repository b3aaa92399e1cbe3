// Cuts an image into tiles, and gives each thread a run of them. The shares are fixed, so float sums repeat.
#include "cpu/image_stats.hpp"

#include <algorithm>
#include <vector>

#include "cpu/image_kernels.hpp"
#include "cpu/team.hpp"

namespace lanewise::detail::cpu {
namespace {

// A tile is several short rows, or a piece of a long one.
class tiling {
 public:
  explicit tiling(const image_job& job)
      : whole_{job.bytes.data(), job.row_bytes(), job.area.height, job.pitch},
        pieces_((whole_.row_bytes + tile_bytes - 1) / tile_bytes),
        rows_(std::max<std::size_t>(tile_bytes / whole_.row_bytes, 1)) {}

  [[nodiscard]] std::size_t size() const { return (whole_.rows + rows_ - 1) / rows_ * pieces_; }

  [[nodiscard]] pixel_tile operator[](std::size_t index) const {
    const std::size_t row = index / pieces_ * rows_;
    const std::size_t start = index % pieces_ * tile_bytes;
    return {whole_.first + row * whole_.pitch + start, std::min(tile_bytes, whole_.row_bytes - start),
            std::min(rows_, whole_.rows - row), whole_.pitch};
  }

 private:
  pixel_tile whole_;
  std::size_t pieces_;
  std::size_t rows_;
};

}  // namespace

image_totals total_image(const image_job& job, tbb::task_arena& arena) {
  constexpr std::size_t least_share = 4;  // tiles; fewer take less time than waking a thread
  const tiling tiles(job);
  const auto threads = static_cast<std::size_t>(arena.max_concurrency());
  std::vector<image_totals> of_members(std::clamp<std::size_t>(tiles.size() / least_share, 1, threads));

  team(arena, of_members.size()).split({0, tiles.size()}, [&](std::size_t member, range share) {
    image_totals mine;
    for (std::size_t index = share.begin; index < share.end; ++index) {
      total_tile(job.recipe.coding, tiles[index], tiles[std::min(index + 1, share.end - 1)].first, mine);
    }
    of_members[member] = mine;
  });

  image_totals totals;
  for (const image_totals& part : of_members) {
    for (int channel = 0; channel < 4; ++channel) totals.of[channel].merge(part.of[channel]);
  }
  return totals;
}

}  // namespace lanewise::detail::cpu

// Plans and enqueues the two kernels of image statistics: a pass that leaves totals for each block, and a
// conclusion. Neither needs scratch that was cleared, nor waits for another block.
#include <algorithm>
#include <bit>

#include "cuda/image/memory_pass.cuh"
#include "cuda/image/stats.hpp"
#include "cuda/image/texture_pass.cuh"
#include "cuda/launch.cuh"

namespace lanewise::detail::gpu {
namespace {

constexpr uint32_t most_families = 16;

uint32_t most_blocks(const device_limits& device) {
  return greater<uint32_t>(image_blocks_per_multiprocessor * device.multiprocessors, most_families);
}

uint32_t blocks_for(uint64_t loads, uint32_t limit) {
  return static_cast<uint32_t>(lesser<uint64_t>(divide_up<uint64_t>(loads, image_block::size), limit));
}

launch_shape shape_of_pass(uint32_t blocks, texel_layout layout) {
  return {.blocks = blocks, .threads = image_block::size, .shared_bytes = image_shared_bytes(layout)};
}

// These two return the number of blocks.
uint32_t launch_memory_pass(const launcher& gpu, const image_job& job, channel_total* of_blocks) {
  const pixel_coding& coding = job.recipe.coding;
  const uint64_t period = coding.pixel_units() == 3 ? 3 : 1;
  const uint64_t rows = job.area.height;
  const uint64_t columns = round_up(greater<uint64_t>(job.row_bytes() / 16, 1), period);
  const uint32_t family_bits = rows == 1 ? 0 : 4 - std::countr_zero(job.pitch | 16);
  const uint32_t family_blocks = blocks_for(divide_up(rows, uint64_t{1} << family_bits) * columns,
                                            most_blocks(gpu.device) >> family_bits);
  // Whole warps drop out, so that the loads of the others stay aligned to cache lines.
  const uint32_t threads = family_blocks * image_block::size;
  const uint32_t readers = threads - threads % (period * group::cuda_warp::size);
  const uint64_t step_column = readers % columns;
  const vector_place step{readers / columns * (job.pitch << family_bits) + 16 * step_column, step_column};

  const memory_pass pass{coding,  job.bytes.data(), job.row_bytes(), job.pitch, rows,
                         columns, family_bits,      readers,         step,      of_blocks};
  const launch_shape shape = shape_of_pass(family_blocks << family_bits, coding.layout);
  with_layout(coding.layout, [&]<texel_layout Layout>() {
    if constexpr (Layout != texel_layout::rgb10a2) {
      if (coding.channels == 3) return gpu.launch<total_memory<Layout, 3>>("image", shape, pass);
    }
    if constexpr (Layout != texel_layout::rg11b10) gpu.launch<total_memory<Layout, 4>>("image", shape, pass);
  });
  return static_cast<uint32_t>(shape.blocks);
}

uint32_t launch_texture_pass(const launcher& gpu, const image_job& job, channel_total* of_blocks) {
  const auto narrow = [](std::size_t coordinate) { return static_cast<uint32_t>(coordinate); };
  const rectangle& area = job.area;
  const texture_pass pass{job.recipe.coding,  job.texture->source, narrow(area.x), narrow(area.y),
                          narrow(area.width), narrow(area.height), of_blocks};
  // The hardware widens the texels of an array of halves, without loss.
  const bool widened = pass.source.gives_floats && pass.source.scale == 0;
  const texel_layout layout = widened ? texel_layout::float32 : pass.coding.layout;
  const uint32_t blocks =
      blocks_for(divide_up<uint64_t>(job.recipe.pixels, texels_per_batch), most_blocks(gpu.device));
  with_layout(layout, [&]<texel_layout Layout>() {
    gpu.launch<total_texture<Layout>>("texture", shape_of_pass(blocks, Layout), pass);
  });
  return blocks;
}

}  // namespace

std::size_t image_scratch_bytes(const device_limits& device) {
  return most_blocks(device) * sizeof(image_totals);
}

void enqueue_image_stats(const image_job& job, const device_limits& device, void* scratch,
                         const launch_queue& queue) {
  const launcher gpu{device, queue};
  auto* of_blocks = static_cast<channel_total*>(scratch);
  const bool in_memory = job.texture == nullptr;
  const uint32_t blocks = (in_memory ? launch_memory_pass : launch_texture_pass)(gpu, job, of_blocks);
  const int period = in_memory ? job.recipe.coding.channels : 4;
  gpu.launch<conclude_image>("conclude",
                             {.threads = conclusion_block::size,
                              .shared_bytes = sizeof(combine_storage<conclusion_block>),
                              .early = true},
                             conclusion{job.recipe, of_blocks, blocks, period, job.on_device, job.on_host});
}

}  // namespace lanewise::detail::gpu

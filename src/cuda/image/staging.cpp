// Gives the host's side of an image job stand-ins that the device can reach.
#include <cstring>

#include "cuda/device.hpp"
#include "cuda/image/stats.hpp"
#include "cuda/image/texture.hpp"
#include "cuda/stream.hpp"

namespace lanewise::detail::gpu {

void run_image_job(const image_job& job, void* scratch, device& gpu, const launch_queue& queue) {
  if (job.texture != nullptr) require_readable(job, gpu.ordinal);
  if (job.texture != nullptr && job.texture->layers != nullptr) {
    const std::size_t bytes = job.row_bytes() * job.area.height;
    const memory_pool::block layer = gpu.pool.borrow(bytes, queue.stream);
    copy_layer(job, layer.get(), queue.stream);
    image_job copied = job;
    copied.texture = nullptr;
    copied.bytes = cuda_span(layer.get(), bytes);
    copied.pitch = job.row_bytes();
    return run_image_job(copied, scratch, gpu, queue);
  }
  const bool upload = job.texture == nullptr && job.bytes.memory() == memory_kind::host;
  const std::size_t upload_bytes = upload ? job.bytes.size() : 0;
  const std::size_t scratch_bytes = scratch == nullptr ? image_scratch_bytes(gpu.limits) : 0;
  const auto enqueue = [&](const image_job& reachable, const memory_pool::block& pooled) {
    enqueue_image_stats(reachable, gpu.limits, scratch == nullptr ? pooled.get() : scratch, queue);
    mark_phase(queue, nullptr);
  };
  if (!upload && job.on_host == nullptr) return enqueue(job, gpu.pool.borrow(scratch_bytes, queue.stream));

  if (job.packed_on_host != nullptr) classify_host_memory(job.packed_on_host, sizeof(packed_bits));
  host_transfer transfer(gpu.rings, queue.stream, upload_bytes);
  memory_pool::block pooled = gpu.pool.borrow(align_up(scratch_bytes) + upload_bytes, queue.stream);
  image_job staged = job;
  if (upload) {
    std::byte* copy = pooled.get() + align_up(scratch_bytes);
    const host_memory kind = classify_host_memory(job.bytes.data(), upload_bytes);
    mark_phase(queue, "upload");
    transfer.upload(job.bytes.data(), kind, copy, upload_bytes);
    staged.bytes = cuda_span(copy, upload_bytes);
  }
  // The last kernel writes across the bus, which is quicker than a copy of so few bytes.
  if (job.on_host != nullptr) staged.on_host = reinterpret_cast<image_totals*>(transfer.slot(0));
  enqueue(staged, pooled);
  pooled.reset();
  transfer.finish();
  if (job.on_host != nullptr) std::memcpy(job.on_host, staged.on_host, sizeof(image_totals));
}

}  // namespace lanewise::detail::gpu

// Gives each host array a stand-in that the device can reach, sorts, and brings the results back.
#include "cuda/staged_sort.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "core/sort_extent.hpp"
#include "cuda/host_transfer.hpp"
#include "cuda/stream.hpp"

namespace lanewise::detail::gpu {
namespace {

// A sort that needs no scratch reads and writes its arrays about once, and so does a very short one, though
// its writes scatter. Up to these sizes, doing that across the bus costs less than the latency of two copies.
constexpr std::size_t most_scattered_items = 4096;
constexpr std::size_t largest_mapped_bytes = std::size_t{64} << 10;
static_assert(largest_mapped_bytes <= host_transfer::smallest_slot_bytes);

// One array of a sort. Its input and output share one stand-in, which is sorted in place.
class staged_array {
 public:
  staged_array(const void*& in, bool in_on_host, void*& out, bool out_on_host, std::size_t bytes)
      : job_in_(&in),
        job_out_(&out),
        host_in_(in_on_host ? static_cast<const std::byte*>(in) : nullptr),
        host_out_(out_on_host ? static_cast<std::byte*>(out) : nullptr),
        bytes_(in_on_host || out_on_host ? bytes : 0) {
    if (in_on_host) in_kind_ = classify_host_memory(in, bytes);
    if (out_on_host) out_kind_ = host_out_ == host_in_ ? in_kind_ : classify_host_memory(out, bytes);
  }

  [[nodiscard]] std::size_t bytes() const { return bytes_; }

  /// Moves only this much, so that items past a live count are neither read nor written.
  void move_only(std::size_t bytes) { moved_bytes_ = bytes; }

  void stand_in_at(std::byte* address) {
    stand_in_ = address;
    if (host_in_ != nullptr) *job_in_ = address;
    if (host_out_ != nullptr) *job_out_ = address;
  }

  void upload(host_transfer& transfer) const {
    if (host_in_ != nullptr) transfer.upload(host_in_, in_kind_, stand_in_, moved_bytes_);
  }
  void download(host_transfer& transfer) const {
    if (host_out_ != nullptr) transfer.download(stand_in_, host_out_, out_kind_, moved_bytes_);
  }

  void fill_mapped() const {
    if (host_in_ != nullptr) std::memcpy(stand_in_, host_in_, moved_bytes_);
  }
  void drain_mapped() const {
    if (host_out_ != nullptr) std::memcpy(host_out_, stand_in_, moved_bytes_);
  }

 private:
  const void** job_in_;
  void** job_out_;
  const std::byte* host_in_;
  std::byte* host_out_;
  std::size_t bytes_;
  std::size_t moved_bytes_ = bytes_;
  host_memory in_kind_ = host_memory::pageable;
  host_memory out_kind_ = host_memory::pageable;
  std::byte* stand_in_ = nullptr;
};

// A call on host memory waits anyway, so a count on the device can be fetched.
std::uint64_t read_live_count(const sort_job& job, bool count_on_host, const host_transfer& transfer,
                              cudaStream_t stream) {
  integer_array count = job.live_count;
  if (!count_on_host) {
    check(cudaMemcpyAsync(transfer.slot(0), count.data, count.bytes, cudaMemcpyDefault, stream),
          "reading the count");
    synchronize(stream);
    count.data = transfer.slot(0);
  }
  return clamped_count(count, job.count);
}

}  // namespace

void staged_sort(const sort_job& job, host_arrays on_host, void* scratch, device& gpu,
                 const launch_queue& queue) {
  sort_job staged = job;
  void* no_output = nullptr;
  std::array arrays{
      staged_array(staged.keys_in, on_host.keys_in, staged.keys_out, on_host.keys_out,
                   job.count * size_of(job.key)),
      staged_array(staged.values_in, on_host.values_in, staged.values_out, on_host.values_out,
                   job.count * job.value_bytes),
      staged_array(staged.positions.data, on_host.positions, no_output, false,
                   job.position_count * job.positions.bytes),
      staged_array(staged.live_count.data, on_host.live_count, no_output, false, job.live_count.bytes)};
  auto& [keys, values, positions, live_count] = arrays;
  host_transfer transfer(gpu.rings, queue.stream,
                         std::max({keys.bytes(), values.bytes(), positions.bytes()}));
  const std::size_t scratch_bytes = sort_scratch_bytes(job, gpu.limits);
  if (job.live_count.bytes != 0) {
    const std::uint64_t live = read_live_count(job, on_host.live_count, transfer, queue.stream);
    keys.move_only(live * size_of(job.key));
    values.move_only(live * job.value_bytes);
  }

  // Many blocks read each position and the count, so those are never left across the bus.
  const bool touched_once = scratch_bytes == 0 || job.count <= most_scattered_items;
  if (touched_once && keys.bytes() + values.bytes() <= largest_mapped_bytes && !on_host.positions &&
      !on_host.live_count) {
    memory_pool::block pooled = gpu.pool.borrow(scratch == nullptr ? scratch_bytes : 0, queue.stream);
    keys.stand_in_at(transfer.slot(0));
    values.stand_in_at(transfer.slot(1));
    keys.fill_mapped();
    values.fill_mapped();
    enqueue_sort(staged, gpu.limits, pooled ? pooled.get() : scratch, queue);
    mark_phase(queue, nullptr);
    pooled.reset();
    transfer.finish();
    keys.drain_mapped();
    values.drain_mapped();
    return;
  }

  // One block holds everything, so a sort that does not fit fails here, with its full size in the message.
  std::size_t block_bytes = scratch == nullptr ? scratch_bytes : 0;
  for (const staged_array& each : arrays) block_bytes += align_up(each.bytes());
  memory_pool::block block = gpu.pool.borrow(block_bytes, queue.stream);

  mark_phase(queue, "upload");
  std::byte* unused = block.get();
  for (staged_array& each : arrays) {
    each.stand_in_at(unused);
    each.upload(transfer);
    unused += align_up(each.bytes());
  }
  enqueue_sort(staged, gpu.limits, scratch == nullptr ? unused : scratch, queue);
  mark_phase(queue, "download");
  keys.download(transfer);
  values.download(transfer);
  mark_phase(queue, nullptr);
  block.reset();  // before the wait, after which any stream may have it
  transfer.finish();
}

}  // namespace lanewise::detail::gpu

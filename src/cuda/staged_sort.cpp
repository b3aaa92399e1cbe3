// Gives each host array a stand-in that the device can reach, sorts, and brings the results back.
#include "cuda/staged_sort.hpp"

#include <algorithm>
#include <cstring>

#include "cuda/host_transfer.hpp"
#include "cuda/stream.hpp"

namespace lanewise::detail::gpu {
namespace {

// A sort that needs no scratch reads and writes its arrays about once. Up to this size, doing that across
// the bus costs less than the latency of two copies.
constexpr std::size_t largest_mapped_bytes = std::size_t{64} << 10;
static_assert(largest_mapped_bytes <= host_transfer::smallest_slot_bytes);

// The keys, or the values. Their input and output share one stand-in, which is sorted in place.
class staged_array {
 public:
  staged_array(const void* in, bool in_on_host, void* out, bool out_on_host, std::size_t bytes)
      : host_in_(in_on_host ? static_cast<const std::byte*>(in) : nullptr),
        host_out_(out_on_host ? static_cast<std::byte*>(out) : nullptr),
        bytes_(in_on_host || out_on_host ? bytes : 0) {
    if (in_on_host) in_kind_ = classify_host_memory(in, bytes);
    if (out_on_host) out_kind_ = host_out_ == host_in_ ? in_kind_ : classify_host_memory(out, bytes);
  }

  [[nodiscard]] std::size_t bytes() const { return bytes_; }

  void stand_in_at(std::byte* address, const void*& job_in, void*& job_out) {
    stand_in_ = address;
    if (host_in_ != nullptr) job_in = address;
    if (host_out_ != nullptr) job_out = address;
  }

  void upload(host_transfer& transfer) const {
    if (host_in_ != nullptr) transfer.upload(host_in_, in_kind_, stand_in_, bytes_);
  }
  void download(host_transfer& transfer) const {
    if (host_out_ != nullptr) transfer.download(stand_in_, host_out_, out_kind_, bytes_);
  }

  void fill_mapped() const {
    if (host_in_ != nullptr) std::memcpy(stand_in_, host_in_, bytes_);
  }
  void drain_mapped() const {
    if (host_out_ != nullptr) std::memcpy(host_out_, stand_in_, bytes_);
  }

 private:
  const std::byte* host_in_;
  std::byte* host_out_;
  std::size_t bytes_;
  host_memory in_kind_ = host_memory::pageable;
  host_memory out_kind_ = host_memory::pageable;
  std::byte* stand_in_ = nullptr;
};

}  // namespace

void staged_sort(const sort_job& job, host_arrays on_host, void* scratch, device& gpu,
                 const launch_queue& queue) {
  staged_array keys(job.keys_in, on_host.keys_in, job.keys_out, on_host.keys_out,
                    job.count * size_of(job.key));
  staged_array values(job.values_in, on_host.values_in, job.values_out, on_host.values_out,
                      job.count * job.value_bytes);
  host_transfer transfer(gpu.rings, queue.stream, std::max(keys.bytes(), values.bytes()));
  const std::size_t scratch_bytes = sort_scratch_bytes(job, gpu.limits);
  sort_job staged = job;

  if (scratch_bytes == 0 && keys.bytes() + values.bytes() <= largest_mapped_bytes) {
    keys.stand_in_at(transfer.slot(0), staged.keys_in, staged.keys_out);
    values.stand_in_at(transfer.slot(1), staged.values_in, staged.values_out);
    keys.fill_mapped();
    values.fill_mapped();
    enqueue_sort(staged, gpu.limits, nullptr, queue);
    mark_phase(queue, nullptr);
    transfer.finish();
    keys.drain_mapped();
    values.drain_mapped();
    return;
  }

  // One block holds everything, so a sort that does not fit fails here, with its full size in the message.
  const std::size_t values_offset = align_up(keys.bytes());
  const std::size_t scratch_offset = values_offset + align_up(values.bytes());
  memory_pool::block block =
      gpu.pool.borrow(scratch_offset + (scratch == nullptr ? scratch_bytes : 0), queue.stream);
  keys.stand_in_at(block.get(), staged.keys_in, staged.keys_out);
  values.stand_in_at(block.get() + values_offset, staged.values_in, staged.values_out);

  mark_phase(queue, "upload");
  keys.upload(transfer);
  values.upload(transfer);
  enqueue_sort(staged, gpu.limits, scratch == nullptr ? block.get() + scratch_offset : scratch, queue);
  mark_phase(queue, "download");
  keys.download(transfer);
  values.download(transfer);
  mark_phase(queue, nullptr);
  block.reset();  // before the wait, after which any stream may have it
  transfer.finish();
}

}  // namespace lanewise::detail::gpu

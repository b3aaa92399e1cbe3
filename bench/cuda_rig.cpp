// The benchmark on a CUDA device: one stream, a clock made of events, and CUB and Thrust as peers.
#include <cuda_runtime_api.h>

#include <memory>
#include <utility>

#include "cuda_peer.hpp"
#include "cuda_segmented.hpp"
#include "cuda_steps.hpp"
#include "peers/gpu_peers.hpp"
#include "rig.hpp"

namespace lanewise::bench {
namespace {

int device_attribute(cudaDeviceAttr attribute) {
  int device = 0;
  int value = 0;
  check(cudaGetDevice(&device));
  check(cudaDeviceGetAttribute(&value, attribute, device));
  return value;
}

template <class Handle>
using owned = std::unique_ptr<Handle, cudaError_t (*)(Handle*)>;

template <class Handle>
owned<Handle> make_owned(cudaError_t (*create)(Handle**), cudaError_t (*destroy)(Handle*)) {
  Handle* handle = nullptr;
  check(create(&handle));
  return {handle, destroy};
}

class cuda_rig final : public rig {
 public:
  explicit cuda_rig(const context& device) : entrants_{{device.with_stream(stream_.get())}} {
    check(cudaMemsetAsync(zeros_.data(), 0, zeros_.size(), queue_.stream));
    for (const auto& family : {cub_radix_key_routes(), cub_radix_pair_routes(), cub_merge_routes()}) {
      routes_.insert(routes_.end(), family.begin(), family.end());
    }
  }

  [[nodiscard]] const std::vector<entrant>& entrants() const override { return entrants_; }

  std::vector<contender> peers(const workload& work, const row_memory& memory) override {
    std::vector<contender> found;
    if (work.task == operation::host_sort) {
      if (work.type == key_type::f32 && !work.segments) found.push_back(thrust_peer(work, memory));
      return found;
    }
    const cub_call call = call_for(work, memory.columns);
    if (work.segments) return segmented_peers(work, memory.columns, call, routes_, queue_);
    for (const cub_route& route : routes_) {
      if (takes_items(route, work) && route.min_count <= work.count && work.count <= route.max_count) {
        found.push_back(cub_contender(route.name, route.run, call, memory.columns));
      }
    }
    return found;
  }

  tally sum(const draw_step& step) override { return sum_on_device(step); }
  tally sum(const answer_step& step) override { return sum_on_device(step); }
  tally sum(const fill_step& step) override { return sum_on_device(step); }
  tally sum(const check_step& step) override { return sum_on_device(step); }

  [[nodiscard]] cuda_stream stream() const override { return queue_.stream; }

  void poison(const item_array& items) override {
    check(cudaMemsetAsync(items.data, poison_byte, items.bytes(), queue_.stream));
  }

  // Nothing waits between the refill and the work, so the host enqueues while the device is busy, as in a
  // running application.
  double time(const std::function<void()>& work) override {
    check(enqueue_cache_refill(zeros_.data(), zeros_.size(), queue_));
    check(cudaEventRecord(start_.get(), queue_.stream));
    work();
    check(cudaEventRecord(stop_.get(), queue_.stream));
    check(cudaEventSynchronize(stop_.get()));
    float milliseconds = 0;
    check(cudaEventElapsedTime(&milliseconds, start_.get(), stop_.get()));
    return 1000.0 * milliseconds;
  }

 private:
  template <class Step>
  tally sum_on_device(const Step& step) {
    tally total;
    check(cudaMemsetAsync(total_.data(), 0, sizeof(tally), queue_.stream));
    check(enqueue_sum(step, total_.data(), queue_));
    check(cudaMemcpyAsync(&total, total_.data(), sizeof(tally), cudaMemcpyDeviceToHost, queue_.stream));
    check(cudaStreamSynchronize(queue_.stream));
    return total;
  }

  // CUB sorts separate keys and values for argsort and records too; making them is not on its clock.
  [[nodiscard]] cub_call call_for(const workload& work, const input_and_output& arrays) const {
    return {.keys_in = arrays.in.key_at(0),
            .keys_out = arrays.out.key_at(0),
            .values_in = arrays.in.value_at(0),
            .values_out = arrays.out.value_at(0),
            .count = work.count,
            .key_bits = work.key_bits(),
            .stream = queue_.stream};
  }

  [[nodiscard]] contender thrust_peer(const workload& work, const row_memory& memory) const {
    auto* host = reinterpret_cast<float*>(memory.host);
    auto* device = reinterpret_cast<float*>(memory.columns.out.data);
    return {.name = "Thrust",
            .arrays = memory.columns,
            .scratch_bytes = thrust_scratch_bytes(work.count),
            .run = [host, device, count = work.count, stream = queue_.stream](span<std::byte> scratch) {
              thrust_sort_host(host, device, count, scratch.data(), stream);
            }};
  }

  [[nodiscard]] const context& where() const { return entrants_.front().where; }

  owned<CUstream_st> stream_ = make_owned<CUstream_st>(cudaStreamCreate, cudaStreamDestroy);
  owned<CUevent_st> start_ = make_owned<CUevent_st>(cudaEventCreate, cudaEventDestroy);
  owned<CUevent_st> stop_ = make_owned<CUevent_st>(cudaEventCreate, cudaEventDestroy);
  step_queue queue_{stream_.get(), device_attribute(cudaDevAttrMultiProcessorCount)};
  std::vector<entrant> entrants_;
  // The cache does not evict strictly by age; three times its size leaves next to nothing behind.
  buffer<std::byte> zeros_ = where().allocate<std::byte>(3UL * device_attribute(cudaDevAttrL2CacheSize));
  buffer<tally> total_ = where().allocate<tally>(1);
  std::vector<cub_route> routes_;
};

}  // namespace

std::unique_ptr<rig> make_cuda_rig(const context& device) { return std::make_unique<cuda_rig>(device); }

}  // namespace lanewise::bench

// The CUDA back end: a stream on a shared device. Calls on device memory only enqueue work.
#include <cuda_runtime_api.h>

#include <memory>
#include <utility>

#include "core/backend.hpp"
#include "core/parallel_copy.hpp"
#include "core/scoped_value.hpp"
#include "core/validation.hpp"
#include "cuda/check.hpp"
#include "cuda/device.hpp"
#include "cuda/handles.hpp"
#include "cuda/host_transfer.hpp"
#include "cuda/image/stats.hpp"
#include "cuda/image/texture.hpp"
#include "cuda/phase_recorder.hpp"
#include "cuda/search/driver.hpp"
#include "cuda/sort/engine.hpp"
#include "cuda/staged_sort.hpp"
#include "cuda/stream.hpp"

namespace lanewise {
namespace detail::gpu {
namespace {

class cuda_backend final : public backend {
 public:
  cuda_backend(std::shared_ptr<device> gpu, cudaStream_t stream)
      : gpu_(std::move(gpu)), faults_(gpu_->faults.slot_of(stream)) {
    queue_.stream = stream;
  }

  [[nodiscard]] std::string_view name() const override { return "cuda"; }
  [[nodiscard]] memory_kind memory() const override { return memory_kind::cuda; }

  [[nodiscard]] std::string device_name() const override {
    cudaDeviceProp properties{};
    check(cudaGetDeviceProperties(&properties, gpu_->ordinal), "querying the device");
    return properties.name;
  }

  [[nodiscard]] std::shared_ptr<backend> with_stream(cuda_stream stream) const override {
    return std::make_shared<cuda_backend>(gpu_, stream);
  }

  [[nodiscard]] void* allocate(std::size_t bytes) override {
    const device_scope scope(gpu_->ordinal);
    require_not_capturing(queue_.stream, "allocating a buffer");
    return gpu_->pool.allocate_lasting(bytes, queue_.stream);
  }

  // The address tells CUDA the device, and the stream may be gone by now.
  void deallocate(void* data) noexcept override { cudaFree(data); }

  void release_memory() override {
    const device_scope scope(gpu_->ordinal);
    require_not_capturing(queue_.stream, "releasing memory");
    gpu_->pool.trim(queue_.stream);
    gpu_->rings.clear();
    throw_deferred_error();
  }

  void require_host_memory(const void* data) const override {
    const device_scope scope(gpu_->ordinal);
    classify_host_memory(data, 1);
  }

  void copy(span<const std::byte> from, span<std::byte> to) override {
    const device_scope scope(gpu_->ordinal);
    const std::size_t bytes = from.size();
    if (from.memory() == memory_kind::cuda && to.memory() == memory_kind::cuda) {
      check(cudaMemcpyAsync(to.data(), from.data(), bytes, cudaMemcpyDefault, queue_.stream),
            "copying on the device");
      return;
    }
    if (from.memory() == to.memory()) {
      classify_host_memory(from.data(), bytes);
      classify_host_memory(to.data(), bytes);
      parallel_copy(from.data(), to.data(), bytes);
      return;
    }
    host_transfer transfer(gpu_->rings, queue_.stream, bytes);
    if (from.memory() == memory_kind::host) {
      transfer.upload(from.data(), classify_host_memory(from.data(), bytes), to.data(), bytes);
    } else {
      transfer.download(from.data(), to.data(), classify_host_memory(to.data(), bytes), bytes);
    }
    transfer.finish();
    throw_deferred_error();
  }

  void wait() override {
    const device_scope scope(gpu_->ordinal);
    require_not_capturing(queue_.stream, "a wait");
    synchronize(queue_.stream);
    throw_deferred_error();
  }

  void throw_deferred_error() override {
    if (!fault_board::has_fault(faults_)) return;
    const device_scope scope(gpu_->ordinal);
    if (is_capturing(queue_.stream)) return;
    // The faulty work may still be running, and would report a second time.
    synchronize(queue_.stream);
    fault_board::throw_faults(faults_);
  }

  [[nodiscard]] image_view open_texture(const texture_source& source, const image_format& format,
                                        const texture_options& options) override {
    const device_scope scope(gpu_->ordinal);
    require_not_capturing(queue_.stream, "opening a texture");
    return gpu::open_texture(source, format, options, gpu_->ordinal);
  }

  [[nodiscard]] std::size_t image_scratch_bytes() const override {
    return gpu::image_scratch_bytes(gpu_->limits);
  }

  void image_stats(const image_job& job, void* scratch) override {
    const device_scope scope(gpu_->ordinal);
    run_image_job(job, scratch, *gpu_, queue_);
    if (job.on_host != nullptr) throw_deferred_error();
  }

  std::vector<phase_time> profile(void (*call)(void*), void* argument) override {
    phase_recorder recorder(queue_.stream);
    const scoped_value recording(queue_, recorder.queue());
    call(argument);
    return as_operation("profile", [&] {
      wait();
      return recorder.phases();
    });
  }

  void take_samples(const sample_job& job) override { search_driver(*this, *gpu_, queue_).take_samples(job); }

  void fill_index(const index_job& job) override {
    const search_driver driver(*this, *gpu_, queue_);
    driver.fill_index(job, job.of_samples() ? fault_words() : nullptr);
  }

  void search(const search_job& job, void* scratch) override {
    search_driver(*this, *gpu_, queue_).search(job, scratch);
  }

  [[nodiscard]] std::size_t sort_scratch_bytes(const sort_job& job) const override {
    return gpu::sort_scratch_bytes(job, gpu_->limits);
  }

  void sort(const sort_job& job, host_arrays on_host, void* scratch) override {
    const device_scope scope(gpu_->ordinal);
    sort_job reporting = job;
    if (job.segments != segment_kind::none || job.live_count.bytes != 0) reporting.faults = fault_words();
    if (on_host.any()) {
      staged_sort(reporting, on_host, scratch, *gpu_, queue_);
      return throw_deferred_error();
    }
    const memory_pool::block pooled =
        gpu_->pool.borrow(scratch == nullptr ? sort_scratch_bytes(job) : 0, queue_.stream);
    enqueue_sort(reporting, gpu_->limits, pooled ? pooled.get() : scratch, queue_);
    mark_phase(queue_, nullptr);
  }

 private:
  [[nodiscard]] std::uint32_t* fault_words() { return gpu_->faults.words_of(faults_); }

  std::shared_ptr<device> gpu_;
  fault_board::slot& faults_;
  launch_queue queue_;
};

}  // namespace

context handicapped_cuda(const cuda_options& options, const sort_handicap& handicap) {
  return as_operation("cuda", [&] {
    return context(std::make_shared<cuda_backend>(open_device(options, handicap), options.stream));
  });
}

}  // namespace detail::gpu

context cuda(const cuda_options& options) { return detail::gpu::handicapped_cuda(options, {}); }

}  // namespace lanewise

// The CPU back end's threads and memory. Its calls finish before they return; the algorithms are in src/cpu.
#include <sys/mman.h>
#include <tbb/info.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <fstream>
#include <memory>
#include <string>

#include "core/backend.hpp"
#include "core/parallel_copy.hpp"
#include "core/scoped_value.hpp"
#include "core/validation.hpp"
#include "cpu/image_stats.hpp"
#include "cpu/search.hpp"
#include "cpu/sort.hpp"

namespace lanewise {
namespace detail {
namespace {

void* allocate_host(std::size_t bytes) {
  // A partition writes to hundreds of places at once, which is more small pages than the TLB holds.
  constexpr std::size_t huge_page_bytes = std::size_t{2} << 20;
  const std::size_t alignment = bytes >= 2 * huge_page_bytes ? huge_page_bytes : memory_alignment;
  void* data = std::aligned_alloc(alignment, align_up(bytes, alignment));
  if (data == nullptr) fail(error_code::out_of_memory, "out of host memory for ", bytes, " bytes");
#ifdef MADV_HUGEPAGE
  if (alignment == huge_page_bytes) madvise(data, bytes, MADV_HUGEPAGE);
#endif
  return data;
}

std::string processor_name() {
  std::ifstream processors("/proc/cpuinfo");
  for (std::string line; std::getline(processors, line);) {
    const std::size_t colon = line.find(": ");
    if (line.starts_with("model name") && colon != std::string::npos) return line.substr(colon + 2);
  }
  return "CPU";
}

class cpu_backend final : public backend {
 public:
  explicit cpu_backend(int threads) : threads_(threads), arena_(threads) {}

  [[nodiscard]] std::string_view name() const override { return "cpu"; }
  [[nodiscard]] memory_kind memory() const override { return memory_kind::host; }

  [[nodiscard]] std::string device_name() const override {
    return processor_name() + ", " + std::to_string(threads_) + (threads_ == 1 ? " thread" : " threads");
  }

  [[nodiscard]] std::shared_ptr<backend> with_stream(cuda_stream /*stream*/) const override {
    refuse("a cpu context has no streams");
  }

  [[nodiscard]] void* allocate(std::size_t bytes) override { return allocate_host(bytes); }
  void deallocate(void* data) noexcept override { std::free(data); }

  void release_memory() override {
    pool_.reset();
    pool_bytes_ = 0;
  }

  void copy(span<const std::byte> from, span<std::byte> to) override {
    arena_.execute([&] { parallel_copy(from.data(), to.data(), from.size()); });
  }

  void wait() override {}

  [[nodiscard]] image_view open_texture(const texture_source& /*source*/, const image_format& /*format*/,
                                        const texture_options& /*options*/) override {
    refuse("a cpu context cannot reach CUDA arrays");
  }

  [[nodiscard]] std::size_t image_scratch_bytes() const override { return 0; }

  void image_stats(const image_job& job, void* /*scratch*/) override {
    if (job.texture != nullptr) refuse("the image is a CUDA array, which a cpu context cannot reach");
    timed("image", [&] { *job.on_host = cpu::total_image(job, arena_); });
  }

  std::vector<phase_time> profile(void (*call)(void*), void* argument) override {
    std::vector<phase_time> phases;
    const scoped_value recording(phases_, &phases);
    call(argument);
    return phases;
  }

  void take_samples(const sample_job& job) override {
    timed("sample", [&] { cpu::take_samples(job, arena_); });
  }

  void fill_index(const index_job& job) override {
    timed("index", [&] { cpu::fill_index(job, arena_); });
  }

  void search(const search_job& job, void* scratch) override {
    if (scratch == nullptr) scratch = pooled(job.scratch_bytes());
    timed("search", [&] { cpu::search(job, scratch, arena_); });
  }

  [[nodiscard]] std::size_t sort_scratch_bytes(const sort_job& job) const override {
    return cpu::sort_scratch_bytes(job, threads_);
  }

  void sort(const sort_job& job, host_arrays /*on_host*/, void* scratch) override {
    if (scratch == nullptr) scratch = pooled(sort_scratch_bytes(job));
    timed("sort", [&] { cpu::sort(job, scratch, arena_); });
  }

 private:
  // Calls never overlap, so the pool is one block, kept to spare the next call its page faults.
  void* pooled(std::size_t bytes) {
    if (bytes > pool_bytes_) {
      release_memory();
      pool_.reset(allocate_host(bytes));
      pool_bytes_ = bytes;
    }
    return pool_.get();
  }

  template <class Phase>
  void timed(const char* name, const Phase& phase) {
    if (phases_ == nullptr) return phase();
    const auto start = std::chrono::steady_clock::now();
    phase();
    const std::chrono::duration<double, std::micro> elapsed = std::chrono::steady_clock::now() - start;
    phases_->push_back({name, elapsed.count()});
  }

  int threads_;
  tbb::task_arena arena_;
  std::unique_ptr<void, void (*)(void*)> pool_{nullptr, std::free};
  std::size_t pool_bytes_ = 0;
  std::vector<phase_time>* phases_ = nullptr;
};

}  // namespace
}  // namespace detail

context cpu(const cpu_options& options) {
  if (options.threads < 0) detail::refuse("cpu: threads is ", options.threads, "; it must be 0 or more");
  // oneTBB has no more workers than this, and prints a warning when an arena asks for more.
  const int cores = tbb::info::default_concurrency();
  const int threads = options.threads == 0 ? cores : std::min(options.threads, cores);
  return context(std::make_shared<detail::cpu_backend>(threads));
}

}  // namespace lanewise

// Pins the words that kernels report to, and turns them into errors.
#include "cuda/fault_board.hpp"

#include <string>

#include "core/fault.hpp"
#include "core/validation.hpp"
#include "cuda/check.hpp"

namespace lanewise::detail::gpu {
namespace {

constexpr std::size_t slots_per_page = 512;  // more streams than most programs ever make

const char* message_of(fault kind) {
  switch (kind) {
    case fault::bad_segments:
      return "offsets or heads that decrease or are out of range";
    case fault::count_past_capacity:
      return "a count that is negative or past the size of its arrays";
    case fault::sample_not_finite:
      return "a sample for sample_cdf that is not finite";
  }
  return "an unknown fault";
}

std::atomic_ref<std::uint32_t> word_at(std::uint32_t* words, int kind) {
  return std::atomic_ref(words[kind]);
}

owned<std::uint32_t*, cudaFreeHost> pin_page() {
  // CUDA forbids pinning during a capture unless told that the graph need not repeat it.
  cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
  check(cudaThreadExchangeStreamCaptureMode(&mode), "relaxing the capture mode");
  void* page = nullptr;
  const cudaError_t status =
      cudaHostAlloc(&page, slots_per_page * fault_kinds * sizeof(std::uint32_t), cudaHostAllocMapped);
  cudaThreadExchangeStreamCaptureMode(&mode);
  check(status, "pinning host memory");
  return owned<std::uint32_t*, cudaFreeHost>(static_cast<std::uint32_t*>(page));
}

}  // namespace

fault_board::slot& fault_board::slot_of(cudaStream_t stream) {
  // This one handle names a different stream in each thread.
  const std::thread::id thread =
      stream == cudaStreamPerThread ? std::this_thread::get_id() : std::thread::id();
  const std::scoped_lock lock(mutex_);
  return slots_[{stream, thread}];
}

std::uint32_t* fault_board::words_of(slot& owner) {
  if (std::uint32_t* words = owner.load()) return words;
  const std::scoped_lock lock(mutex_);
  if (owner.load() == nullptr) {
    if (slots_filled_ == pages_.size() * slots_per_page) pages_.push_back(pin_page());
    std::uint32_t* words = pages_.back().get() + slots_filled_++ % slots_per_page * fault_kinds;
    for (int kind = 0; kind < fault_kinds; ++kind) words[kind] = 0;
    owner.store(words);
  }
  return owner.load();
}

bool fault_board::has_fault(const slot& owner) {
  std::uint32_t* words = owner.load();
  for (int kind = 0; words != nullptr && kind < fault_kinds; ++kind) {
    if (word_at(words, kind).load() != 0) return true;
  }
  return false;
}

void fault_board::throw_faults(const slot& owner) {
  std::uint32_t* words = owner.load();
  std::string found;
  for (int kind = 0; words != nullptr && kind < fault_kinds; ++kind) {
    if (word_at(words, kind).exchange(0) == 0) continue;
    if (!found.empty()) found += ", and ";
    found += message_of(static_cast<fault>(kind));
  }
  if (!found.empty()) fail(error_code::deferred, "work on this stream was given ", found);
}

}  // namespace lanewise::detail::gpu

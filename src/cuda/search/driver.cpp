// Stand-ins come from the pool, and go back to it in stream order when a call ends.
#include "cuda/search/driver.hpp"

#include "cuda/search/engine.hpp"
#include "cuda/stream.hpp"

namespace lanewise::detail::gpu {

template <class T>
memory_pool::block search_driver::stand_in_for(span<T>& items, std::size_t item_bytes) const {
  if (items.empty() || items.memory() != memory_kind::host) return {};
  require_not_capturing(queue_.stream, "a call on host memory");
  owner_.require_host_memory(items.data());
  memory_pool::block block = gpu_.pool.borrow(items.size() * item_bytes, queue_.stream);
  items = cuda_span<T>(block.get(), items.size());
  return block;
}

memory_pool::block search_driver::upload(span<const void>& keys, key_type key) const {
  const span host(static_cast<const std::byte*>(keys.data()), keys.size() * size_of(key));
  memory_pool::block block = stand_in_for(keys, size_of(key));
  if (block) {
    mark_phase(queue_, "upload");
    owner_.copy(host, cuda_span(block.get(), host.size()));
  }
  return block;
}

void search_driver::take_samples(sample_job job) const {
  const memory_pool::block population = upload(job.population, job.key);
  enqueue_sampling(job, gpu_.limits, queue_);
  mark_phase(queue_, nullptr);
}

void search_driver::fill_index(index_job job, std::uint32_t* faults) const {
  const memory_pool::block sorted = upload(job.sorted, job.key);
  enqueue_index(job, faults, gpu_.limits, queue_);
  mark_phase(queue_, nullptr);
}

void search_driver::search(search_job job, void* scratch) const {
  search_request& request = job.request;
  const span host_results(static_cast<std::byte*>(request.results.data()),
                          request.results.size() * request.result_bytes);
  const memory_pool::block results = stand_in_for(request.results, request.result_bytes);
  const memory_pool::block sorted = upload(job.sorted, job.key);
  const memory_pool::block queries = upload(request.queries, job.key);
  const memory_pool::block pooled =
      gpu_.pool.borrow(scratch == nullptr ? job.scratch_bytes() : 0, queue_.stream);
  enqueue_search(job, pooled ? pooled.get() : scratch, gpu_.limits, queue_);
  if (results) {
    mark_phase(queue_, "download");
    owner_.copy(cuda_span(results.get(), host_results.size()), host_results);
  }
  mark_phase(queue_, nullptr);
  if (!results && (sorted || queries)) owner_.wait();
}

}  // namespace lanewise::detail::gpu

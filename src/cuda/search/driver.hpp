// Runs search jobs for the back end: finds their scratch, and gives host arrays stand-ins on the device.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/backend.hpp"
#include "core/search_job.hpp"
#include "cuda/device.hpp"

namespace lanewise::detail::gpu {

/// Lives for one call, during which its device is current.
class search_driver {
 public:
  search_driver(backend& owner, const device& gpu, const launch_queue& queue)
      : owner_(owner), gpu_(gpu), queue_(queue), scope_(gpu.ordinal) {}

  void take_samples(sample_job job) const;
  void fill_index(index_job job, std::uint32_t* faults) const;
  void search(search_job job, void* scratch) const;

 private:
  /// Points `items` at the block, if they were in host memory.
  template <class T>
  memory_pool::block stand_in_for(span<T>& items, std::size_t item_bytes) const;

  /// Likewise, and copies them there.
  memory_pool::block upload(span<const void>& keys, key_type key) const;

  backend& owner_;
  const device& gpu_;
  const launch_queue& queue_;
  device_scope scope_;
};

}  // namespace lanewise::detail::gpu

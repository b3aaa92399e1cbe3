// The context's calls: each checks its arguments and passes on to the back end.
#include "lanewise/context.hpp"

#include "core/backend.hpp"
#include "core/validation.hpp"

namespace lanewise {

using detail::as_operation;
using detail::as_queued_operation;

void detail::buffer_deleter::operator()(void* data) const noexcept { owner->deallocate(data); }

std::string_view context::name() const { return backend_->name(); }

std::string context::device_name() const {
  return as_operation("device_name", [&] { return backend_->device_name(); });
}

memory_kind context::memory() const { return backend_->memory(); }

context context::with_stream(cuda_stream stream) const {
  return as_operation("with_stream", [&] { return context(backend_->with_stream(stream)); });
}

detail::allocation context::allocate_items(std::size_t count, std::size_t item_bytes) const {
  return as_queued_operation("allocate", *backend_, [&] {
    const std::size_t bytes = detail::total_bytes(count, item_bytes, error_code::out_of_memory);
    return detail::allocation(bytes == 0 ? nullptr : backend_->allocate(bytes), {backend_});
  });
}

void context::copy(span<const void> from, span<void> to, std::size_t item_bytes) const {
  as_queued_operation("copy", *backend_, [&] {
    const detail::argument source(*backend_, "the source", from, item_bytes);
    const detail::argument destination(*backend_, "the destination", to, item_bytes);
    destination.require_same_size(source);
    if (source.bytes() == 0 || destination.starts_with(source)) return;
    destination.require_apart_from(source);
    backend_->copy({static_cast<const std::byte*>(from.data()), source.bytes(), from.memory()},
                   {static_cast<std::byte*>(to.data()), source.bytes(), to.memory()});
  });
}

void context::wait() const {
  as_operation("wait", [&] { backend_->wait(); });
}

void context::release_memory() const {
  as_operation("release_memory", [&] { backend_->release_memory(); });
}

std::vector<phase_time> context::profile_call(void (*call)(void*), void* argument) const {
  return backend_->profile(call, argument);
}

context best() {
  try {
    return cuda();
  } catch (const error& cause) {
    // A GPU that is present but faulty is worth hearing about, so only absence falls back.
    if (cause.code() != error_code::unavailable) throw;
    return cpu();
  }
}

}  // namespace lanewise

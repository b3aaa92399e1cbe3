// Validates a sort once, for every back end, and hands it over as a job.
#include "lanewise/sort_request.hpp"

#include <algorithm>
#include <cstdint>

#include "core/backend.hpp"
#include "core/sort_extent.hpp"
#include "core/sort_job.hpp"
#include "core/validation.hpp"

namespace lanewise {
namespace {

using detail::argument;
using detail::refuse;
using detail::sort_job;

// What the caller calls the operation and its arrays. Null marks an array that the kind does not take.
struct signature {
  const char* operation;
  const char* keys_in;
  const char* keys_out;
  const char* values_in;
  const char* values_out;
};

signature signature_of(sort_kind kind) {
  switch (kind) {
    case sort_kind::keys:
      return {"sort", "keys", "out", nullptr, nullptr};
    case sort_kind::pairs:
      return {"sort_by_key", "keys", "keys_out", "values", "values_out"};
    case sort_kind::indices:
      return {"argsort", "keys", nullptr, nullptr, "indices"};
    case sort_kind::records:
      return {"sort_records", nullptr, nullptr, "records", "out"};
  }
  refuse("sort: ", static_cast<int>(kind), " is not a sort_kind");
}

void check_indices(const sort_types& types, std::size_t count) {
  if (types.value_bytes != 4 && types.value_bytes != 8) {
    refuse("indices must have 4 or 8 bytes, not ", types.value_bytes);
  }
  const std::uint64_t reach = std::uint64_t{1} << (types.signed_indices ? 31 : 32);
  if (types.value_bytes == 4 && count > reach) {
    refuse(types.signed_indices ? "signed" : "unsigned", " 32-bit indices are too narrow for ", count,
           " items; use 64-bit indices");
  }
}

// A job without its arrays, which is enough to size scratch.
sort_job shape_of(const sort_types& types, std::size_t count, const sort_options& options) {
  if (types.key > key_type::f64) refuse(static_cast<int>(types.key), " is not a key_type");
  const std::size_t key_bytes = size_of(types.key);
  const std::size_t value_bytes = types.kind == sort_kind::keys ? 0 : types.value_bytes;
  if (types.kind != sort_kind::keys && value_bytes == 0) refuse("value_bytes is 0");
  if (types.kind == sort_kind::records && value_bytes % key_bytes != 0) {
    refuse("a record's size, ", value_bytes, " bytes, is not a multiple of its key's, ", key_bytes);
  }
  detail::total_bytes(count, std::max(key_bytes, value_bytes), error_code::invalid_argument);
  sort_job job{.kind = types.kind, .key = types.key, .count = count, .value_bytes = value_bytes};
  detail::describe_extent(options, job);
  if (types.kind == sort_kind::indices) {
    check_indices(types, job.segments == segment_kind::rows ? job.row_length : count);
  }
  return job;
}

std::size_t value_alignment(const sort_job& job) {
  if (job.kind == sort_kind::indices) return job.value_bytes;
  return job.kind == sort_kind::records ? size_of(job.key) : 1;
}

// The arrays of a request, checked one by one and against each other.
class sort_arrays {
 public:
  sort_arrays(const detail::backend& target, const signature& names, const sort_request& request,
              const sort_options& options, const sort_job& job)
      : keys_in_(take(target, names.keys_in, request.keys_in, size_of(job.key), size_of(job.key))),
        keys_out_(take(target, names.keys_out, request.keys_out, size_of(job.key), size_of(job.key))),
        values_in_(take(target, names.values_in, request.values_in, job.value_bytes, value_alignment(job))),
        values_out_(
            take(target, names.values_out, request.values_out, job.value_bytes, value_alignment(job))),
        positions_(take(target, detail::name_of_positions(job.segments), options.segments.positions)),
        live_count_(take(target, "count", options.count)) {
    const argument& first = names.keys_in != nullptr ? keys_in_ : values_in_;
    if (names.values_in != nullptr) values_in_.require_same_size(first);
    if (names.keys_out != nullptr) keys_out_.require_same_size(first);
    if (names.values_out != nullptr) values_out_.require_same_size(first);

    if (!keys_out_.starts_with(keys_in_)) keys_out_.require_apart_from(keys_in_);
    if (!values_out_.starts_with(values_in_)) values_out_.require_apart_from(values_in_);
    values_out_.require_apart_from(keys_in_);
    values_out_.require_apart_from(keys_out_);
    for (const argument* input : {&positions_, &live_count_}) {
      keys_out_.require_apart_from(*input);
      values_out_.require_apart_from(*input);
    }
    keys_out_.require_apart_from(values_in_);
  }

  void require_apart_from(const argument& scratch) const {
    for (const argument* items :
         {&keys_in_, &keys_out_, &values_in_, &values_out_, &positions_, &live_count_}) {
      scratch.require_apart_from(*items);
    }
  }

  [[nodiscard]] detail::host_arrays on_host() const {
    return {keys_in_.on_host(),    keys_out_.on_host(),  values_in_.on_host(),
            values_out_.on_host(), positions_.on_host(), live_count_.on_host()};
  }

 private:
  static argument take(const detail::backend& target, const char* name, span<const void> items,
                       std::size_t item_bytes, std::size_t alignment) {
    if (name == nullptr && (!items.empty() || items.data() != nullptr)) {
      refuse("the request has an array of ", items.size(), " items that this kind of sort does not take");
    }
    return {target, name, items, item_bytes, alignment};
  }

  static argument take(const detail::backend& target, const char* name, const integer_span& integers) {
    return {target, name, integers.items, integers.item_bytes, integers.item_bytes};
  }

  argument keys_in_;
  argument keys_out_;
  argument values_in_;
  argument values_out_;
  argument positions_;
  argument live_count_;
};

}  // namespace

void run_sort(const context& where, const sort_request& request, const sort_options& options) {
  const signature names = signature_of(request.types.kind);
  detail::as_queued_operation(names.operation, where.backend(), [&] {
    detail::backend& target = where.backend();
    if (options.order > descending) refuse(static_cast<int>(options.order), " is not a sort_order");
    const span<const void> first = names.keys_in != nullptr ? request.keys_in : request.values_in;
    sort_job job = shape_of(request.types, first.size(), options);
    const sort_arrays arrays(target, names, request, options, job);
    detail::attach_extent(target, options, arrays.on_host(), job);
    if (job.count == 0) return;

    job.order = options.order;
    job.keys_in = request.keys_in.data();
    job.keys_out = request.keys_out.data();
    job.values_in = request.values_in.data();
    job.values_out = request.values_out.data();

    void* scratch = nullptr;
    if (options.scratch.data() != nullptr || !options.scratch.empty()) {
      arrays.require_apart_from({target, "scratch", options.scratch, 1});
      scratch = detail::aligned_scratch(target, options.scratch, target.sort_scratch_bytes(job));
    }
    target.sort(job, arrays.on_host(), scratch);
  });
}

std::size_t scratch_bytes(const context& where, const sort_types& types, std::size_t count,
                          const sort_options& options) {
  return detail::as_operation(signature_of(types.kind).operation, [&] {
    const sort_job job = shape_of(types, count, options);
    return count == 0 ? 0 : detail::with_alignment_slack(where.backend().sort_scratch_bytes(job));
  });
}

}  // namespace lanewise

// Turns a row into a call of Lanewise.
#include "lanewise_contender.hpp"

#include "lanewise/sort_request.hpp"

namespace lanewise::bench {
namespace {

sort_request request_for(const workload& work, const item_array& in, const item_array& out,
                         memory_kind kind) {
  const auto items = [&](void* data) { return span<void>(data, work.count, kind); };
  switch (work.task) {
    case operation::sort_by_key:
      return {{sort_kind::pairs, work.type, work.value_bytes},
              items(in.data),
              items(out.data),
              items(in.value_at(0)),
              items(out.value_at(0))};
    case operation::argsort:
      return {.types = {sort_kind::indices, work.type, work.value_bytes},
              .keys_in = items(in.data),
              .values_out = items(out.value_at(0))};
    case operation::records:
      return {.types = {sort_kind::records, work.type, in.record_bytes()},
              .values_in = items(in.data),
              .values_out = items(out.data)};
    default:
      return {.types = {sort_kind::keys, work.type}, .keys_in = items(in.data), .keys_out = items(out.data)};
  }
}

segmentation segments_for(const workload& work, const row_memory& memory) {
  if (work.segments.shape == segment_shape::rows) return rows(work.segments.length);
  return work.segments ? offsets(memory.offsets) : segmentation{};
}

}  // namespace

const input_and_output& arrays_for(const workload& work, const row_memory& memory) {
  return work.task == operation::records ? memory.records : memory.columns;
}

contender lanewise_contender(const context& where, const workload& work, const row_memory& memory) {
  contender lanewise{.name = "Lanewise",
                     .arrays = arrays_for(work, memory),
                     .rule = has_values(work.task) ? order_rule::stable : order_rule::bit_patterns,
                     .run = {}};
  auto& [in, out] = lanewise.arrays;
  const segmentation segments = segments_for(work, memory);
  if (memory.host != nullptr) {
    item_array host = in;
    host.data = memory.host;
    lanewise.run = [where, segments, request = request_for(work, host, host, memory_kind::host)](
                       span<std::byte> /*scratch*/) { run_sort(where, request, segments); };
    return lanewise;
  }

  // The CPU's peers sort in place, and the GPU's to an output; Lanewise does as they do.
  lanewise.in_place = where.memory() == memory_kind::host && work.task != operation::argsort;
  if (work.task == operation::argsort) {
    out.indexed_keys = in.data;
    out.indexed_within_segment = segments.kind == segment_kind::rows;
  }
  const sort_request request = request_for(work, lanewise.in_place ? out : in, out, where.memory());
  lanewise.scratch_bytes = scratch_bytes(where, request.types, work.count, segments);
  lanewise.run = [where, request, segments](span<std::byte> scratch) {
    run_sort(where, request, {.scratch = scratch, .segments = segments});
  };
  return lanewise;
}

}  // namespace lanewise::bench

// Validates searches once, for every back end, and chooses the shape of each index.
#include "lanewise/search_request.hpp"

#include <bit>
#include <cstdint>

#include "core/backend.hpp"
#include "core/search_job.hpp"
#include "core/validation.hpp"
#include "lanewise/sort_request.hpp"

namespace lanewise {
namespace {

using detail::argument;
using detail::code_bytes_of;
using detail::index_shape;
using detail::refuse;

// Kernels number a tree's nodes with 32 bits, and the smallest nodes have four keys.
constexpr std::uint64_t most_indexed_keys = std::uint64_t{1} << 34;

index_shape shape_of(key_type key, std::uint64_t count, const index_options& options = {}) {
  const search_layout layout = options.layout;
  if (layout > search_layout::tree_64) refuse(static_cast<int>(layout), " is not a search_layout");
  if (count > most_indexed_keys) refuse(count, " keys are more than an index holds, ", most_indexed_keys);
  if (count == 0 || layout == search_layout::sorted) return {.count = count, .entries = count + 1};
  if (layout == search_layout::eytzinger) {
    return {.layout = layout,
            .levels = static_cast<int>(std::bit_width(count)),
            .count = count,
            .entries = count + 1};
  }
  index_shape tree{.layout = layout, .count = count};
  tree.node_bits = std::countr_zero((tree.layout == search_layout::tree_32 ? 32 : 64) / code_bytes_of(key));
  do {
    tree.entries += tree.level_entries(tree.levels++);
  } while (tree.separators(tree.levels) != 0);
  return tree;
}

// A temporary index must repay its launch and a pass over the keys. A short table is quick without one.
index_shape temporary_shape(key_type key, std::uint64_t count, std::uint64_t queries) {
  constexpr std::uint64_t fewest_queries = 1 << 20;
  constexpr std::uint64_t fewest_keys = 1 << 14;
  constexpr std::uint64_t most_keys_per_query = 8;
  if (queries < fewest_queries || count < fewest_keys || count > most_indexed_keys ||
      count / most_keys_per_query > queries) {
    return {.count = count};
  }
  return shape_of(key, count);
}

argument keys_argument(const context& where, const char* name, key_type key, span<const void> keys) {
  if (key > key_type::f64) refuse(static_cast<int>(key), " is not a key_type");
  return {where.backend(), name, keys, size_of(key), size_of(key)};
}

const char* operation_of(search_kind kind) {
  constexpr const char* names[] = {"lower_bound", "upper_bound", "evaluate", "bucket"};
  if (kind > search_kind::bucket) refuse("search: ", static_cast<int>(kind), " is not a search_kind");
  return names[static_cast<int>(kind)];
}

void check_result_type(const search_request& request, std::uint64_t count) {
  if (request.result_bytes != 4 && request.result_bytes != 8) {
    refuse("results must have 4 or 8 bytes, not ", request.result_bytes);
  }
  if (request.kind == search_kind::cdf) return;
  const bool buckets = request.kind == search_kind::bucket;
  if (buckets && (request.buckets == 0 || request.buckets > std::uint64_t{1} << 53)) {
    refuse("count is ", request.buckets, "; there must be from 1 to 2^53 buckets");
  }
  const std::uint64_t largest = buckets ? request.buckets - 1 : count;
  if (request.result_bytes == 4 && largest >> (request.signed_results ? 31 : 32) != 0) {
    refuse(request.signed_results ? "signed" : "unsigned", " 32-bit results are too narrow for ",
           buckets ? request.buckets : count, buckets ? " buckets" : " keys", "; use 64-bit results");
  }
}

// Checks the request's arrays, and runs the job.
void submit(const context& where, const detail::search_job& job, const argument& table,
            span<std::byte> scratch = {}) {
  detail::backend& target = where.backend();
  const search_request& request = job.request;
  check_result_type(request, job.shape.count);
  const argument queries = keys_argument(where, "queries", job.key, request.queries);
  const argument results(target, "results", request.results, request.result_bytes, request.result_bytes);
  results.require_same_size(queries);
  results.require_apart_from(queries);
  results.require_apart_from(table);
  if (request.queries.empty()) return;

  void* aligned = nullptr;
  if (scratch.data() != nullptr || !scratch.empty()) {
    const argument given(target, "scratch", scratch, 1);
    for (const argument* items : {&table, &queries, &results}) given.require_apart_from(*items);
    aligned = detail::aligned_scratch(target, scratch, job.scratch_bytes());
  }
  target.search(job, aligned);
}

// What the host can see is refused at once; a kernel finds the rest.
void require_finite(const context& where, key_type key, span<const void> samples) {
  if (samples.memory() != memory_kind::host || key < key_type::f16) return;
  where.backend().require_host_memory(samples.data());
  detail::with_codec(key, [&](const auto& codec) {
    for (std::size_t position = 0; position < samples.size(); ++position) {
      if (!codec.is_finite(codec.load(samples.data(), position)))
        refuse("sample ", position, " is not finite");
    }
  });
}

void require_two_samples(std::size_t count) {
  if (count < 2) refuse("a CDF needs at least 2 samples, not ", count);
}

}  // namespace

void run_search(const context& where, key_type key, span<const void> sorted, const search_request& request,
                const search_options& options) {
  detail::as_queued_operation(operation_of(request.kind), where.backend(), [&] {
    const argument table = keys_argument(where, "sorted", key, sorted);
    const index_shape shape = temporary_shape(key, sorted.size(), request.queries.size());
    const detail::search_job job{key, request, shape, nullptr, sorted};
    if (job.wants_cdf()) refuse("a sorted array has no CDF; use sample_cdf");
    submit(where, job, table, options.scratch);
  });
}

std::size_t search_scratch_bytes(const context& where, key_type key, std::size_t count, std::size_t queries) {
  return detail::as_operation("search_scratch_bytes", [&] {
    keys_argument(where, "sorted", key, {});
    const detail::search_job job{key, {}, temporary_shape(key, count, queries), nullptr, {}};
    return detail::with_alignment_slack(job.scratch_bytes());
  });
}

search_table::search_table(const context& where, key_type key, span<const void> sorted,
                           const index_options& options)
    : key_(key), of_samples_(false) {
  detail::as_operation(name(), [&] {
    keys_argument(where, "sorted", key, sorted);
    shape_ = shape_of(key, sorted.size(), options);
    storage_ = where.allocate<std::byte>(shape_.entries * code_bytes_of(key));
  });
  rebuild(where, sorted);
}

search_table::search_table(const context& where, key_type key, span<const void> samples,
                           const sample_options& options)
    : key_(key), of_samples_(true), sampling_(options) {
  detail::as_operation(name(), [&] {
    keys_argument(where, "samples", key, samples);
    const std::size_t count = options.draw != 0 ? options.draw : samples.size();
    require_two_samples(count);
    shape_ = shape_of(key, count);
    storage_ = where.allocate<std::byte>(shape_.entries * code_bytes_of(key));
  });
  rebuild(where, samples);
}

void search_table::require_storage_for(const context& where) const {
  if (storage_.empty()) refuse("this ", name(), " was moved from");
  if (storage_.memory() != where.memory()) {
    refuse("this ", name(), " was built on another back end than ", where.name());
  }
}

void search_table::rebuild(const context& where, span<const void> keys) {
  detail::as_queued_operation(name(), where.backend(), [&] {
    require_storage_for(where);
    keys_argument(where, of_samples_ ? "samples" : "sorted", key_, keys);
    const bool drawn = sampling_.draw != 0;
    if (!drawn && keys.size() != shape_.count) {
      refuse("it was built from ", shape_.count, " keys, and cannot take ", keys.size());
    }
    if (!of_samples_) return where.backend().fill_index({key_, keys, shape_, storage_.data()});

    require_two_samples(keys.size());
    require_finite(where, key_, keys);
    where.backend().take_samples({key_, keys, shape_.count, drawn, sampling_.seed, storage_.data()});
    const span<void> codes(storage_.data(), shape_.count, storage_.memory());
    run_sort(where, {.types = {.key = detail::code_type_of(key_)}, .keys_in = codes, .keys_out = codes});
    where.backend().fill_index({key_, {}, shape_, storage_.data()});
  });
}

void search_table::search(const context& where, const search_request& request) const {
  detail::as_queued_operation(operation_of(request.kind), where.backend(), [&] {
    require_storage_for(where);
    const detail::search_job job{key_, request, shape_, storage_.data(), {}};
    if (job.wants_cdf() && !of_samples_) refuse("a search_index has no CDF; use sample_cdf");
    submit(where, job, {where.backend(), name(), storage_, 1});
  });
}

}  // namespace lanewise

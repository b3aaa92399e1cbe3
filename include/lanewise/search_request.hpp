// Searching with types chosen at run time. The templates in search.hpp are thin covers over this file.
#pragma once

#include <cstddef>
#include <cstdint>

#include "lanewise/buffer.hpp"
#include "lanewise/context.hpp"
#include "lanewise/keys.hpp"
#include "lanewise/search_layout.hpp"
#include "lanewise/span.hpp"

namespace lanewise {

enum class search_kind : std::uint8_t {
  lower_bound,  // the number of keys below the query
  upper_bound,  // the number of keys up to and including it
  cdf,          // results are floats
  bucket,
};

/// Spans count items, not bytes. The results must overlap nothing.
struct search_request {
  search_kind kind = search_kind::lower_bound;
  span<const void> queries{};
  span<void> results{};
  std::size_t result_bytes = 8;  // 4 or 8
  bool signed_results = false;   // halves what an integer can reach
  std::uint64_t buckets = 0;
};

struct search_options {
  span<std::byte> scratch{};  // in the context's memory, at any alignment; if null, the pool is used
};

struct index_options {
  search_layout layout = search_layout::tree_64;
};

struct sample_options {
  std::size_t draw = 0;  // how many samples to draw from the keys; 0 takes them all
  std::uint64_t seed = 0;
};

/// Bounds in a sorted array. On device memory it only enqueues work; if any array is in host memory, the
/// result is complete when it returns.
void run_search(const context& where, key_type key, span<const void> sorted, const search_request& request,
                const search_options& options = {});

/// The size of `search_options::scratch`. It does not touch the device.
[[nodiscard]] std::size_t search_scratch_bytes(const context& where, key_type key, std::size_t count,
                                               std::size_t queries);

/// The memory behind a `search_index` or a `sample_cdf`. Move-only, like a buffer.
class search_table {
 public:
  search_table(const context& where, key_type key, span<const void> sorted, const index_options& options);
  search_table(const context& where, key_type key, span<const void> samples, const sample_options& options);

  /// Takes other keys without allocating, so it can be captured in a graph. There must be as many as before,
  /// unless samples are drawn from them.
  void rebuild(const context& where, span<const void> keys);

  /// Only a table of samples gives a CDF or buckets.
  void search(const context& where, const search_request& request) const;

  [[nodiscard]] const detail::index_shape& shape() const { return shape_; }
  [[nodiscard]] const void* codes() const { return storage_.data(); }

 private:
  [[nodiscard]] const char* name() const { return of_samples_ ? "sample_cdf" : "search_index"; }
  void require_storage_for(const context& where) const;

  key_type key_;
  bool of_samples_;
  sample_options sampling_;
  detail::index_shape shape_;
  buffer<std::byte> storage_;
};

}  // namespace lanewise

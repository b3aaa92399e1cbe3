// Validated searches and builds of an index, and the steps of them that every back end shares.
#pragma once

#include <cstddef>
#include <cstdint>

#include "lanewise/search_request.hpp"
#include "lanewise/search_view.hpp"

namespace lanewise::detail {

constexpr std::size_t code_bytes_of(key_type key) { return size_of(key) == 8 ? 8 : 4; }

/// The key type whose keys are the codes of this one.
constexpr key_type code_type_of(key_type key) { return size_of(key) == 8 ? key_type::u64 : key_type::u32; }

/// Calls `visit` with the key type's codec.
template <class Visit>
void with_codec(key_type key, const Visit& visit) {
  if (size_of(key) == 8) return visit(search_codec<std::uint64_t>(key));
  visit(search_codec<std::uint32_t>(key));
}

// In all jobs, spans may be in host memory whatever the back end, and pointers are in the back end's own.

/// Writes the codes of `count` samples, in no order.
struct sample_job {
  key_type key = key_type::u32;
  span<const void> population;
  std::uint64_t count = 0;
  bool drawn = false;  // if so, codes 0 and 1 are the population's least and greatest
  std::uint64_t seed = 0;
  void* codes = nullptr;

  /// Drawn samples come one from each of equal stretches, which keeps a population in any order balanced.
  [[nodiscard]] LANEWISE_HOST_DEVICE std::uint64_t source_of(std::uint64_t sample) const {
    if (!drawn) return sample;
    if (sample < 2) return 0;
    const std::uint64_t stretch = ~std::uint64_t{0} / (count - 2);
    const std::uint64_t random = mix(mix(seed) + sample);
    return scale((sample - 2) * stretch + scale(random, stretch), population.size());
  }

 private:
  // Two rounds of multiplying by the golden ratio and folding the product.
  LANEWISE_HOST_DEVICE static std::uint64_t mix(std::uint64_t word) {
    constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    for (int round = 0; round < 2; ++round) word = (~word * golden_ratio) ^ scale(~word, golden_ratio);
    return word;
  }

  LANEWISE_HOST_DEVICE static std::uint64_t scale(std::uint64_t fraction, std::uint64_t whole) {
    return static_cast<std::uint64_t>(static_cast<__uint128_t>(fraction) * whole >> 64);
  }
};

/// Writes the entries of an index.
struct index_job {
  key_type key = key_type::u32;
  span<const void> sorted;  // empty for samples, whose sorted codes are in place and have yet to be checked
  index_shape shape;
  void* codes = nullptr;

  [[nodiscard]] constexpr bool of_samples() const { return sorted.size() != shape.count; }
  [[nodiscard]] constexpr std::uint64_t first_entry() const { return of_samples() ? shape.count : 0; }

  template <class Code>
  LANEWISE_HOST_DEVICE void write_entry(const search_codec<Code>& codec, std::uint64_t entry) const {
    Code* const all = static_cast<Code*>(codes);
    const std::uint64_t position = shape.position_of(entry);
    all[entry] = position >= shape.count ? codec.all_ones
                 : of_samples()          ? all[position]
                                         : codec.load(sorted.data(), position);
  }
};

/// There is at least one query.
struct search_job {
  key_type key = key_type::u32;
  search_request request;
  index_shape shape;
  const void* codes = nullptr;  // of an index; if null, the keys are `sorted`...
  span<const void> sorted;      // ...and a shape of another layout asks for a temporary index
  cdf_curve curve = cdf_curve::through(shape.count);

  [[nodiscard]] constexpr bool wants_cdf() const { return request.kind >= search_kind::cdf; }

  [[nodiscard]] constexpr std::size_t scratch_bytes() const {
    return codes != nullptr || shape.layout == search_layout::sorted ? 0 : shape.entries * code_bytes_of(key);
  }

  /// The build of the temporary index, after which this job searches it.
  index_job use_scratch(void* scratch) {
    codes = scratch;
    return {key, sorted, shape, scratch};
  }

  template <class Code>
  [[nodiscard]] LANEWISE_HOST_DEVICE search_query<Code> query_for(Code code) const {
    return {code, request.kind != search_kind::lower_bound};
  }

  LANEWISE_HOST_DEVICE void store_integer(std::uint64_t query, std::uint64_t value) const {
    store<std::uint32_t>(query, value);
  }

  LANEWISE_HOST_DEVICE void store_cdf(std::uint64_t query, double cdf) const {
    if (request.kind == search_kind::bucket) return store_integer(query, bucket_of(cdf, request.buckets));
    store<float>(query, cdf);
  }

 private:
  template <class Narrow, class Wide>
  LANEWISE_HOST_DEVICE void store(std::uint64_t query, Wide value) const {
    if (request.result_bytes == sizeof(Wide)) return store_as(query, value);
    store_as(query, static_cast<Narrow>(value));
  }

  template <class T>
  LANEWISE_HOST_DEVICE void store_as(std::uint64_t query, T value) const {
    T* const result = static_cast<T*>(request.results.data()) + query;
#if defined(__CUDA_ARCH__) && defined(__NVCC__)
    __stcs(result, value);  // results must not push the index out of the cache
#else
    *result = value;
#endif
  }
};

}  // namespace lanewise::detail

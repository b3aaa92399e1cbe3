// Hostile keys are bit patterns, so for float types they include NaNs, infinities and subnormals.
#include "key_shapes.hpp"

#include <algorithm>
#include <array>
#include <stdexcept>
#include <string>

#include "distributions.hpp"

namespace lanewise::test {
namespace {

using bench::scramble;

// All that one key may depend on.
struct draw {
  key_type type;
  std::uint64_t count;
  std::uint64_t seed;
  std::uint64_t index;

  [[nodiscard]] int width() const { return bench::width_of(type); }
  [[nodiscard]] std::uint64_t sign() const { return std::uint64_t{1} << (width() - 1); }
  [[nodiscard]] std::uint64_t all_ones() const { return sign() | (sign() - 1); }

  /// A random word that is the same for every key of the array.
  [[nodiscard]] std::uint64_t common(std::uint64_t which) const { return scramble(scramble(~seed) + which); }
  /// A random word of this key's own.
  [[nodiscard]] std::uint64_t own(std::uint64_t which) const { return scramble(common(~which) + index); }
  [[nodiscard]] std::uint64_t own_bits(int bits) const { return own(9) & ((std::uint64_t{1} << bits) - 1); }
};

std::uint64_t any_bits(const draw& key) { return key.own(0); }

std::uint64_t zeros(const draw& key) { return key.own(0) & key.sign(); }

std::uint64_t nans(const draw& key) {
  return bench::is_float(key.type) ? key.own(1) | bench::infinity_bits(key.type) : key.all_ones();
}

// Whatever a sort pads with, in either direction, is among these.
std::uint64_t extremes(const draw& key) {
  const std::uint64_t infinity = bench::is_float(key.type) ? bench::infinity_bits(key.type) : key.sign() / 2;
  const std::array magnitudes{std::uint64_t{0}, std::uint64_t{1}, infinity, infinity + 1, key.sign() - 1};
  return magnitudes[key.own(2) % magnitudes.size()] | zeros(key);
}

std::uint64_t special_values(const draw& key) {
  constexpr std::array parts{any_bits, zeros, nans, extremes};
  return parts[key.own(3) % parts.size()](key);
}

// Each quarter of the key picks one of a few branches, so every cluster is made of smaller ones.
std::uint64_t nested_clusters(const draw& key) {
  const int quarter = key.width() / 4;
  std::uint64_t bits = 0;
  for (unsigned level = 0; level < 3; ++level) {
    bits = bits << quarter | key.common(bits * 3 + key.own(level) % 3) >> (64 - quarter);
  }
  return bits << quarter | key.own_bits(quarter);
}

// As many keys within 2^k of one point as between 2^k and 2^(k+1): dense at every scale.
std::uint64_t every_scale(const draw& key) {
  return key.common(0) + key.own_bits(static_cast<int>(key.own(0) % static_cast<unsigned>(key.width())));
}

// The remaining shapes mislead a sort that judges the keys by a sample.

std::uint64_t periodic(const draw& key) { return key.common(key.index % (2U << key.seed % 12)); }

// Every stride that is a multiple of 16 sees only the spread keys, and misses the dense majority.
std::uint64_t hidden_cluster(const draw& key) {
  return key.index % 16 == 0 ? key.own(0) : key.common(0) + key.own_bits(key.width() / 2);
}

// Runs of neighbours share a cluster, so a sample taken in runs sees few of the clusters.
std::uint64_t clustered_runs(const draw& key) {
  return key.common(key.index >> (10 + key.seed % 6)) + key.own_bits(key.width() * 3 / 8);
}

std::uint64_t heavy_neighbours(const draw& key) {
  return key.own(1) % 8 == 0 ? key.own(0) : key.common(key.own(2) % 4) + key.own(3) % 3;
}

// Too many keys for each to be noticed, yet each fills a good part of a block.
std::uint64_t many_heavy_keys(const draw& key) {
  return key.common(key.own(0) % (key.count / 6000 + 2)) + (key.own(1) % 64 == 0 ? key.own_bits(6) : 0);
}

std::uint64_t heavy_key_in_clusters(const draw& key) {
  return nested_clusters(key.own(4) % 100 < 64 ? draw{key.type, key.count, key.seed, 0} : key);
}

std::uint64_t rare_outliers(const draw& key) {
  return key.own(1) % key.count < 3 || key.index + 1 == key.count ? key.own(0) : key.common(0);
}

std::uint64_t organ_pipe(const draw& key) { return std::min(key.index, key.count - key.index); }

struct hostile_shape {
  std::string_view name;
  std::uint64_t (*bits)(const draw&);
};

constexpr auto hostile_shapes = std::to_array<hostile_shape>({
    {"any_bits", any_bits},
    {"zeros", zeros},
    {"nans", nans},
    {"extremes", extremes},
    {"special_values", special_values},
    {"nested_clusters", nested_clusters},
    {"every_scale", every_scale},
    {"periodic", periodic},
    {"hidden_cluster", hidden_cluster},
    {"clustered_runs", clustered_runs},
    {"heavy_neighbours", heavy_neighbours},
    {"many_heavy_keys", many_heavy_keys},
    {"heavy_key_in_clusters", heavy_key_in_clusters},
    {"rare_outliers", rare_outliers},
    {"organ_pipe", organ_pipe},
});

}  // namespace

std::vector<std::string_view> all_key_shapes() {
  std::vector<std::string_view> names(bench::distribution_names.begin(), bench::distribution_names.end());
  for (const hostile_shape& shape : hostile_shapes) names.push_back(shape.name);
  return names;
}

std::vector<std::uint64_t> make_keys(std::string_view shape, key_type type, std::uint64_t count,
                                     std::uint64_t seed) {
  const auto* hostile = std::ranges::find(hostile_shapes, shape, &hostile_shape::name);
  const auto* usual =
      std::ranges::find(bench::all_distributions, shape, [](auto each) { return name_of(each); });
  if (hostile == hostile_shapes.end() && usual == bench::all_distributions.end()) {
    throw std::invalid_argument("no shape of keys is named " + std::string(shape));
  }
  std::vector<std::uint64_t> keys(count);
  for (draw key{type, count, seed, 0}; key.index < count; ++key.index) {
    keys[key.index] = hostile != hostile_shapes.end()
                          ? hostile->bits(key) & key.all_ones()
                          : bench::key_recipe{*usual, type, seed, count}.bits(key.index);
  }
  return keys;
}

}  // namespace lanewise::test

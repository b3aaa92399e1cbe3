// Copies between columns.
#include "cpu/items.hpp"

#include <numeric>

namespace lanewise::detail::cpu {
namespace {

template <class Index>
void write_positions(range items, std::byte* target) {
  auto* const indices = reinterpret_cast<Index*>(target);
  std::iota(indices, indices + items.size(), static_cast<Index>(items.begin));
}

}  // namespace

void copy_items(const item_format& format, const_columns source, range items, columns target) {
  const const_columns first = source.at(format, items.begin);
  if (target.keys != nullptr && target.keys != first.keys) {
    std::memcpy(target.keys, first.keys, items.size() * format.key_stride);
  }
  if (target.values == nullptr || target.values == first.values) return;
  if (first.values != nullptr) {
    std::memcpy(target.values, first.values, items.size() * format.value_bytes);
  } else if (format.value_bytes == sizeof(std::uint32_t)) {
    write_positions<std::uint32_t>(items, target.values);
  } else {
    write_positions<std::uint64_t>(items, target.values);
  }
}

}  // namespace lanewise::detail::cpu

// A node is one cache line, which is asked for a whole batch before it is read, and compared all at once.
// Highway includes this file again for each instruction set.
#include "cpu/tree_walk.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/tree_walk.cpp"
#include <hwy/foreach_target.h>  // must come before highway.h

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace lanewise::detail::cpu::HWY_NAMESPACE {

template <class Code>
void walk(const index_shape& shape, const Code* codes, const Code* targets,
          std::uint64_t* HWY_RESTRICT positions) {
  namespace hn = hwy::HWY_NAMESPACE;
  constexpr std::size_t node_codes = 64 / sizeof(Code);
  const hn::CappedTag<Code, node_codes> tag;
  const Code* row = codes + shape.entries - node_codes;
  for (int level = shape.levels - 1; level >= 0; --level) {
    const Code* const next_row = level == 0 ? row : row - shape.level_entries(level - 1);
    for (std::size_t i = 0; i < search_batch; ++i) {
      const std::uint64_t node = positions[i] * node_codes;
      std::uint64_t below = node;
      for (std::size_t part = 0; part < node_codes; part += hn::Lanes(tag)) {
        below += hn::CountTrue(tag, hn::Lt(hn::Load(tag, row + node + part), hn::Set(tag, targets[i])));
      }
      positions[i] = below;
      if (level > 0) __builtin_prefetch(next_row + below * node_codes);
    }
    row = next_row;
  }
}

void walk_32(const index_shape& shape, const std::uint32_t* codes, const std::uint32_t* targets,
             std::uint64_t* positions) {
  walk(shape, codes, targets, positions);
}

void walk_64(const index_shape& shape, const std::uint64_t* codes, const std::uint64_t* targets,
             std::uint64_t* positions) {
  walk(shape, codes, targets, positions);
}

}  // namespace lanewise::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lanewise::detail::cpu {

HWY_EXPORT(walk_32);
HWY_EXPORT(walk_64);

void walk_tree(const index_shape& shape, const std::uint32_t* codes, const std::uint32_t* targets,
               std::uint64_t* positions) {
  HWY_DYNAMIC_DISPATCH(walk_32)(shape, codes, targets, positions);
}

void walk_tree(const index_shape& shape, const std::uint64_t* codes, const std::uint64_t* targets,
               std::uint64_t* positions) {
  HWY_DYNAMIC_DISPATCH(walk_64)(shape, codes, targets, positions);
}

}  // namespace lanewise::detail::cpu
#endif

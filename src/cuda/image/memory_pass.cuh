// The pass over pitched memory: aligned 16-byte loads, whatever the format, the width and the pitch.
//
// Rows that start at the same place within 16 bytes form a family, and a block reads one family only. A
// thread's steps are a multiple of three vectors, so its slots hold the same channels from start to end.
#pragma once

#include "cuda/image/combine.cuh"

namespace lanewise::detail::gpu {

/// A place among a family's vectors, or a distance between two.
struct vector_place {
  uint64_t offset;  // in bytes
  uint64_t column;
};

struct memory_pass {
  pixel_coding coding;
  const std::byte* first;
  uint64_t row_bytes;
  uint64_t pitch;
  uint64_t rows;
  uint64_t columns;  // a multiple of the slots' period, and at least the whole vectors of any row
  uint32_t family_bits;
  uint32_t readers;   // threads that read vectors, in each family
  vector_place step;  // of `readers` vectors
  channel_total* of_blocks;
};

struct row_family {
  const std::byte* first;
  uint64_t pitch;
  uint64_t rows;
  uint32_t head_bytes;  // of each row, before its first whole vector
  uint64_t vectors;     // whole, in each row
  uint32_t tail_bytes;
};

LANEWISE_DEVICE row_family family_of_block(const memory_pass& pass) {
  const uint32_t families = 1U << pass.family_bits;
  const uint32_t index = blockIdx.x & (families - 1);
  const std::byte* first = pass.first + index * pass.pitch;
  const uint64_t head = lesser<uint64_t>((0 - reinterpret_cast<std::uintptr_t>(first)) % 16, pass.row_bytes);
  return {first,
          pass.pitch << pass.family_bits,
          (pass.rows + (families - 1 - index)) >> pass.family_bits,
          static_cast<uint32_t>(head),
          (pass.row_bytes - head) / 16,
          static_cast<uint32_t>((pass.row_bytes - head) % 16)};
}

template <class Accumulator>
LANEWISE_DEVICE void read_vectors(const memory_pass& pass, const row_family& family, vector_place at,
                                  Accumulator& gathered) {
  const std::byte* body = family.first + family.head_bytes;
  const uint64_t end = family.rows * family.pitch;
  const uint64_t to_next_row = family.pitch - 16 * pass.columns;
  while (at.offset < end) {
    uint4 vectors[vectors_per_batch];
    bool present[vectors_per_batch];
#pragma unroll
    for (int load = 0; load < vectors_per_batch; ++load) {
      present[load] = at.offset < end && at.column < family.vectors;
      if (present[load]) vectors[load] = __ldcs(reinterpret_cast<const uint4*>(body + at.offset));
      at = {at.offset + pass.step.offset, at.column + pass.step.column};
      if (at.column >= pass.columns) at = {at.offset + to_next_row, at.column - pass.columns};
    }
#pragma unroll
    for (int load = 0; load < vectors_per_batch; ++load) {
      if (present[load]) gathered.add({vectors[load].x, vectors[load].y, vectors[load].z, vectors[load].w});
    }
    gathered.settle();
  }
}

/// The units before and after each row's whole vectors, one to a thread.
template <texel_layout Layout, int Slots>
LANEWISE_DEVICE void read_edges(const memory_pass& pass, const row_family& family, uint32_t thread,
                                image_totals& totals) {
  const uint32_t head = family.head_bytes / unit_bytes(Layout);
  const uint32_t edge = head + family.tail_bytes / unit_bytes(Layout);
  const uint32_t rows_at_once = pass.readers / edge;
  const uint64_t unit = thread % edge + (thread % edge < head ? 0 : family.vectors * 16 / unit_bytes(Layout));
  image_totals found;
#pragma unroll 1
  for (uint64_t row = thread / edge; row < family.rows && thread < rows_at_once * edge; row += rows_at_once) {
    const auto* units = reinterpret_cast<const unit_t<Layout>*>(family.first + row * family.pitch);
    include_unit<Layout>(found, 0, units[unit], pass.coding, device_srgb);
  }
#pragma unroll
  for (uint32_t slot = 0; slot < Slots; ++slot) {
    totals.of[slot].merge(fields_of(Layout) > 1 ? found.of[slot]
                                                : choose(unit % Slots == slot, found.of[0], {}));
  }
}

/// Moves slot `i` to position `(i + distance) % Slots`. An index chosen at run time would push the totals
/// out of their registers.
template <int Slots>
LANEWISE_DEVICE void rotate(image_totals& totals, uint32_t distance) {
#pragma unroll 1
  for (; distance > 0; --distance) {
    const channel_total last = totals.of[Slots - 1];
#pragma unroll
    for (int slot = Slots - 1; slot > 0; --slot) totals.of[slot] = totals.of[slot - 1];
    totals.of[0] = last;
  }
}

template <texel_layout Layout, int Slots>
__global__ void __launch_bounds__(image_block::size, image_blocks_per_multiprocessor)
    total_memory(const memory_pass pass) {
  release_next_kernel();
  const row_family family = family_of_block(pass);
  const uint32_t thread = (blockIdx.x >> pass.family_bits) * image_block::size + threadIdx.x;

  uint32_t column = thread;
  uint32_t row = 0;
  if (column >= pass.columns) {
    row = thread / static_cast<uint32_t>(pass.columns);
    column = thread % static_cast<uint32_t>(pass.columns);
  }
  accumulator<Layout, Slots> gathered(pass.coding, prepare_table<Layout>());
  if (thread < pass.readers) {
    read_vectors(pass, family, {row * family.pitch + 16 * uint64_t{column}, column}, gathered);
  }

  image_totals totals = totals_of<Slots>(gathered);
  if constexpr (fields_of(Layout) == 1) {
    rotate<Slots>(totals, (family.head_bytes + 16 * column) / unit_bytes(Layout) % Slots);
  }
  if (family.head_bytes + family.tail_bytes != 0) [[unlikely]] {
    read_edges<Layout, Slots>(pass, family, thread, totals);
  }
  publish<Layout>(totals, pass.of_blocks);
}

}  // namespace lanewise::detail::gpu

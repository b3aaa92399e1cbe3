// Validates a request for image statistics once, for every back end, and turns totals into host results.
#include "lanewise/image_stats.hpp"

#include <bit>
#include <cstring>

#include "core/backend.hpp"
#include "core/image_job.hpp"
#include "core/validation.hpp"

namespace lanewise {
namespace detail {
namespace {

static_assert(sizeof(packed_stats<float>) == 112 &&
              sizeof(packed_stats<std::int32_t>) == sizeof(packed_bits));

const char* result_type_for(number_kind kind) {
  return kind == number_kind::uint ? "uint32_t" : kind == number_kind::sint ? "int32_t" : "float";
}

void check_request(const image_view& source, const stats_recipe& recipe, number_kind asked) {
  if ((recipe.is_integer() ? recipe.coding.kind : number_kind::real) != asked) {
    refuse("the result type ", result_type_for(asked), " does not fit the format ", name_of(source.format),
           ", which needs ", result_type_for(recipe.coding.kind));
  }
  if (recipe.wanted > statistics::min_max) {
    refuse(static_cast<int>(recipe.wanted), " is not a choice of statistics");
  }
  if (recipe.coding.layout == texel_layout::bits32 && recipe.wanted != statistics::min_max &&
      recipe.pixels > std::uint64_t{1} << 32) {
    refuse("the sum of ", recipe.pixels, " 32-bit integers may not fit in 64 bits; split the image");
  }
}

// Sets the job's bytes and pitch.
void locate_in_memory(const image_view& source, image_job& job) {
  constexpr error_code invalid = error_code::invalid_argument;
  const std::size_t pixel = job.recipe.coding.pixel_bytes();
  const std::size_t unit = unit_bytes(job.recipe.coding.layout);
  const std::size_t row = total_bytes(source.width, pixel, invalid);
  job.pitch = source.pitch == 0 ? row : source.pitch;
  if (job.pitch < row) refuse("the pitch, ", job.pitch, " bytes, is shorter than a row of ", row);
  if (job.pitch % unit != 0) refuse("the pitch, ", job.pitch, " bytes, is not a multiple of ", unit);
  const std::size_t needed = total_bytes(source.height - 1, job.pitch, invalid) + row;
  if (source.bytes.size() < needed) {
    refuse("the image has ", source.bytes.size(), " bytes, but ", source.height, " rows need ", needed);
  }

  rectangle& area = job.area;
  job.bytes = source.bytes.subspan(area.y * job.pitch + area.x * pixel,
                                   (area.height - 1) * job.pitch + job.row_bytes());
  if (area.height == 1 || job.pitch == job.row_bytes()) {
    area = {0, 0, area.width * area.height, 1};
    job.pitch = job.bytes.size();
  }
}

span<std::byte> room_in(const stats_target& target) {
  const std::size_t size = target.bytes.size();
  if (target.offset > size || size - target.offset < sizeof(packed_bits)) {
    refuse("the result buffer is too small: ", sizeof(packed_bits), " bytes at offset ", target.offset,
           " do not fit in ", size);
  }
  if (target.bytes.data() == nullptr) refuse("the result buffer is a null pointer");
  return target.bytes.subspan(target.offset, sizeof(packed_bits));
}

template <class Value>
void deliver(const stats_recipe& recipe, const image_totals& totals, void* packed_out,
             channel_stats<Value>* out) {
  packed_bits packed{};
  for (int channel = 0; channel < 4; ++channel) {
    const channel_result result = conclude(recipe, channel, totals.of[channel], host_srgb);
    pack(recipe, channel, result, packed);
    if (out == nullptr) continue;
    const int place = recipe.place_of(channel);
    if constexpr (std::integral<Value>) {
      out->sum[place] = result.whole_sum;
    } else {
      out->sum[place] = result.sum;
    }
    out->min[place] = std::bit_cast<Value>(result.min);
    out->max[place] = std::bit_cast<Value>(result.max);
    out->mean[place] = result.mean;
    out->count[place] = result.count;
  }
  if (packed_out != nullptr) std::memcpy(packed_out, &packed, sizeof packed);
}

}  // namespace

template <stats_value Value>
void run_image_stats(const context& where, const image_view& source, const stats_target* target,
                     channel_stats<Value>* on_host, const image_stats_options& options) {
  backend& engine = where.backend();
  as_queued_operation("image_stats", engine, [&] {
    const rectangle area = source.area.value_or(rectangle{0, 0, source.width, source.height});
    const stats_recipe recipe{coding_of(source.format), area.width * area.height, source.format.order,
                              options.wanted, options.skip_nan};
    if (area.width == 0 || area.height == 0) refuse("the image is empty: ", area.width, "x", area.height);
    require_inside(area, source.width, source.height);
    using enum number_kind;
    check_request(source, recipe, !std::integral<Value> ? real : std::is_signed_v<Value> ? sint : uint);

    image_job job{.recipe = recipe, .area = area, .texture = source.texture.get()};
    const argument whole(engine, "the image", source.bytes, 1, unit_bytes(recipe.coding.layout));
    if (job.texture == nullptr) locate_in_memory(source, job);
    const argument pixels(engine, "the image", job.bytes, 1);

    const span<std::byte> room = target == nullptr ? span<std::byte>{} : room_in(*target);
    const argument result(engine, "the result", room, 1, alignof(packed_bits));
    result.require_apart_from(pixels);

    void* scratch = nullptr;
    if (options.scratch.data() != nullptr || !options.scratch.empty()) {
      const argument given(engine, "scratch", options.scratch, 1);
      given.require_apart_from(pixels);
      given.require_apart_from(result);
      scratch = aligned_scratch(engine, options.scratch, engine.image_scratch_bytes());
    }

    image_totals totals;
    if (result.on_host() || on_host != nullptr) job.on_host = &totals;
    (result.on_host() ? job.packed_on_host : job.on_device) = reinterpret_cast<packed_bits*>(room.data());
    engine.image_stats(job, scratch);
    if (job.on_host != nullptr) deliver(recipe, totals, job.packed_on_host, on_host);
  });
}

template void run_image_stats(const context&, const image_view&, const stats_target*, channel_stats<float>*,
                              const image_stats_options&);
template void run_image_stats(const context&, const image_view&, const stats_target*,
                              channel_stats<std::uint32_t>*, const image_stats_options&);
template void run_image_stats(const context&, const image_view&, const stats_target*,
                              channel_stats<std::int32_t>*, const image_stats_options&);

}  // namespace detail

std::size_t image_stats_scratch_bytes(const context& where) {
  return detail::with_alignment_slack(where.backend().image_scratch_bytes());
}

}  // namespace lanewise

// Checks formats, and makes views of images.
#include "lanewise/image.hpp"

#include "core/backend.hpp"
#include "core/image_job.hpp"
#include "core/validation.hpp"

namespace lanewise {

using detail::as_operation;

detail::pixel_coding detail::coding_of(const image_format& format) {
  const auto index = static_cast<std::size_t>(format.type);
  if (index >= format_table.size()) refuse("unsupported format: ", index, " is not a channel_type");
  const auto& [name, layout, kind] = format_table[index];
  const int fields = fields_of(layout);
  if (fields > 1 && format.channels != fields) {
    refuse("unsupported format: ", name, " has ", fields, " channels, not ", format.channels);
  }
  if (format.channels < 1 || format.channels > 4) {
    refuse("unsupported format: ", name, " has 1 to 4 channels, not ", format.channels);
  }
  if (format.order > channel_order::bgra) {
    refuse("unsupported format: ", static_cast<int>(format.order), " is not a channel_order");
  }
  if (format.order == channel_order::bgra && format.channels < 3) {
    refuse("unsupported format: the order bgra needs 3 or 4 channels, not ", format.channels);
  }
  const bool is_signed = kind == number_kind::sint || kind == number_kind::snorm;
  return {.layout = layout,
          .kind = kind,
          .channels = format.channels,
          .flip = is_signed ? 1U << (field_bits(layout, 0) - 1) : 0,
          .floor = kind == number_kind::snorm ? 1U : 0};
}

std::size_t pixel_bytes(const image_format& format) {
  return as_operation("pixel_bytes", [&] { return detail::coding_of(format).pixel_bytes(); });
}

std::string name_of(const image_format& format) {
  const auto coding = as_operation("name_of", [&] { return detail::coding_of(format); });
  std::string name = detail::format_table[static_cast<std::size_t>(format.type)].name;
  if (fields_of(coding.layout) == 1) name += {'x', static_cast<char>('0' + format.channels)};
  if (format.order == channel_order::bgra) name += format.channels == 4 ? "_bgra" : "_bgr";
  return name;
}

std::size_t detail::whole_pixels(std::size_t bytes, const image_format& format) {
  return as_operation("image", [&] {
    const std::size_t size = coding_of(format).pixel_bytes();
    if (bytes % size != 0) refuse(bytes, " bytes are not a whole number of ", name_of(format), " pixels");
    return bytes / size;
  });
}

void detail::require_inside(const rectangle& part, std::size_t width, std::size_t height) {
  if (part.x > width || part.width > width - part.x || part.y > height || part.height > height - part.y) {
    refuse("a rectangle of ", part.width, "x", part.height, " at (", part.x, ", ", part.y,
           ") does not fit in ", width, "x", height);
  }
}

image_view image_view::crop(const rectangle& part) const {
  const rectangle whole = area.value_or(rectangle{0, 0, width, height});
  as_operation("crop", [&] { detail::require_inside(part, whole.width, whole.height); });
  image_view cropped = *this;
  cropped.area = {whole.x + part.x, whole.y + part.y, part.width, part.height};
  return cropped;
}

image_view texture_image(const context& where, const texture_source& source, const image_format& format,
                         const texture_options& options) {
  return as_operation("texture_image", [&] { return where.backend().open_texture(source, format, options); });
}

}  // namespace lanewise

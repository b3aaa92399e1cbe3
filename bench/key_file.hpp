// Reads a user's own keys, from raw little-endian binary or from numbers separated by white space.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lanewise/keys.hpp"

namespace lanewise::bench {

enum class key_format : std::uint8_t { binary, text };

struct key_file {
  std::string name;
  key_type type = key_type::u32;
  key_format format = key_format::binary;
  std::vector<std::byte> keys;
  int key_bits = 0;  // that the largest key needs, if unsigned; otherwise the type's width
  bool has_nan = false;

  [[nodiscard]] std::uint64_t count() const { return keys.size() / size_of(type); }
};

/// What a file's numbers are, for the messages that refuse it.
struct file_role {
  std::string_view noun = "key";
  std::string_view flags = "--";        // how the options for its type and format begin
  std::optional<key_type> text_type{};  // serves if a text file's name gives none
};

/// The type defaults to one named among the extensions, as in `depths.f32` or `ids.u64.txt`. The format
/// defaults to text if the name or the content says so. Throws `std::runtime_error` with place and cause.
key_file read_key_file(const std::filesystem::path& path, std::optional<key_type> type = {},
                       std::optional<key_format> format = {}, const file_role& role = {});

}  // namespace lanewise::bench

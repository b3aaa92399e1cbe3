// Reads a user's own keys. Any bytes are valid binary keys, so most of the care goes into not taking
// something else for them.
#include "key_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cctype>
#include <cerrno>
#include <charconv>
#include <cmath>
#include <fstream>
#include <limits>
#include <sstream>
#include <stdexcept>
#include <string_view>
#include <system_error>
#include <utility>

#include "items.hpp"
#include "native_keys.hpp"

namespace lanewise::bench {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view white_space = " \t\r\n\v\f";
constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";

[[noreturn]] void refuse(std::string_view place, std::string_view cause) {
  throw std::runtime_error(fmt::format("{}: {}", place, cause));
}

std::string worded(std::string_view message, const file_role& role) {
  return fmt::format(fmt::runtime(message), fmt::arg("noun", role.noun), fmt::arg("flags", role.flags));
}

std::string read_bytes(const std::filesystem::path& path, const file_role& role) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) refuse(path.string(), std::generic_category().message(errno));
  if (is_directory(path)) refuse(path.string(), worded("is a folder, not a file of {noun}s", role));
  std::ostringstream bytes;
  bytes << file.rdbuf();
  return std::move(bytes).str();
}

bool has_extension(const std::filesystem::path& path, std::string_view extension) {
  std::string name = path.filename().string() + '.';
  for (char& letter : name) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return name.find(fmt::format(".{}.", extension)) != std::string::npos;
}

key_type type_in_name(const std::filesystem::path& path, key_format format, const file_role& role) {
  for (const key_type type : all_key_types) {
    if (has_extension(path, name_of(type))) return type;
  }
  if (format == key_format::text && role.text_type) return *role.text_type;
  refuse(path.string(), fmt::format("the name does not give a type; pass {}type with one of {}", role.flags,
                                    role.text_type ? "u32, u64, i32, i64"
                                                   : fmt::to_string(fmt::join(key_type_names, ", "))));
}

// Generous on purpose: text with a mark, an accent or a stray byte, or in UTF-16, must reach the parser,
// which says what is wrong with it.
bool looks_like_text(std::string_view bytes) {
  const std::string_view start = bytes.substr(0, 4096);
  const auto printable = std::ranges::count_if(
      start, [](unsigned char byte) { return std::isprint(byte) != 0 || std::isspace(byte) != 0; });
  if (printable == std::ssize(start)) return true;

  const auto zeros = std::ranges::count(start, '\0');
  const auto others = std::ssize(start) - printable - zeros;
  const bool has_digit = start.find_first_of("0123456789") != std::string_view::npos;
  // Words are short, which tells text from a binary file of a few distinct keys that happen to be printable.
  const bool has_words = start.size() < 64 || start.find_first_of(" \t\r\n") != std::string_view::npos;
  return has_digit && has_words && others <= printable / 8 + std::ssize(byte_order_mark) &&
         zeros <= printable;
}

key_format choose_format(const std::filesystem::path& path, std::string_view bytes, const file_role& role) {
  for (const std::string_view signature : {"\x93NUMPY"sv, "PK\x03\x04"sv, "\x1f\x8b\x08"sv}) {
    if (bytes.starts_with(signature)) {
      refuse(path.string(), worded("starts like a NumPy, zip or gzip file; save the bare {noun}s, for "
                                   "example with NumPy's tofile, "
                                   "or pass {flags}format binary if they are bare already",
                                   role));
    }
  }
  const bool named_text =
      has_extension(path, "txt") || has_extension(path, "csv") || has_extension(path, "tsv");
  return named_text || looks_like_text(bytes) ? key_format::text : key_format::binary;
}

std::string quoted_word(std::string_view word) {
  constexpr std::size_t longest = 40;
  std::string shown;
  for (const unsigned char byte : word.substr(0, longest)) {
    shown +=
        std::isprint(byte) != 0 ? std::string(1, static_cast<char>(byte)) : fmt::format("\\x{:02x}", byte);
  }
  return fmt::format("\"{}{}\"", shown, word.size() > longest ? "..." : "");
}

template <class Number>
std::errc parse_number(std::string_view word, Number& number) {
  if (word.starts_with('+') && !word.starts_with("+-")) word.remove_prefix(1);
  const auto [end, status] = std::from_chars(word.data(), word.data() + word.size(), number);
  return end == word.data() + word.size() ? status : std::errc::invalid_argument;
}

template <class Number>
std::optional<std::uint64_t> parse_key(std::string_view word, key_type type) {
  Number number{};
  if (parse_number(word, number) != std::errc()) return std::nullopt;
  if constexpr (std::floating_point<Number>) {
    if (type == key_type::f16 && std::isfinite(number) && std::abs(number) > 65504) return std::nullopt;
    return float_bits(type, number);
  } else {
    return static_cast<std::make_unsigned_t<Number>>(number);
  }
}

// The message is still to be `worded`.
std::string why_not_a_key(std::string_view word, key_type type, const file_role& role) {
  if (word.find('\0') != std::string_view::npos) {
    return "has zero bytes; save text as UTF-8, not UTF-16, or pass {flags}format binary for raw {noun}s";
  }
  if (word.find_first_of(",;") != std::string_view::npos) {
    return "has a comma or semicolon; separate {noun}s by white space, with a point for decimals and no "
           "grouping";
  }
  double number = 0;
  if (parse_number(word, number) == std::errc::invalid_argument) {
    return "is not a decimal number; text may hold nothing else (for raw {noun}s, pass {flags}format binary)";
  }
  if (!is_float(type) && word.find_first_not_of("+-0123456789") != std::string_view::npos) {
    return fmt::format("is not written as a whole number, as {} needs{}", name_of(type),
                       role.text_type ? "" : "; for floats pass --type f32 or f64");
  }
  return fmt::format("is outside the range of {}; choose another {{flags}}type", name_of(type));
}

std::string place_in_text(const std::filesystem::path& path, std::string_view before) {
  const char line_end = before.find('\n') == std::string_view::npos ? '\r' : '\n';
  const std::size_t line_start = before.rfind(line_end) + 1;
  return fmt::format("{}:{}:{}", path.string(), std::ranges::count(before, line_end) + 1,
                     before.size() - line_start + 1);
}

template <class Number>
std::vector<std::byte> parse_text(const std::filesystem::path& path, std::string_view text, key_type type,
                                  const file_role& role) {
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());

  std::vector<std::byte> keys;
  for (std::size_t start = text.find_first_not_of(white_space); start != std::string_view::npos;) {
    const std::size_t end = text.find_first_of(white_space, start);
    const std::string_view word = text.substr(start, end - start);
    const std::optional<std::uint64_t> key = parse_key<Number>(word, type);
    if (!key) {
      refuse(place_in_text(path, text.substr(0, start)),
             quoted_word(word) + ' ' + worded(why_not_a_key(word, type, role), role));
    }
    keys.resize(keys.size() + size_of(type));
    store_bits(&keys[keys.size() - size_of(type)], size_of(type), *key);
    start = text.find_first_not_of(white_space, end);
  }
  return keys;
}

std::vector<std::byte> parse_binary(const std::filesystem::path& path, std::string_view bytes, key_type type,
                                    const file_role& role) {
  if (const std::size_t extra = bytes.size() % size_of(type); extra != 0) {
    refuse(fmt::format("{}: byte {}", path.string(), bytes.size() - extra),
           fmt::format("the last {} {} has only {} of its {} bytes; the file is cut short, has a header, or "
                       "needs another {}type",
                       name_of(type), role.noun, extra, size_of(type), role.flags));
  }
  const auto* first = reinterpret_cast<const std::byte*>(bytes.data());
  return {first, first + bytes.size()};
}

void survey(key_file& file) {
  const std::uint64_t magnitude_mask = sign_bit_of(file.type) - 1;
  std::uint64_t used_bits = 1;
  for (std::size_t offset = 0; offset < file.keys.size(); offset += size_of(file.type)) {
    const std::uint64_t key = load_bits(&file.keys[offset], size_of(file.type));
    used_bits |= key;
    file.has_nan |= is_float(file.type) && (key & magnitude_mask) > infinity_bits(file.type);
  }
  file.key_bits = is_unsigned(file.type) ? static_cast<int>(std::bit_width(used_bits)) : width_of(file.type);
}

}  // namespace

key_file read_key_file(const std::filesystem::path& path, std::optional<key_type> type,
                       std::optional<key_format> format, const file_role& role) {
  const std::string bytes = read_bytes(path, role);
  key_file file;
  file.name = path.filename().string();
  file.format = format ? *format : choose_format(path, bytes, role);
  file.type = type ? *type : type_in_name(path, file.format, role);
  if (file.format == key_format::text) {
    with_native_type(file.type, [&]<class Number>(Number /*example*/) {
      file.keys = parse_text<Number>(path, bytes, file.type, role);
    });
  } else {
    file.keys = parse_binary(path, bytes, file.type, role);
  }
  if (file.keys.empty()) refuse(path.string(), worded("holds no {noun}s", role));
  survey(file);
  return file;
}

}  // namespace lanewise::bench

// The reader of key files: the forms that it accepts, and the place and cause that it gives for the rest.
#include "key_file.hpp"

#include <gtest/gtest.h>
#include <unistd.h>

#include <cstring>
#include <fstream>
#include <stdexcept>
#include <string_view>

#include "distributions.hpp"

namespace lanewise::bench {
namespace {

using namespace std::string_view_literals;

class key_files : public testing::Test {
 protected:
  key_files() { create_directories(folder_); }
  ~key_files() override { remove_all(folder_); }

  key_file read(const char* name, std::string_view bytes, std::optional<key_type> type = {},
                std::optional<key_format> format = {}) {
    std::ofstream(folder_ / name, std::ios::binary) << bytes;
    return read_key_file(folder_ / name, type, format);
  }

  void expect_refusal(const char* name, std::string_view bytes, std::string_view message) {
    try {
      read(name, bytes);
      ADD_FAILURE() << "accepted, instead of: " << message;
    } catch (const std::runtime_error& problem) {
      EXPECT_NE(std::string_view(problem.what()).find(message), std::string_view::npos) << problem.what();
    }
  }

  std::filesystem::path folder_ = testing::TempDir() + "lanewise_keys_" + std::to_string(getpid());
};

template <class T>
std::vector<T> keys_of(const key_file& file) {
  std::vector<T> keys(file.count());
  std::memcpy(keys.data(), file.keys.data(), file.keys.size());
  return keys;
}

TEST_F(key_files, text_is_read_in_its_usual_forms_under_any_name) {
  for (const char* name : {"keys.i32.txt", "keys.i32", "KEYS.I32.BIN"}) {
    for (const std::string_view text :
         {"3 -1 20", "3\n-1\n20\n", "3\r\n-1\r\n20\r\n\r\n", "3\r-1\r20", "\xef\xbb\xbf+3\t-1\n\n  020 "}) {
      EXPECT_EQ(keys_of<int>(read(name, text)), (std::vector{3, -1, 20})) << name << ": " << text;
    }
  }
}

TEST_F(key_files, text_reaches_the_ends_of_each_range) {
  EXPECT_EQ(keys_of<std::uint64_t>(read("a.u64", "18446744073709551615")).front(), ~std::uint64_t{0});
  EXPECT_EQ(keys_of<std::int8_t>(read("a.i8", "-128 127")), (std::vector<std::int8_t>{-128, 127}));
  EXPECT_EQ(keys_of<double>(read("a.f64", "1.5E+300 .25")), (std::vector{1.5e300, 0.25}));
  EXPECT_EQ(keys_of<std::uint16_t>(read("a.f16", "1 -0 65504 -inf")),
            (std::vector<std::uint16_t>{0x3c00, 0x8000, 0x7bff, 0xfc00}));
  EXPECT_TRUE(read("a.f32", "1 NaN").has_nan);
  EXPECT_FALSE(read("a.f32", "1 inf").has_nan);
}

TEST_F(key_files, bad_text_is_refused_with_its_place_and_cause) {
  expect_refusal("a.u8", "1 2\r\n3 256\r\n", "a.u8:2:3: \"256\" is outside the range of u8");
  expect_refusal("a.u32", "-1", "outside the range of u32");
  expect_refusal("a.f16", "70000", "outside the range of f16");
  expect_refusal("a.f32", "1e39", "outside the range of f32");
  expect_refusal("a.u32", "1\n2.5\n", ":2:1: \"2.5\" is not written as a whole number");
  expect_refusal("a.f32", "1,5\n", "has a comma");
  expect_refusal("a.u32", "key\n123\n", ":1:1: \"key\" is not a decimal number");
  expect_refusal("a.u32", "12 3x4 ", ":1:4: \"3x4\"");
  expect_refusal("a.u32",
                 "\xff\xfe"
                 "1\0"
                 "2\0"
                 "\n\0"sv,
                 "UTF-16");
  expect_refusal("a.u32", " \n", "holds no keys");
  expect_refusal("a.txt", "1 2", "pass --type");
}

TEST_F(key_files, binary_of_every_distribution_is_read_as_it_is) {
  for (const key_type type : all_key_types) {
    for (const distribution shape : all_distributions) {
      std::string bytes(1000 * size_of(type), '\0');
      generate_keys({shape, type, 1, 1000}, bytes.data());
      // Narrow keys with few distinct values can be valid text; only --format can settle those.
      const auto format = size_of(type) < 4 ? std::optional(key_format::binary) : std::nullopt;
      const key_file file = read("keys", bytes, type, format);
      EXPECT_EQ(std::string_view(reinterpret_cast<const char*>(file.keys.data()), file.keys.size()), bytes);
    }
  }
}

TEST_F(key_files, bad_binary_is_refused_with_its_place_and_cause) {
  expect_refusal("a.u32", "\1\0\0\0\2\0"sv, "a.u32: byte 4: the last u32 key has only 2 of its 4 bytes");
  expect_refusal("a.u32", "\x93NUMPY\1\0"sv, "NumPy");
  expect_refusal("a.u32", "", "holds no keys");
  EXPECT_THROW(read_key_file(folder_ / "missing.u32"), std::runtime_error);
  EXPECT_THROW(read_key_file(folder_, key_type::u32), std::runtime_error);
}

TEST_F(key_files, options_overrule_the_name_and_the_content) {
  EXPECT_EQ(read("a.f64", "1234", key_type::u16, key_format::binary).count(), 2U);
}

TEST_F(key_files, only_unsigned_keys_get_a_bound_on_their_bits) {
  EXPECT_EQ(read("a.u64", "0 255 256").key_bits, 9);
  EXPECT_EQ(read("a.u64", "0").key_bits, 1);
  EXPECT_EQ(read("a.i64", "1").key_bits, 64);
}

}  // namespace
}  // namespace lanewise::bench

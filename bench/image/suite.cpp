// Chooses the image benchmark's rows, times them, and checks every result.
#include "image/suite.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <stdexcept>
#include <string_view>

#include "image/peers.hpp"
#include "image/reference.hpp"
#include "rig.hpp"

namespace lanewise::bench {
namespace {

constexpr const char* usage = R"(usage: lanewise-bench image [WORD...]
  frames     1080p and 4K frames (the default)
  arrays     the same frames in CUDA arrays
  formats    every format, over 1 GiB with odd widths and padded rows
  huge       every format, over 2 GiB without padding
  cpu, cpu1  use the CPU, with every core or with one
  FORMAT     keep the formats whose names start so, such as unorm8 or float32x4
)";

// An image repeats this many random rows, so that the reference has little to read.
constexpr std::size_t fresh_rows = 8;

struct image_row {
  image_format format;
  std::size_t width;
  std::size_t height;
  std::size_t padding = 0;  // pixels
  bool in_array = false;
};

void add_rows(std::string_view set, std::vector<image_row>& rows) {
  if (set == "frames" || set == "arrays") {
    using type = channel_type;
    for (const type kind : {type::unorm8, type::srgb8, type::float16, type::float32}) {
      for (const std::size_t scale : {1, 2})
        rows.push_back({{kind}, 1920 * scale, 1080 * scale, 0, set == "arrays"});
    }
    return;
  }
  const bool odd = set == "formats";
  for (const image_format& format : all_image_formats()) {
    const std::size_t width = odd ? 8191 : 8192;
    const std::size_t height = (std::size_t{odd ? 1U : 2U} << 30) / (width * pixel_bytes(format));
    rows.push_back({format, width, height / fresh_rows * fresh_rows, odd ? 2U : 0U});
  }
}

class image_bench {
 public:
  explicit image_bench(std::unique_ptr<rig> device) : rig_(std::move(device)) {}

  [[nodiscard]] const context& where() const { return rig_->entrants().front().where; }

  // Returns whether every result was right.
  bool measure(const image_row& row) {
    const std::size_t pitch = (row.width + row.padding) * pixel_bytes(row.format);
    const auto pattern = random_pixels(row.format, (row.width + row.padding) * fresh_rows, ++seed_);
    const image_view source =
        image(fill(pattern, pitch * row.height), row.format, row.width, row.height, pitch);
    const expected_stats expected = reference_stats(image(pattern, row.format, row.width, fresh_rows, pitch),
                                                    false, row.height / fresh_rows);
    const auto pixels = source.bytes.subspan(0, row.width * row.height * pixel_bytes(row.format));
    runs_ = pixels.size() < (1 << 28) ? 21 : 3;

    std::function<void()> read = [&] { read_on_host(pixels, rig_->entrants().front().threads); };
    std::string cub = "-";
    std::shared_ptr<cudaArray> array;
#ifdef LANEWISE_BENCH_CUDA
    if (where().memory() == memory_kind::cuda) {
      read = [&] { read_on_device(pixels, rig_->stream()); };
      const auto sum = cub_sum(where(), source, rig_->stream());
      cub = fmt::format("{:.1f}", median_of([&] { return rig_->time(sum); }));
      if (row.in_array) array = make_array(source);
    }
#endif
    if (row.in_array && !array) throw std::runtime_error("arrays need the CUDA back end");
    const image_view timed = array ? texture_image(where(), array.get(), row.format) : source;

    std::string fault;
    const double ours = median_of([&] {
      return with_result_type(row.format, [&]<class Value>(Value /*example*/) {
        const span result(reinterpret_cast<packed_stats<Value>*>(result_.data()), 1, where().memory());
        where().copy(std::vector(result_.size(), std::byte{poison_byte}), result_);
        const double time =
            rig_->time([&] { image_stats_into<Value>(where(), timed, result_, {.scratch = scratch_}); });
        if (fault.empty()) fault = difference(where().download(result).front(), expected, row.format);
        return time;
      });
    });
    const double plain = median_of([&] { return rig_->time(read); });
    fmt::print("{:<14} {:>11} {:<6} {:>9.1f} {:>7.1f} {:>9.1f} {:>6.0f}% {:>8} {}\n", name_of(row.format),
               fmt::format("{}x{}", row.width, row.height),
               array              ? "array"
               : row.padding != 0 ? "padded"
                                  : "tight",
               ours, static_cast<double>(pixels.size()) / ours / 1000, plain, 100 * plain / ours, cub, fault);
    std::fflush(stdout);
    return fault.empty();
  }

 private:
  span<std::byte> fill(const std::vector<std::byte>& pattern, std::size_t bytes) {
    if (pixels_.size() < bytes) pixels_ = where().allocate<std::byte>(bytes + bytes / 100);
    where().copy(pattern, pixels_.subspan(0, pattern.size()));
    for (std::size_t filled = pattern.size(); filled < bytes; filled *= 2) {
      const std::size_t count = std::min(filled, bytes - filled);
      where().copy(pixels_.subspan(0, count), pixels_.subspan(filled, count));
    }
    where().wait();
    return pixels_.subspan(0, bytes);
  }

  [[nodiscard]] double median_of(const std::function<double()>& run) const {
    run();  // loads the code
    std::vector<double> times(runs_);
    std::ranges::generate(times, run);
    std::ranges::sort(times);
    return times[runs_ / 2];
  }

  std::unique_ptr<rig> rig_;
  buffer<std::byte> pixels_;
  buffer<std::byte> result_ = where().allocate<std::byte>(sizeof(packed_stats<>));
  buffer<std::byte> scratch_ = where().allocate<std::byte>(image_stats_scratch_bytes(where()));
  std::uint64_t seed_ = 0;
  std::size_t runs_ = 0;
};

std::unique_ptr<rig> choose_rig(int cpu_threads) {
#ifdef LANEWISE_BENCH_CUDA
  if (cpu_threads < 0 && best().name() == "cuda") return make_cuda_rig(cuda());
#endif
  return make_cpu_rig({std::max(cpu_threads, 0)});
}

}  // namespace

int run_image_suite(std::span<char* const> words) {
  std::vector<image_row> rows;
  std::vector<std::string_view> prefixes;
  int cpu_threads = -1;
  for (const std::string_view word : words) {
    const auto is_named = [&](const image_format& format) { return name_of(format).starts_with(word); };
    if (word == "frames" || word == "arrays" || word == "formats" || word == "huge") {
      add_rows(word, rows);
    } else if (word == "cpu" || word == "cpu1") {
      cpu_threads = word == "cpu" ? 0 : 1;
    } else if (std::ranges::any_of(all_image_formats(), is_named)) {
      prefixes.push_back(word);
    } else if (word == "--help") {
      fmt::print("{}", usage);
      return 0;
    } else {
      fmt::print(stderr, "\"{}\" is not a set of rows, a back end or a format\n{}", word, usage);
      return 2;
    }
  }
  if (rows.empty()) add_rows("frames", rows);

  image_bench bench(choose_rig(cpu_threads));
  fmt::print("{}; microseconds\n{:<14} {:>11} {:<6} {:>9} {:>7} {:>9} {:>7} {:>8}\n",
             bench.where().device_name(), "format", "size", "rows", "Lanewise", "GB/s", "read", "of read",
             "CUB sum");
  bool right = true;
  for (const image_row& row : rows) {
    const auto starts = [&](std::string_view prefix) { return name_of(row.format).starts_with(prefix); };
    if (prefixes.empty() || std::ranges::any_of(prefixes, starts)) right &= bench.measure(row);
  }
  return right ? 0 : 1;
}

}  // namespace lanewise::bench

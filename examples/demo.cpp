// Sorts random floats on the best back end, checks them against std::sort, and prints the speed.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <exception>
#include <lanewise/lanewise.hpp>
#include <limits>
#include <random>
#include <vector>

namespace lw = lanewise;

namespace {

constexpr std::size_t count = std::size_t{1} << 24;

// The fastest of several runs, because the first also loads kernels and fills the scratch pool.
template <class Prepare, class Run>
void report(const char* label, int runs, const Prepare& prepare, const Run& run) {
  double seconds = std::numeric_limits<double>::infinity();
  for (int i = 0; i < runs; ++i) {
    prepare();
    const auto start = std::chrono::steady_clock::now();
    run();
    seconds =
        std::min(seconds, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  std::printf("  %-32s %9.3f ms %9.0f million keys/s\n", label, seconds * 1e3, count / seconds / 1e6);
}

bool demonstrate() {
  const lw::context context = lw::best();
  const bool on_gpu = context.memory() != lw::memory_kind::host;
  std::printf("Sorting %zu normally distributed floats on %s\n", count, context.device_name().c_str());

  std::vector<float> input(count);
  std::ranges::generate(input,
                        [random = std::mt19937(), normal = std::normal_distribution<float>()]() mutable {
                          return normal(random);
                        });

  auto keys = context.allocate<float>(count);
  report(
      on_gpu ? "Lanewise, keys on the GPU" : "Lanewise", 5, [&] { context.copy(input, keys); },
      [&] {
        lw::sort(context, keys);
        context.wait();
      });

  std::vector<float> expected;
  report("std::sort", 1, [&] { expected = input; }, [&] { std::ranges::sort(expected); });
  if (context.download(keys) != expected) return false;
  if (!on_gpu) return true;

  std::vector<float> vector;
  report("Lanewise, host vector and copies", 5, [&] { vector = input; }, [&] { lw::sort(context, vector); });
  return vector == expected;
}

}  // namespace

int main() try {
  const bool correct = demonstrate();
  std::puts(correct ? "The result matches std::sort." : "WRONG: the result differs from std::sort.");
  return correct ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}

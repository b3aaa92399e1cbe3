// Each operation once, on inputs small enough to read.
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <exception>
#include <lanewise/lanewise.hpp>
#include <vector>

namespace lw = lanewise;

namespace {

bool sort_a_host_vector(const lw::context& context) {
  std::vector<float> depths{2.5F, -1.0F, 0.25F};
  lw::sort(context, depths);
  return depths == std::vector{-1.0F, 0.25F, 2.5F};
}

bool sort_pairs_in_buffers(const lw::context& context) {
  auto scores = context.upload(std::vector{4, 9, 7, 9});
  auto names = context.upload(std::vector{'a', 'b', 'c', 'd'});
  lw::sort_by_key(context, scores, names, {.order = lw::descending});
  return context.download(names) == std::vector{'b', 'd', 'c', 'a'};
}

bool argsort_with_own_scratch(const lw::context& context) {
  const auto keys = context.upload(std::vector{4, 7, 9, 9, 7, 4});
  auto indices = context.allocate<std::int32_t>(keys.size());
  auto scratch =
      context.allocate<std::byte>(lw::argsort_scratch_bytes<int, std::int32_t>(context, keys.size()));
  lw::argsort(context, keys, indices, {.scratch = scratch});
  return context.download(indices) == std::vector{0, 5, 1, 4, 2, 3};
}

bool sort_structs(const lw::context& context) {
  struct splat {
    float depth;
    std::uint32_t id;
  };
  std::vector<splat> splats{{3.0F, 0}, {1.0F, 1}, {2.0F, 2}};
  lw::sort_records<float>(context, splats);
  return splats[0].id == 1 && splats[1].id == 2 && splats[2].id == 0;
}

bool sort_each_row_of_a_sparse_matrix(const lw::context& context) {
  const auto row_starts = context.upload(std::vector{0, 2, 2, 5});
  auto columns = context.upload(std::vector{8, 3, 5, 0, 4});
  auto entries = context.upload(std::vector{0.1, 0.2, 0.3, 0.4, 0.5});
  lw::sort_by_key(context, columns, entries, lw::offsets(row_starts));
  return context.download(entries) == std::vector{0.2, 0.1, 0.4, 0.5, 0.3};
}

bool sort_rows_up_to_a_count_on_the_device(const lw::context& context) {
  auto scores = context.upload(std::vector{1, 3, 2, 4, 6, 0, 9});
  const auto count = context.upload(std::vector{5});
  lw::sort(context, scores, {.order = lw::descending, .segments = lw::rows(3), .count = count});
  return context.download(scores) == std::vector{3, 2, 1, 6, 4, 0, 9};
}

bool catch_a_mistake(const lw::context& context) {
  std::vector<int> keys{3, 2, 1};
  std::vector<int> too_few_values{0, 1};
  try {
    lw::sort_by_key(context, keys, too_few_values);
  } catch (const lw::error& error) {
    std::printf("Refused, as it should be: %s\n", error.what());
    return keys == std::vector{3, 2, 1};
  }
  return false;
}

}  // namespace

int main() try {
  const lw::context context = lw::best();
  const bool correct = sort_a_host_vector(context) && sort_pairs_in_buffers(context) &&
                       argsort_with_own_scratch(context) && sort_structs(context) &&
                       sort_each_row_of_a_sparse_matrix(context) &&
                       sort_rows_up_to_a_count_on_the_device(context) && catch_a_mistake(context);
  std::printf("%s on %s\n", correct ? "Every result is right" : "A result is WRONG",
              context.device_name().c_str());
  return correct ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}

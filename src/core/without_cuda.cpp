// Takes the place of src/cuda in a build without the CUDA toolkit.
#include "cuda/sort/handicap.hpp"
#include "lanewise/context.hpp"
#include "lanewise/error.hpp"

namespace lanewise {

context cuda(const cuda_options& /*options*/) {
  throw error(error_code::unavailable,
              "cuda: this build of Lanewise has no CUDA back end; install the CUDA toolkit and configure "
              "with -DLANEWISE_CUDA=ON");
}

context detail::gpu::handicapped_cuda(const cuda_options& options, const sort_handicap& /*handicap*/) {
  return cuda(options);
}

}  // namespace lanewise

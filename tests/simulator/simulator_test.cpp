// Shows that the simulator runs right kernels as a GPU would, and catches each kind of wrong one.
#include <cooperative_groups.h>
#include <cuda_runtime.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <set>
#include <string>
#include <vector>

namespace {

using testing::Each;
using testing::HasSubstr;
using testing::Ne;

constexpr unsigned full_mask = ~0U;

unsigned* shared_words() { return static_cast<unsigned*>(simulated_shared_memory()); }

struct shape {
  unsigned blocks = 1;
  unsigned threads = 64;
  std::size_t shared_bytes = 1024;
  bool cooperative = false;
};

struct outcome {
  std::string status;
  std::vector<unsigned> words;
};

// Gives the kernel one zeroed word of device memory for each thread.
outcome run(void (*kernel)(unsigned*), const shape& launch = {}) {
  std::vector<unsigned> words(std::size_t{launch.blocks} * launch.threads);
  const std::size_t bytes = words.size() * sizeof(unsigned);
  void* data = nullptr;
  cudaMalloc(&data, bytes);
  cudaMemcpyAsync(data, words.data(), bytes, cudaMemcpyDefault);
  cudaLaunchAttribute attribute{cudaLaunchAttributeCooperative, {int{launch.cooperative}}};
  const cudaLaunchConfig_t config{launch.blocks, launch.threads, launch.shared_bytes, nullptr, &attribute, 1};
  const cudaError_t status = cudaLaunchKernelEx(&config, kernel, static_cast<unsigned*>(data));
  cudaMemcpyAsync(words.data(), data, bytes, cudaMemcpyDefault);
  cudaFree(data);
  return {cudaGetErrorString(status), words};
}

// For kernels in which each thread writes 1 if it saw what it should.
bool all_threads_agree(const outcome& result) {
  EXPECT_EQ(result.status, "no error");
  return std::ranges::all_of(result.words, [](unsigned word) { return word == 1; });
}

enum class barrier : std::uint8_t { none, warp, block, grid };

template <barrier Kind>
__device__ void wait_at() {
  if (Kind == barrier::warp) __syncwarp();
  if (Kind == barrier::block) __syncthreads();
  if (Kind == barrier::grid) cooperative_groups::this_grid().sync();
}

template <barrier Kind, unsigned Distance>
__global__ void read_neighbour(unsigned* agrees) {
  shared_words()[threadIdx.x] = threadIdx.x;
  wait_at<Kind>();
  const unsigned neighbour = threadIdx.x ^ Distance;
  agrees[blockIdx.x * blockDim.x + threadIdx.x] = shared_words()[neighbour] == neighbour;
}

template <barrier Kind>
__global__ void count_arrivals(unsigned* agrees) {
  const unsigned own = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned threads = gridDim.x * blockDim.x;
  atomicAdd(agrees, 1);
  wait_at<Kind>();
  const bool saw_all = *agrees == threads;
  wait_at<barrier::grid>();
  agrees[own] = saw_all;
}

TEST(simulator, catches_a_missing_block_barrier) {
  EXPECT_TRUE(all_threads_agree(run(read_neighbour<barrier::block, 32>, {.blocks = 9})));
  EXPECT_FALSE(all_threads_agree(run(read_neighbour<barrier::warp, 32>, {.blocks = 9})));
}

TEST(simulator, catches_a_missing_warp_barrier) {
  EXPECT_TRUE(all_threads_agree(run(read_neighbour<barrier::warp, 1>)));
  EXPECT_FALSE(all_threads_agree(run(read_neighbour<barrier::none, 1>)));
}

TEST(simulator, catches_a_missing_grid_barrier) {
  EXPECT_TRUE(all_threads_agree(run(count_arrivals<barrier::grid>, {.blocks = 4, .cooperative = true})));
  EXPECT_FALSE(all_threads_agree(run(count_arrivals<barrier::block>, {.blocks = 4, .cooperative = true})));
}

TEST(simulator, collectives_give_the_results_of_hardware) {
  const auto kernel = [](unsigned* agrees) {
    const unsigned lane = threadIdx.x % 32;
    const auto wide = [](unsigned number) { return 0x100000001ULL * number; };
    const std::array results{
        __shfl_sync(full_mask, lane, 37) == 5,
        __shfl_sync(full_mask, lane, 1, 8) == lane / 8 * 8 + 1,
        __shfl_up_sync(full_mask, wide(lane), 3) == wide(lane < 3 ? lane : lane - 3),
        __shfl_down_sync(full_mask, lane, 3) == (lane > 28 ? lane : lane + 3),
        __shfl_xor_sync(full_mask, wide(lane), 9) == wide(lane ^ 9),
        __ballot_sync(full_mask, lane % 4 == 0) == 0x11111111,
        __any_sync(full_mask, lane == 7) == 1,
        __all_sync(full_mask, lane != 7) == 0,
        __match_any_sync(full_mask, lane / 16) == 0xffffU << (lane & 16),
        __syncthreads_count(lane < 5) == 160,
        __syncthreads_or(threadIdx.x == 99) == 1,
        __syncthreads_and(threadIdx.x != 99) == 0,
    };
    agrees[threadIdx.x] = std::ranges::count(results, false) == 0;
  };
  EXPECT_TRUE(all_threads_agree(run(kernel, {.threads = 1024})));
}

TEST(simulator, the_seed_decides_the_order_of_atomics) {
  const auto tickets = [](std::uint64_t seed) {
    lanewise::simulator::seed_schedule(seed);
    return run([](unsigned* out) { out[threadIdx.x] = atomicAdd(shared_words(), 1); }, {.threads = 32}).words;
  };
  EXPECT_EQ(tickets(1), tickets(1));
  EXPECT_NE(tickets(1), tickets(2));
  const std::vector<unsigned> taken = tickets(3);
  EXPECT_EQ(std::set(taken.begin(), taken.end()).size(), 32U);
}

__global__ void wait_for_previous_block(unsigned* done) {
  while (blockIdx.x > 0 && done[blockIdx.x - 1] == 0) __nanosleep(20);
  done[blockIdx.x] = 1;
}

TEST(simulator, a_block_may_wait_only_for_blocks_that_are_resident) {
  EXPECT_TRUE(
      all_threads_agree(run(wait_for_previous_block, {.blocks = 4, .threads = 1, .cooperative = true})));
  EXPECT_THAT(run(wait_for_previous_block, {.blocks = 64, .threads = 1}).status, HasSubstr("deadlock"));
}

TEST(simulator, diagnoses_barriers_that_not_all_threads_reach) {
  const auto skipped = [](unsigned*) {
    if (threadIdx.x < 40) __syncthreads();
  };
  const auto divergent = [](unsigned*) {
    if (threadIdx.x < 40) return __syncthreads();
    __syncthreads();
  };
  EXPECT_THAT(run(skipped).status, HasSubstr("24 threads returned; 40 threads wait at"));
  EXPECT_THAT(run(divergent).status, HasSubstr("divergent barrier"));
  EXPECT_THAT(run([](unsigned*) { __syncwarp(0xffff); }).status, HasSubstr("full mask"));
  EXPECT_THAT(run([](unsigned*) { wait_at<barrier::grid>(); }).status, HasSubstr("not cooperative"));
}

TEST(simulator, diagnoses_accesses_out_of_bounds) {
  const auto past_shared = [](unsigned*) { shared_words()[256] = 0; };
  const auto past_global = [](unsigned* out) { out[blockDim.x] = 0; };
  EXPECT_THAT(run(past_shared, {.shared_bytes = 1024}).status, HasSubstr("illegal memory access"));
  EXPECT_THAT(run([](unsigned*) { shared_words()[-1] = 0; }).status, HasSubstr("outside its shared memory"));
  EXPECT_THAT(run(past_global, {.threads = 64}).status, HasSubstr("illegal memory access"));
  EXPECT_THAT(run(past_global, {.threads = 33}).status, HasSubstr("outside a device allocation"));
}

TEST(simulator, poisons_shared_memory_for_every_block) {
  const auto kernel = [](unsigned* out) { out[blockIdx.x] = std::exchange(*shared_words(), 0); };
  EXPECT_THAT(run(kernel, {.blocks = 20, .threads = 1}).words, Each(Ne(0U)));
}

TEST(simulator, enforces_the_limits_of_a_launch) {
  void (*const kernel)(unsigned*) = [](unsigned* out) { out[threadIdx.x] = 1; };
  EXPECT_EQ(run(kernel, {.shared_bytes = 50 << 10}).status, "invalid argument");
  EXPECT_NE(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, 228 << 10),
            cudaSuccess);
  EXPECT_EQ(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, 50 << 10), cudaSuccess);
  EXPECT_TRUE(all_threads_agree(run(kernel, {.shared_bytes = 50 << 10})));
  EXPECT_THAT(run(kernel, {.blocks = 0}).status, HasSubstr("invalid configuration"));
  EXPECT_THAT(run(kernel, {.threads = 1025}).status, HasSubstr("invalid configuration"));
  EXPECT_THAT(run(kernel, {.blocks = 5, .cooperative = true}).status, HasSubstr("too many blocks"));
}

TEST(simulator, device_memory_is_poisoned_and_runs_out) {
  const std::size_t capacity = lanewise::simulator::set_memory_capacity(1000);
  void* first = nullptr;
  void* second = nullptr;
  ASSERT_EQ(cudaMalloc(&first, 600), cudaSuccess);
  EXPECT_NE(*static_cast<unsigned*>(first), 0U);
  EXPECT_EQ(cudaMalloc(&second, 600), cudaErrorMemoryAllocation);
  cudaFree(first);
  EXPECT_EQ(cudaMalloc(&second, 600), cudaSuccess);
  cudaFree(second);
  lanewise::simulator::set_memory_capacity(capacity);
}

}  // namespace

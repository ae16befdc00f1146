// Ranks with a GPU: the emulator, or with --real-gpu cuda:0.

#include "distributed/ranks.hpp"

namespace wingbeat::test {
namespace {

using mpi::Exchange;

/// What MPI is made to say; see the end of this file.
bool pretends_cuda_aware = false;

// Each new kernel costs the emulator a run of the host's compiler, so it takes the first few cases.
TEST(Gpu, AgreesWithTheReference) {
  const auto gpu = gpu::open(Device::cuda());
  on_teams({real_gpu ? 4 : 2}, [&](const Ranks& ranks) {
    const auto check = [&](Trial trial, bool device_views = true) {
      trial.options.device = Device::cuda();
      trial.options.middle_ranks = ranks.size;
      trial.gpu = device_views ? gpu.get() : nullptr;
      return expect_right(trial, ranks);
    };
    for (const Exchange exchange : message_exchanges) {
      const std::string explained = check(on_slabs(
          "c2c:f32:8x8x8", ranks, {.exchange = exchange, .chunks = 2, .gpu_aware = false}));
      EXPECT_TRUE(mentions(explained, "through pinned memory"));
    }
    check(on_slabs("c2c:f32:8x8x8", ranks, {.chunks = 2}), false);
    check(on_slabs("c2c:f32:8x8x8", ranks,
                   {.exchange = Exchange::pipelined, .chunks = 2, .tolerance = 1e-3}));
    check(on_slabs("c2c:f32:64:inplace", ranks));
    if (!real_gpu) {
      // The emulator's device memory is the host's, so any MPI can reach it.
      pretends_cuda_aware = true;
      for (const Exchange exchange : message_exchanges) {
        const std::string explained =
            check(on_slabs("c2c:f32:8x8x8", ranks, {.exchange = exchange, .chunks = 2}));
        EXPECT_FALSE(mentions(explained, "through pinned memory"));
      }
      pretends_cuda_aware = false;
      pretended_nodes = 2;
      expect_everywhere(ranks, "needs all ranks on one node", [&] {
        check(on_slabs("c2c:f32:8x8x8", ranks, {.exchange = Exchange::shared_window}));
      });
      pretended_nodes = 0;
      return;
    }
    for (const Exchange exchange : {Exchange::pipelined, Exchange::shared_window}) {
      check(on_bricks("c2c:f64:64x64x64", ranks, {.exchange = exchange}));
      check(on_bricks("r2c:f64:30x21x18:b2:inplace", ranks,
                      {.exchange = exchange, .tolerance = 6e-7}));
      check(on_bricks("c2r:f32:50x33", ranks, {.exchange = exchange}));
    }
    const Problem problem = Problem::parse("r2c:f32:16x16:b2");
    expect_convolution(problem, brick(problem.shape(), ranks), ranks, {.device = Device::cuda()});
  });
}

TEST(Gpu, RunsOnOpenCl) {
  if (gpu::device_count(Device::Type::opencl) == 0) GTEST_SKIP() << "there is no OpenCL device";
  on_teams({2}, [](const Ranks& ranks) {
    for (const Exchange exchange : {Exchange::pipelined, Exchange::shared_window}) {
      expect_right(on_slabs("r2c:f32:4x6", ranks,
                            {.device = Device::opencl(), .exchange = exchange, .middle_ranks = 2}),
                   ranks);
    }
  });
}

TEST(Gpu, GivesTheKnownSpectrumOfARamp) {
  if (!real_gpu) GTEST_SKIP() << "it runs with --real-gpu";
  on_teams({2, 1}, [](const Ranks& ranks) { expect_ramp(ranks, {.device = Device::cuda()}); });
}

TEST(Gpu, TakesBoxesLargerThanItsBudget) {
  on_teams({real_gpu ? 4 : 2}, [](const Ranks& ranks) {
    const std::size_t budget = real_gpu ? 1 << 20 : 96 << 10;
    const Trial trial = on_slabs(real_gpu ? "c2c:f64:96x96x96" : "c2c:f32:32x32x32", ranks,
                                 {.device = Device::cuda(), .device_memory = budget});
    EXPECT_GT(trial.input.size() * core::bytes_of(trial.problem.input_type()), budget);
    expect_right(trial, ranks);
  });
}

}  // namespace
}  // namespace wingbeat::test

extern "C" [[gnu::visibility("default")]] int MPIX_Query_cuda_support() {
  return wingbeat::test::pretends_cuda_aware ? 1 : 0;
}

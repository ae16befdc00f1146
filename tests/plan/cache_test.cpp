#include <gtest/gtest.h>

#include <thread>
#include <vector>

#include <wingbeat/wingbeat.hpp>

namespace wingbeat {
namespace {

/// Copies of a plan share its state.
bool same(const Plan& a, const Plan& b) { return &a.problem() == &b.problem(); }

Plan cached(Extent length) { return cached_plan(Problem::c2c<float>({length})); }

class PlanCache : public testing::Test {
 protected:
  void SetUp() override { clear_caches(); }
  void TearDown() override { set_plan_cache_limit(std::size_t{256} << 20); }
};

TEST_F(PlanCache, FindsOnlyTheSameProblemWithTheSameOptions) {
  const Problem problem = Problem::c2c<float>({64});
  const Plan plan = cached_plan(problem);
  EXPECT_TRUE(same(plan, cached_plan(problem)));
  EXPECT_FALSE(same(plan, cached_plan(problem.norm(Norm::ortho))));
  EXPECT_FALSE(same(plan, cached_plan(problem.input_strides({2}))));
  EXPECT_FALSE(same(plan, cached_plan(problem, {.threads = 1})));
  EXPECT_FALSE(same(plan, cached_plan(problem, {.spare_cache = true})));
  EXPECT_FALSE(same(plan, cached_plan(problem, {.may_overwrite_input = true})));
  EXPECT_THROW(cached_plan(problem, {.device = Device::cuda(99)}), DeviceError);
}

TEST_F(PlanCache, DropsWhatWasUsedLongestAgo) {
  const Plan first = cached(16);
  const Plan second = cached(32);
  cached(16);
  set_plan_cache_limit(plan_cache_bytes() - 1);
  EXPECT_TRUE(same(first, cached(16)));
  EXPECT_FALSE(same(second, cached(32)));
}

TEST_F(PlanCache, IsNotEmptiedByAPlanOverItsLimit) {
  const Plan small = cached(16);
  const std::size_t bytes = plan_cache_bytes();
  set_plan_cache_limit(bytes + 1);
  cached(100'003);
  EXPECT_EQ(plan_cache_bytes(), bytes);
  EXPECT_TRUE(same(small, cached(16)));
}

TEST_F(PlanCache, ClearingLeavesHeldPlansWorking) {
  const Plan plan = cached(1000);
  clear_caches();
  EXPECT_EQ(plan_cache_bytes(), 0U);
  const std::vector<std::complex<float>> input(1000, 1);
  std::vector<std::complex<float>> output(1000);
  plan.execute(input, output);
  EXPECT_FLOAT_EQ(output[0].real(), 1000);
}

TEST_F(PlanCache, StaysWithinItsLimitUnderManyThreads) {
  constexpr std::size_t limit = 100'000;
  set_plan_cache_limit(limit);
  std::vector<std::jthread> threads(4);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      for (std::size_t length = 1; length <= 300; ++length) {
        const auto spectrum = rfft(std::vector<double>(length, 1));
        EXPECT_NEAR(spectrum[0].real(), static_cast<double>(length), 1e-10);
        EXPECT_LE(plan_cache_bytes(), limit);
        if (length % 64 == 0) clear_caches();
      }
    });
  }
}

}  // namespace
}  // namespace wingbeat

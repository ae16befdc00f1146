#include <gtest/gtest.h>

#include <chrono>
#include <string>

#include <wingbeat/wisdom.hpp>

#include "cuda/backend.hpp"
#include "support/check.hpp"

namespace wingbeat::test {
namespace {

class Measure : public OnGpu {
 protected:
  void TearDown() override {
    forget_wisdom();
    OnGpu::TearDown();
  }

  /// The limit lets the first few alternatives be timed, and no more.
  Plan measured(const Problem& problem) const {
    PlanOptions options = target().options();
    options.effort = Effort::measure;
    options.time_limit = std::chrono::milliseconds(backend().is_emulated() ? 100 : 1000);
    return Plan(problem, options);
  }
};

TEST_F(Measure, KeepsItsChoiceAsWisdomThatLaterPlansFollow) {
  for (const char* spelling : {"r2c:f32:360:b40", "c2c:f64:96x700:istrides=-700,1"}) {
    const Problem problem = Problem::parse(spelling);
    const std::string choice = measured(problem).explain();
    const std::string wisdom = export_wisdom();
    forget_wisdom();
    EXPECT_EQ(import_wisdom(wisdom).loaded, 1);
    EXPECT_EQ(Plan(problem, target().options()).explain(), choice);
    EXPECT_TRUE(check(target(), problem));
    forget_wisdom();
  }
}

}  // namespace
}  // namespace wingbeat::test

// Every engine is judged by the checker, so it must be seen to catch each kind of fault.

#include <cmath>
#include <functional>
#include <string>
#include <utility>

#include "direct_target.hpp"
#include "support/check.hpp"
#include "support/streamed.hpp"

namespace wingbeat::test {
namespace {

using Fault = std::function<void(float* input, float* output)>;

class FaultyTarget : public DirectTarget {
 public:
  explicit FaultyTarget(Fault fault) : fault_(std::move(fault)) {}

  Transform plan(const Problem& problem, const PlanOptions& options) override {
    Transform transform = DirectTarget::plan(problem, options);
    transform.execute = [this, sound = transform.execute](const View& input, const View& output,
                                                          std::span<std::byte> workspace) {
      sound(input, output, workspace);
      fault_(static_cast<float*>(const_cast<void*>(input.data())),
             static_cast<float*>(const_cast<void*>(output.data())));
    };
    return transform;
  }

 private:
  Fault fault_;
};

bool reports(const char* words, Fault fault) {
  FaultyTarget target(std::move(fault));
  const testing::AssertionResult result = check(target, "c2c:f32:8:ostrides=2");
  return !result && std::string(result.message()).find(words) != std::string::npos;
}

TEST(Checker, CatchesAnErrorJustOverTheBound) {
  EXPECT_TRUE(reports("the error is", [](float*, float* output) { output[4] += 4e-6F; }));
}

TEST(Checker, CatchesAnUnwrittenOutput) {
  EXPECT_TRUE(reports("element 1 ", [](float*, float* output) { output[4] = output[2]; }));
}

TEST(Checker, CatchesStrayWrites) {
  EXPECT_TRUE(reports("byte 8 of the output", [](float*, float* output) { output[2] = 0; }));
  EXPECT_TRUE(reports("byte -4 of the output", [](float*, float* output) { output[-1] = 0; }));
  EXPECT_TRUE(reports("byte 120 of the output", [](float*, float* output) { output[30] = 0; }));
  EXPECT_TRUE(reports("of the input", [](float* input, float*) { input[3] = 0; }));
}

TEST(Checker, CatchesRunsThatDiffer) {
  int runs = 0;
  EXPECT_TRUE(reports("other bits", [&](float*, float* output) {
    if (++runs == 2) output[0] = std::nextafter(output[0], 100.0F);
  }));
}

TEST(Checker, SeparablePairIsATransformPair) {
  DirectTarget target;
  const Problem problem = Problem::c2c<float>({3, 5, 4}).batch(4).inverse();
  const SeparablePair pair = separable_pair(problem, 1);
  StreamedArray input(target, problem.input_size());
  StreamedArray output(target, problem.output_size());
  input.fill(pair.input);
  EXPECT_EQ(input.error_from(pair.input), 0);
  target.plan(problem, {}).execute(input.view(), output.view(), {});
  EXPECT_LE(output.error_from(pair.output), 0x1p-24);
  EXPECT_GT(output.error_from(pair.input), 0.5);
}

}  // namespace
}  // namespace wingbeat::test

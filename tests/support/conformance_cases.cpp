// Kinds of fault that users of other FFT libraries have met, each with a small input of its kind.

#include <cmath>
#include <cstddef>
#include <limits>
#include <numbers>
#include <string_view>
#include <vector>

#include <wingbeat/error.hpp>

#include "support/conformance.hpp"
#include "support/random.hpp"
#include "support/streamed.hpp"

namespace wingbeat::test {
namespace {

using namespace std::complex_literals;

Values counting(std::size_t count) {
  Values values(count);
  for (std::size_t i = 0; i < count; ++i) values[i] = static_cast<long double>(i);
  return values;
}

Values ones(Extent count) {
  Values values(static_cast<std::size_t>(count), 1);
  return values;
}

testing::AssertionResult gives(Target& target, const Problem& problem, const Values& input,
                               const Values& expected, const CheckOptions& options = {}) {
  return is_close(run(target, problem, input, options), expected, error_bound(problem))
         << " in " << problem.to_string();
}

testing::AssertionResult gives(Target& target, std::string_view spelling, const Values& input,
                               const Values& expected, const CheckOptions& options = {}) {
  return gives(target, Problem::parse(spelling), input, expected, options);
}

#define SKIP_IF_LARGER_THAN_TARGET(elements) \
  if ((elements) > setup().largest_case) GTEST_SKIP() << "too large for this target"

TEST_F(Conformance, ReusedPlanWritesItsOutput) { EXPECT_TRUE(check(target(), "c2c:f32:857x14")); }

TEST_F(Conformance, ReusedLargePlanWritesItsOutput) {
  const Problem problem = Problem::c2c<float>({5999, 5999});
  SKIP_IF_LARGER_THAN_TARGET(problem.input_size());
  const SeparablePair pair = separable_pair(problem, 1);
  const Transform transform = target().plan(problem, target().options());
  StreamedArray input(target(), problem.input_size());
  StreamedArray output(target(), problem.output_size());
  input.fill(pair.input);
  for (int round = 0; round < 2; ++round) {
    output.fill_with_nan();
    transform.execute(input.view(), output.view(), {});
    EXPECT_LE(output.error_from(pair.output), error_bound(problem)) << "round " << round;
  }
}

TEST_F(Conformance, NoLinePollutesAnother) {
  constexpr long double nan = std::numeric_limits<long double>::quiet_NaN();
  // Every pair of scales is met side by side, in either order.
  const std::vector<long double> scales{1, 0x1p-20L, nan, 1, 0x1p-20L, nan, 1, 1, 0x1p-20L};
  for (const char* spelling :
       {"r2c:f32:127", "c2r:f32:127", "r2c:f64:127", "c2r:f64:127", "r2c:f32:15", "c2r:f32:128"}) {
    const Problem line = Problem::parse(spelling);
    const Problem problem = line.batch(std::ssize(scales));
    const auto input_length = static_cast<std::size_t>(input_count(line));
    const auto length = static_cast<std::size_t>(output_count(line));
    Values input = random_input(problem, 1);
    for (std::size_t i = 0; i < input.size(); ++i) input[i] *= scales[i / input_length];

    const Values actual = run(target(), problem, input);
    const Values expected = reference(problem, input);
    for (std::size_t row = 0; row < scales.size(); ++row) {
      if (std::isnan(scales[row])) continue;
      EXPECT_TRUE(is_close(std::span(actual).subspan(row * length, length),
                           std::span(expected).subspan(row * length, length), error_bound(line)))
          << "row " << row << " of " << problem.to_string();
    }
  }
}

TEST_F(Conformance, C2rIgnoresImaginaryPartOfDc) {
  Values input(4097);
  input[0] = 1.0L + 100il;
  EXPECT_TRUE(gives(target(), "c2r:f32:8192:norm=forward", input, ones(8192)));
  // An odd length has no Nyquist bin, and a large imaginary part must not even cost accuracy.
  input.resize(64);
  input[0] = Value(1, 0x1p20L);
  EXPECT_TRUE(gives(target(), "c2r:f32:127:norm=forward", input, ones(127)));
}

TEST_F(Conformance, C2rIgnoresImaginaryPartOfNyquist) {
  const long double high = 0.5L + std::sqrt(0.5L);
  const long double low = std::sqrt(0.5L) - 0.5L;
  EXPECT_TRUE(gives(target(), "c2r:f64:8", {0, 1il, 2il, 3il, 4il},
                    {0, -high, 0.5L, -low, 0, low, -0.5L, high}));
}

TEST_F(Conformance, C2rOfNonHermitianInputIsNumPys) {
  EXPECT_TRUE(check(target(), "c2r:f32:32x32"));
  EXPECT_TRUE(check(target(), "c2r:f32:41x30:b9:inplace"));
  EXPECT_TRUE(check(target(), "c2r:f64:16x1:b30"));
  if (setup().largest_case >= Extent{2048} * 2048) {
    EXPECT_TRUE(check(target(), "c2r:f32:2048x2048"));
  }
}

TEST_F(Conformance, C2rLeavesItsInput) {
  EXPECT_TRUE(gives(target(), "c2r:f64:2x2", {1.0L + 1il, 2.0L + 2il, 3.0L + 3il, 4.0L + 4il},
                    {2.5L, -0.5L, -1, 0}));
}

TEST_F(Conformance, TakesAnyElementAlignedAddress) {
  const Problem problem = Problem::r2c<double>({35, 35, 35});
  Values expected(static_cast<std::size_t>(output_count(problem)));
  expected[0] = 42875;
  EXPECT_TRUE(gives(target(), problem, ones(42875), expected, {.input_offset = 42875}));
  EXPECT_TRUE(check(target(), "c2c:f32:256:b3", {.input_offset = 1, .output_offset = 3}));
}

TEST_F(Conformance, R2cBatchesOverTheFastestAxis) {
  EXPECT_TRUE(check(target(), "r2c:f32:64x128x2:axes=0,1"));
}

TEST_F(Conformance, TakesATransposedView) {
  Values expected(140'000);
  for (std::size_t line = 0; line < 1400; ++line) expected[line * 100] = 100;
  EXPECT_TRUE(
      gives(target(), "c2c:f32:1x1400x100:axes=2:istrides=140000,1,1400", ones(140'000), expected));
}

TEST_F(Conformance, ReadsFortranOrder) {
  const Problem problem = Problem::c2c<double>({3, 4, 5}).input_strides({1, 3, 12});
  for (const std::vector<int>& axes :
       {std::vector<int>{}, {0}, {1}, {2}, {0, 1}, {0, 2}, {1, 2}, {0, 1, 2}}) {
    EXPECT_TRUE(check(target(), problem.axes(axes)));
  }
}

TEST_F(Conformance, BatchMayBeTheFastestAxis) {
  EXPECT_TRUE(check(target(), "c2c:f32:4x4:b4:istrides=4,16:ostrides=4,16:idist=1:odist=1"));
}

TEST_F(Conformance, InPlaceC2rIsRightWithALargePrime) {
  const Problem there = Problem::parse("r2c:f32:512x510:inplace:istrides=512,1");
  const Problem back = Problem::parse("c2r:f32:512x510:inplace:ostrides=512,1");
  SKIP_IF_LARGER_THAN_TARGET(input_count(there));
  const Values input = random_input(there, 1);
  const Values spectrum = run(target(), there, input);
  EXPECT_TRUE(is_close(spectrum, reference(there, input), error_bound(there)));
  EXPECT_TRUE(is_close(run(target(), back, spectrum), input, 2 * error_bound(there)));
}

TEST_F(Conformance, ScaleCountsOnlyTheTransformedAxes) {
  const Problem problem = Problem::parse("r2c:f64:2x3x4:axes=1,2:norm=forward");
  const Values output = run(target(), problem, counting(24));
  EXPECT_TRUE(is_close(Values{output[0], output[9]}, Values{5.5L, 17.5L}, error_bound(problem)));
}

TEST_F(Conformance, RealOutputMayHaveLengthOne) {
  // Of 0..9, hfft with n = 1 reads the first bin alone.
  EXPECT_TRUE(gives(target(), "c2r:f64:1:forward", counting(1), {0}));
  EXPECT_TRUE(gives(target(), "c2r:f64:1:forward", {3.0L + 4il}, {3}));
}

TEST_F(Conformance, DoubleIsScaledInDouble) {
  const Problem problem = Problem::c2c<double>({100});
  Values input = counting(100);
  for (Value& value : input) {
    value = std::sin(4 * std::numbers::pi * static_cast<double>(value.real()) / 100);
  }
  const Values back = run(target(), problem.inverse(), run(target(), problem, input));
  long double error = 0;
  for (std::size_t i = 0; i < input.size(); ++i) error += std::abs(back[i] - input[i]);
  EXPECT_LT(error / 100, 1e-15L);
}

TEST_F(Conformance, LengthZeroIsRefused) {
  EXPECT_THROW(target().plan(Problem::c2c<float>({0}), target().options()), InvalidArgument);
}

TEST_F(Conformance, EmptyBatchWritesNothing) {
  EXPECT_TRUE(run(target(), Problem::c2c<float>({8}).batch(0), {}).empty());
}

TEST_F(Conformance, InPlaceSidesMayLieDifferently) {
  EXPECT_TRUE(check(target(), "c2c:f32:12x20:inplace:ostrides=1,12"));
  EXPECT_TRUE(check(target(), "r2c:f64:6x10:inplace:istrides=10,1"));
  EXPECT_TRUE(check(target(), "c2r:f32:6x10:inplace:ostrides=10,1"));
}

}  // namespace
}  // namespace wingbeat::test

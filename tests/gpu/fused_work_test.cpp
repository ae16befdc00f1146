// Work that is fused into transforms, on any GPU against the CPU. tests/signal holds the CPU and
// CUDA against SciPy, at much greater length.

#include <wingbeat/giant.hpp>
#include <wingbeat/signal.hpp>
#include <wingbeat/wingbeat.hpp>

#include "gpu/on_gpu.hpp"
#include "support/check.hpp"
#include "support/random.hpp"

namespace wingbeat::test {
namespace {

using FusedWork = OnGpu;

/// Noise on a slope, so that a trend matters.
std::vector<float> sloped_noise(Extent count) {
  Random random(count);
  std::vector<float> samples(static_cast<std::size_t>(count));
  float level = 1;
  for (float& sample : samples) sample = (level += 1e-3F) + static_cast<float>(random.fraction());
  return samples;
}

/// Runs what `plan(options)` makes on both devices. Its output is so many floats or complex floats.
template <class Make>
testing::AssertionResult agrees_with_cpu(Extent inputs, Extent outputs, ElementType type,
                                         const Make& plan) {
  const std::vector<float> input = sloped_noise(inputs);
  std::vector<Values> results;
  for (const Device device : {test_device(), Device::cpu()}) {
    std::vector<float> output(static_cast<std::size_t>(2 * outputs));
    plan(PlanOptions{.device = device})
        .execute(input, View(static_cast<void*>(output.data()), type, outputs, MemorySpace::host));
    results.emplace_back(output.begin(), output.end());
  }
  return is_close(results[0], results[1], 2e-6);
}

testing::AssertionResult agrees_with_cpu(Estimate estimate, const SpectralOptions& options) {
  const Signal signal{.length = 3000, .channels = 3};
  const auto plan = [&](const PlanOptions& on) {
    return SpectralPlan(estimate, signal, options, on);
  };
  const SpectralPlan shape = plan({});
  return agrees_with_cpu(signal.length * signal.channels, shape.output_size(), shape.output_type(),
                         plan);
}

TEST_F(FusedWork, Dcts) {
  for (const char* spelling : {"dct2:f32:20x24:b3", "dct3:f32:100:b5", "dst4:f32:35:b2"}) {
    const Problem problem = Problem::parse(spelling);
    EXPECT_TRUE(agrees_with_cpu(problem.input_size(), problem.output_size(), ElementType::float32,
                                [&](const PlanOptions& on) { return Plan(problem, on); }))
        << spelling;
  }
}

TEST_F(FusedWork, MeanWelch) {
  EXPECT_TRUE(agrees_with_cpu(Estimate::welch, {.segment = 256, .detrend = Detrend::linear}));
}

TEST_F(FusedWork, MedianWelch) {
  EXPECT_TRUE(agrees_with_cpu(Estimate::welch, {.segment = 50, .average = Average::median}));
}

TEST_F(FusedWork, Stft) { EXPECT_TRUE(agrees_with_cpu(Estimate::stft, {.segment = 400})); }

TEST_F(FusedWork, Convolution) {
  const std::vector<float> filter = sloped_noise(33);
  EXPECT_TRUE(agrees_with_cpu(2000, 2 * 1032, ElementType::float32, [&](const PlanOptions& on) {
    return ConvolutionPlan({1000}, filter, {33}, {.batch = 2}, on);
  }));
}

TEST_F(FusedWork, ALineLargerThanItsShareOfTheDevice) {
  const Problem problem = Problem::c2c<float>({1 << 17});
  const Values values = random_input(problem, 1);
  std::vector<std::complex<float>> input(values.begin(), values.end());
  std::vector<std::complex<float>> output(input.size());
  const GiantTransform transform(problem, input, output,
                                 {.device_memory = 1 << 20, .devices = {test_device()}});
  transform.run();
  EXPECT_TRUE(is_close(Values(output.begin(), output.end()), reference(problem, values),
                       error_bound(problem)))
      << transform.explain();
}

using TwoSignals = OnGpu;

TEST_F(TwoSignals, MayLieInEitherMemoryButNotInTheOutputOrTheWorkspace) {
  const SpectralPlan plan(Estimate::coherence, {.length = 200}, {.segment = 8},
                          {.device = test_device()});
  const std::vector<float> x = sloped_noise(200);
  std::vector<float> y(x.rbegin(), x.rend());
  std::vector<float> expected(5);
  plan.execute(x, y, expected);
  const auto refuses = [&](const View& output, std::span<std::byte> workspace) {
    return throws<InvalidArgument>([&] { plan.execute(x, y, output, {.workspace = workspace}); },
                                   "the second input overlaps");
  };
  EXPECT_TRUE(refuses(std::span(y).last(5), {}));
  y.resize(y.size() + plan.workspace_bytes());
  EXPECT_TRUE(refuses(expected, std::as_writable_bytes(std::span(y).subspan(199))));

  if (test_device().type() == Device::Type::opencl) return;
  const DeviceArray on_device(target(), y);
  std::vector<float> mixed(5);
  plan.execute(x, on_device.view(), mixed);
  EXPECT_EQ(mixed, expected);
}

}  // namespace
}  // namespace wingbeat::test

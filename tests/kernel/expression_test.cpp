// Lazy expressions, windows, sums and the other helpers, each in a user's kernel.

#include <cmath>
#include <complex>
#include <numbers>

#include "kernel/harness.hpp"
#include "support/oracle.hpp"

namespace wingbeat::test {
namespace {

using kernel::size;
constexpr auto f64 = kernel::precision<double>;

class InExpression : public UserKernel {
 protected:
  static constexpr std::size_t room = 512;

  /// The input, as `x`.
  static double sample(std::size_t i) { return static_cast<double>(i * i % 19) - 9; }

  /// Runs `body` for `count` transforms, and returns `y`, which starts as zeros.
  std::vector<double> run(const kernel::Description& d, const std::string& body, int count = 1) {
    compile(d + kernel::transforms_per_block(1),
            "const auto* x = static_cast<const double*>(arguments.input);\n"
            "auto* y = static_cast<double*>(arguments.output);\n"
            "auto* z = static_cast<Complex<double>*>(arguments.output);\n"
            "char* shared = detail::shared_memory();\n" +
                body);
    std::vector<double> samples(room);
    for (std::size_t i = 0; i < room; ++i) samples[i] = sample(i);
    const DeviceArray<double> input(target(), samples);
    const DeviceArray<double> output(target(), std::vector<double>(room));
    launch({.input = input.data(), .output = output.data(), .count = count});
    return output.read();
  }

  template <class Signal>
  static Values spectrum_of(Extent length, const Signal& signal) {
    Values values(static_cast<std::size_t>(length));
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = signal(i);
    return reference(Problem::c2c<double>({length}), values);
  }
};

double cosine_sum(const std::vector<double>& weights, std::size_t i, double period) {
  double sum = 0;
  for (std::size_t n = 0; n < weights.size(); ++n) {
    const double angle = 2 * std::numbers::pi * static_cast<double>(n * i) / period;
    sum += (n % 2 == 0 ? 1 : -1) * weights[n] * std::cos(angle);
  }
  return sum;
}

TEST_F(InExpression, WindowsAreSciPys) {
  const std::vector<double> y = run(size(1) + kernel::thread, R"(
    for (int i = 0; i < 30; ++i) {
      const detail::SplitIndex split(i, i / 7 * 7);
      y[i] = hann<30, double>()(split);
      y[30 + i] = hamming<30, double>()(i);
      y[60 + i] = blackman<30, double>()(split);
      y[90 + i] = blackman_harris<30, double>()(split);
      y[120 + i] = nuttall<30, double>()(i + 30);
      y[150 + i] = flat_top<30, double>()(split);
      y[180 + i] = bartlett<30, double>()(split);
      y[210 + i] = hann<29>()(split);
    })");
  const std::vector<std::vector<double>> weights{
      {0.5, 0.5},
      {0.54, 0.46},
      {0.42, 0.5, 0.08},
      {0.35875, 0.48829, 0.14128, 0.01168},
      {0.3635819, 0.4891775, 0.1365995, 0.0106411},
      {0.21557895, 0.41663158, 0.277263158, 0.083578947, 0.006947368}};
  for (std::size_t i = 0; i < 30; ++i) {
    for (std::size_t w = 0; w < weights.size(); ++w) {
      EXPECT_NEAR(y[30 * w + i], cosine_sum(weights[w], i, 30), 2e-15) << w << " at " << i;
    }
    EXPECT_NEAR(y[180 + i], 1 - std::abs(static_cast<double>(i) - 15) / 15, 1e-15) << i;
    EXPECT_NEAR(y[210 + i], cosine_sum(weights[0], i, 29), 2e-7) << i;
  }
}

TEST_F(InExpression, LoadsAndStoresCompose) {
  // The padding lies past the input's end, where nothing may be read.
  const std::vector<double> y = run(size(24) + f64, R"(
    const auto ramp = [](int i) { return i; };
    const auto load = zero_pad(-read(x + 482, 3) * hamming<10, double>() / 4 + ramp - 1.5F, 10);
    F::run(load, write(z, conj(result()) * Complex<float>{0, 2}, 2), shared);
    F::run(load, truncate(accumulate(y + 100, power(result())), 5), shared);
    F::run(load, truncate(accumulate(y + 100, cast<int>(read(x) / 2)), 5), shared);
    F::run(load, atomic_accumulate(z + 60, map(result(), [](auto bin) { return 1 / bin; })), shared);
  )");
  const Values bins = spectrum_of(24, [](std::size_t i) {
    const double windowed = sample(482 + 3 * i) * cosine_sum({0.54, 0.46}, i, 10);
    return i < 10 ? -windowed / 4 + static_cast<double>(i) - 1.5 : 0;
  });
  for (std::size_t k = 0; k < 24; ++k) {
    const std::complex<double> bin(bins[k]);
    EXPECT_NEAR(y[4 * k], 2 * bin.imag(), 1e-13) << k;
    EXPECT_NEAR(y[4 * k + 1], 2 * bin.real(), 1e-13) << k;
    EXPECT_EQ(y[4 * k + 2], 0) << k;
    if (k < 20) {
      EXPECT_NEAR(y[100 + k], k < 5 ? std::norm(bin) + std::trunc(sample(k) / 2) : 0, 1e-11) << k;
    }
    EXPECT_NEAR(std::abs(std::complex(y[120 + 2 * k], y[121 + 2 * k]) * bin - 1.0), 0, 1e-13) << k;
  }
}

TEST_F(InExpression, SumsGiveWelchsPeriodogram) {
  const std::string body = R"(
    Sum<F> sum;
    for (long long s = F::transform_index(); s < 6; s += 2) {
      F::run(read(x + 64 * s) * hann<128, double>(), sum.add(power(result())), shared);
    }
    sum.flush(atomic_accumulate(y, result() / 6));
  )";
  const std::vector<double> y = run(size(128) + kernel::r2c + f64, body, 2);
  Values expected(room);
  for (std::size_t s = 0; s < 6; ++s) {
    const Values bins = spectrum_of(128, [&](std::size_t i) {
      return sample(64 * s + i) * cosine_sum({0.5, 0.5}, i, 128);
    });
    for (std::size_t k = 0; k <= 64; ++k) expected[k] += std::norm(bins[k]) / 6;
  }
  EXPECT_LE(relative_error(Values(y.begin(), y.end()), expected), 2e-15);
}

TEST_F(InExpression, CallablesMayTakeAnIndexForEachAxis) {
  const std::vector<double> y = run(size(2, 3, 4) + f64, R"(
    F::run([&](int plane, int row, int column) { return x[plane * 100 + row * 10 + column]; },
           [&](int plane, int row, int column, auto bin) { z[(column * 3 + row) * 2 + plane] = bin; },
           shared);
  )");
  Values input(24);
  Values actual(24);
  for (std::size_t i = 0; i < 24; ++i) {
    const std::size_t transposed = (i % 4 * 3 + i / 4 % 3) * 2 + i / 12;
    input[i] = sample(i / 12 * 100 + i / 4 % 3 * 10 + i % 4);
    actual[i] = {y[2 * transposed], y[2 * transposed + 1]};
  }
  const Problem problem = Problem::c2c<double>({2, 3, 4});
  EXPECT_LE(relative_error(actual, reference(problem, input)), error_bound(problem));
}

TEST_F(InExpression, WithSizePicksAListedSize) {
  const std::vector<double> y = run(size(1) + kernel::thread, R"(
    for (int n = 2; n < 6; ++n) {
      y[n] = with_size<3, 4>(n, [&]<int N>() {
        Fft<size(N) + thread + precision<double>>::run(read(x), write(z + 10 * N));
      });
    })");
  EXPECT_EQ(std::vector(y.begin() + 2, y.begin() + 6), (std::vector<double>{0, 1, 1, 0}));
  EXPECT_EQ(y[60], sample(0) + sample(1) + sample(2));
  EXPECT_EQ(y[84], sample(0) - sample(1) + sample(2) - sample(3));
}

TEST_F(InExpression, EvenlySharedRegistersHoldEveryNthElement) {
  const std::vector<double> y = run(size(240) + kernel::elements_per_thread(30), R"(
    static_assert(F::threads_per_transform == 8 && F::elements_per_thread == 30);
    for (int slot = 0; slot < 30; ++slot) {
      y[F::thread_index() + 8 * slot] = F::input_index(slot);
      y[F::thread_index() + 8 * slot + 240] = F::output_index(slot);
    })");
  for (std::size_t i = 0; i < 480; ++i) EXPECT_EQ(y[i], i % 240);
}

}  // namespace
}  // namespace wingbeat::test

#include <gtest/gtest.h>

#include <cmath>
#include <complex>
#include <limits>
#include <random>
#include <vector>

#include <wingbeat/kernel/detail/real_butterfly.hpp>

namespace wingbeat::kernel::detail {
namespace {

using Exact = std::complex<long double>;

Exact root(long long k, long long n) {
  return std::polar(1.0L, 2 * std::acos(-1.0L) * (k % n) / n);
}

std::vector<Exact> direct_dft(const std::vector<Exact>& x, int sign) {
  const int n = static_cast<int>(x.size());
  std::vector<Exact> bins(x.size());
  for (int k = 0; k < n; ++k) {
    for (int j = 0; j < n; ++j) bins[k] += x[j] * root(sign * j * k, n);
  }
  return bins;
}

struct Butterflies {
  int length;
  int sign;
  void (*complex)(Complex<double>*);
  void (*real)(const double*, Complex<double>*);
  void (*hermitian)(const Complex<double>*, double*);
};

// The signs alternate, to halve the instantiations.
template <int... N>
std::vector<Butterflies> butterflies() {
  return {{N, N % 3 == 1 ? 1 : -1, dft < N, N % 3 == 1 ? 1 : -1, Complex < double >>, real_dft < N,
           N % 3 == 1 ? 1 : -1, double >, hermitian_dft < N, N % 3 == 1 ? 1 : -1, double > }...};
}

class Butterfly : public testing::TestWithParam<Butterflies> {
 protected:
  double draw() { return std::uniform_real_distribution<double>(-1, 1)(random_); }

  static void expect_near(Exact actual, Exact expected) {
    EXPECT_LT(std::abs(actual - expected), 1e-15 * std::sqrt(GetParam().length));
  }

 private:
  std::mt19937 random_{1};
};

TEST_P(Butterfly, ComplexEqualsDirectSums) {
  std::vector<Complex<double>> v;
  std::vector<Exact> x;
  for (int j = 0; j < GetParam().length; ++j) {
    v.push_back({draw(), draw()});
    x.emplace_back(v.back().re, v.back().im);
  }
  GetParam().complex(v.data());
  const auto expected = direct_dft(x, GetParam().sign);
  for (std::size_t k = 0; k < v.size(); ++k) expect_near({v[k].re, v[k].im}, expected[k]);
}

TEST_P(Butterfly, RealEqualsDirectSums) {
  std::vector<double> x(GetParam().length);
  for (double& sample : x) sample = draw();
  std::vector<Complex<double>> bins(x.size() / 2 + 1);
  GetParam().real(x.data(), bins.data());
  const auto expected = direct_dft({x.begin(), x.end()}, GetParam().sign);
  for (std::size_t k = 0; k < bins.size(); ++k) expect_near({bins[k].re, bins[k].im}, expected[k]);
}

TEST_P(Butterfly, HermitianIgnoresImaginaryPartsOfDcAndNyquist) {
  const int n = GetParam().length;
  std::vector<Complex<double>> bins;
  std::vector<Exact> spectrum(n);
  for (int k = 0; 2 * k <= n; ++k) {
    const bool real = 2 * k % n == 0;
    bins.push_back({draw(), real ? std::numeric_limits<double>::quiet_NaN() : draw()});
    spectrum[k] = {bins[k].re, real ? 0 : bins[k].im};
    spectrum[(n - k) % n] = std::conj(spectrum[k]);
  }
  std::vector<double> x(n);
  GetParam().hermitian(bins.data(), x.data());
  const auto expected = direct_dft(spectrum, GetParam().sign);
  for (int j = 0; j < n; ++j) expect_near(x[j], expected[j]);
}

INSTANTIATE_TEST_SUITE_P(
    Lengths, Butterfly,
    testing::ValuesIn(butterflies<1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 12, 15, 16, 19, 20, 25, 30, 32>()),
    [](const auto& each) { return std::to_string(each.param.length); });

TEST(ExactRoot, IsExactOnTheAxesAndAccurateBetween) {
  EXPECT_EQ(exact_root<double>(3, 12).re, 0);
  EXPECT_EQ(exact_root<double>(3, 12).im, -1);
  for (const long long n : {7LL, 1000LL, (1LL << 40) + 15}) {
    for (long long k = -n; k < 2 * n; k += n / 97 + 1) {
      const auto w = exact_root<long double>(k, n);
      EXPECT_LT(std::abs(Exact(w.re, w.im) - root(-k, n)), 1e-18) << k << " of " << n;
    }
  }
}

}  // namespace
}  // namespace wingbeat::kernel::detail

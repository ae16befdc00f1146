#pragma once

#include "complex.hpp"
#include "select.hpp"
#include "tile.hpp"
#include "unroll.hpp"

namespace wingbeat::kernel::detail {

/// The coefficient of x^n in the series of cos x (n even) or sin x (n odd).
WINGBEAT_CONSTEXPR double series_coefficient(int n) {
  double factorial = 1;
  for (int i = 2; i <= n; ++i) factorial *= i;
  return (n / 2 % 2 == 0 ? 1 : -1) / factorial;
}

/// The highest power of the parity of `lowest` that matters in those series, up to `angle`.
template <class Real>
WINGBEAT_CONSTEXPR int series_degree(double angle, int lowest) {
  const double negligible = sizeof(Real) == sizeof(float) ? 0x1p-27 : 0x1p-56;
  double term = 1;
  int n = 1;
  for (; n <= lowest || (n - lowest) % 2 != 0 || term * angle / n > negligible; ++n) {
    term *= angle / n;
  }
  return n - 2;
}

/// The terms of a series from x^Lowest to x^Degree, over x^Lowest, given x^2.
template <int Lowest, int Degree, class Real>
WINGBEAT_INLINE Real series_tail(Real square) {
  constexpr Real coefficient = static_cast<Real>(series_coefficient(Lowest));
  if constexpr (Lowest >= Degree) {
    return coefficient;
  } else {
    return coefficient + square * series_tail<Lowest + 2, Degree>(square);
  }
}

/// exp(-2 pi i k / N) for 0 <= k < Limit <= N, to about one rounding, with no table.
template <class Real, long long N, long long Limit, class Index>
WINGBEAT_INLINE Complex<Real> computed_root(Index k) {
  using Unsigned = UnsignedBelow<5 * N>;
  constexpr double half_pi = 1.5707963267948966;
  constexpr bool near_one = 8 * (Limit - 1) <= N;
  constexpr double largest = near_one ? half_pi * 4 * (Limit - 1) / N : half_pi / 2;
  constexpr int cosine_degree = series_degree<Real>(largest, 2);
  constexpr int sine_degree = series_degree<Real>(largest, 3);

  const Unsigned quarters = 4 * static_cast<Unsigned>(k);
  const Unsigned axis = near_one ? 0 : (quarters + Unsigned{N / 2}) / Unsigned{N};
  const auto remainder = static_cast<IndexBelow<5 * N>>(quarters - axis * Unsigned{N});
  const Real x = static_cast<Real>(remainder) * static_cast<Real>(-half_pi / N);
  const Real square = x * x;
  const Real cosine = 1 + square * series_tail<2, cosine_degree>(square);
  const Real sine = x + x * square * series_tail<3, sine_degree>(square);
  const Complex<Real> root =
      axis % 2 != 0 ? Complex<Real>{sine, -cosine} : Complex<Real>{cosine, sine};
  return 8 * (Limit - 1) >= 3 * N - 4 && (axis & 2U) != 0 ? -root : root;
}

/// The product of the seeds that the bits of `Power` name.
template <int Power, class C>
WINGBEAT_INLINE C seed_product(const C* seeds) {
  constexpr int top = seed_count(Power + 1) - 1;
  if constexpr (Power == 1 << top) {
    return seeds[top];
  } else if constexpr (Power > 4 && Power % 4 != 0) {
    return seed_product<Power - Power % 4>(seeds) * seed_product<Power % 4>(seeds);
  } else {
    return seeds[top] * seed_product<Power - (1 << top)>(seeds);
  }
}

/// Multiplies v[r] by w^r, or by its conjugate for a positive sign, where seeds[j] is w^(2^j).
template <int Radix, int Sign, class C>
WINGBEAT_INLINE void apply_twiddles(C* v, const C* seeds) {
  unroll<Radix - 1>([&]<int i>() WINGBEAT_LAMBDA {
    const C twiddle = seed_product<i + 1>(seeds);
    v[i + 1] = Sign < 0 ? v[i + 1] * twiddle : times_conj(v[i + 1], twiddle);
  });
}

}  // namespace wingbeat::kernel::detail

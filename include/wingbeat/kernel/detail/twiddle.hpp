#pragma once

#include "fused.hpp"
#include "roots.hpp"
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

/// The terms of a series from x^Power to x^degree, over x^Power, given x^2. No angle is past an
/// eighth of a turn.
template <int Power, class Real>
WINGBEAT_INLINE Real series_tail(Real square, int degree) {
  constexpr auto coefficient = static_cast<Real>(series_coefficient(Power));
  if constexpr (Power >= series_degree<Real>(0.7854, 2 + Power % 2)) {
    return coefficient;
  } else {
    const Real longer = multiply_add(square, series_tail<Power + 2>(square, degree), coefficient);
    return Power >= degree ? coefficient : longer;
  }
}

/// The work that the roots of unity below some limit need.
struct RootTerms {
  /// Every root is within an eighth of a turn of 1; or of 1 or -i.
  bool near_one = true;
  bool before_half = true;
  signed char cosine_degree = 2;
  signed char sine_degree = 3;
};

/// Computes exp(-2 pi i k / order) for each k below a limit, to about one rounding, with no table.
struct RootSeries {
  long long order = 1;
  /// The angle for each unit of 4 k.
  double step = 0;
  RootTerms terms = {};

  template <class Real>
  static WINGBEAT_CONSTEXPR RootSeries of(long long order, long long limit) {
    constexpr double half_pi = 1.5707963267948966;
    const bool near_one = 8 * (limit - 1) <= order;
    const double largest = near_one ? half_pi * 4 * (limit - 1) / order : half_pi / 2;
    return {order,
            -half_pi / order,
            {near_one, 8 * (limit - 1) < 3 * order - 4,
             static_cast<signed char>(series_degree<Real>(largest, 2)),
             static_cast<signed char>(series_degree<Real>(largest, 3))}};
  }

  /// `Unsigned` holds five times the order. A division is cheap only if that is a constant.
  template <class Real, bool IsConstant = false, class Unsigned>
  WINGBEAT_INLINE Complex<Real> root(Unsigned k) const {
    const auto n = static_cast<Unsigned>(order);
    const Unsigned rounded = 4 * k + n / 2;
    unsigned axis = 0;
    if constexpr (IsConstant) {
      axis = static_cast<unsigned>(rounded / n);
    } else {
      axis = (rounded >= n) + (rounded >= 2 * n) + (rounded >= 3 * n) + (rounded >= 4 * n);
    }
    if (terms.near_one) axis = 0;
    const auto remainder = static_cast<Select<sizeof k == 4, int, long long>>(4 * k - axis * n);
    const Real x = static_cast<Real>(remainder) * static_cast<Real>(step);
    const Real square = x * x;
    const Real cosine = multiply_add(square, series_tail<2>(square, terms.cosine_degree), Real{1});
    const Real sine = multiply_add(x * square, series_tail<3>(square, terms.sine_degree), x);
    const Complex<Real> turned =
        axis % 2 != 0 ? Complex<Real>{sine, -cosine} : Complex<Real>{cosine, sine};
    return !terms.before_half && (axis & 2U) != 0 ? -turned : turned;
  }
};

/// exp(-2 pi i k / N) for 0 <= k < Limit <= N.
template <class Real, long long N, long long Limit, class Index>
WINGBEAT_INLINE Complex<Real> computed_root(Index k) {
  constexpr RootSeries series = RootSeries::of<Real>(N, Limit);
  return series.root<Real, true>(static_cast<UnsignedBelow<5 * N>>(k));
}

/// exp(-2 pi i r / 4 radix).
template <class Real>
WINGBEAT_CONSTEXPR Complex<Real> right_angle_twiddle(int r, int radix) {
  const Complex<double> root = exact_root<double>(r, 4LL * radix);
  return {static_cast<Real>(root.re), static_cast<Real>(root.im)};
}

/// What the index of seed j stays below, in a stage that follows transforms of so many points.
WINGBEAT_CONSTEXPR long long seed_limit(long long points, int j) { return ((points - 1) << j) + 1; }

/// The product of the seeds that the bits of `Power` name.
template <int Power, class C>
WINGBEAT_INLINE C seed_product(const C* seeds) {
  constexpr int top = seed_count(Power + 1) - 1;
  if constexpr (Power == 1 << top) {
    return seeds[top];
  } else if constexpr (Power > 4 && Power % 4 != 0) {
    return times(seed_product<Power - Power % 4>(seeds), seed_product<Power % 4>(seeds));
  } else {
    return times(seeds[top], seed_product<Power - (1 << top)>(seeds));
  }
}

/// Multiplies v[r] by w^r, where seeds[j] is w^(2^j).
template <int Radix, class C>
WINGBEAT_INLINE void apply_twiddles(C* v, const C* seeds) {
  unroll<Radix - 1>(
      [&]<int i>() WINGBEAT_LAMBDA { v[i + 1] = times(v[i + 1], seed_product<i + 1>(seeds)); });
}

}  // namespace wingbeat::kernel::detail

#pragma once

#include "detail/twiddle.hpp"
#include "expressions.hpp"

// Windows as expressions, computed with no table. Each is periodic, as for a spectrum and as in
// SciPy's `get_window`; the symmetric window of N points has a period of N - 1.

namespace wingbeat::kernel {
namespace detail {

/// a0 - a1 cos x + a2 cos 2x - ..., with x = 2 pi i / Period.
template <int Period, class Real, int Terms>
struct CosineSum {
  static_assert(Period > 0, "a window's period must be positive");

  Real weights[Terms];

  static WINGBEAT_DEVICE Complex<Real> root(int k) {
    return computed_root<Real, Period, Period>(static_cast<unsigned>(k) % Period);
  }

  WINGBEAT_DEVICE Real at(SplitIndex i, auto /*result*/) const {
    // The angles add. The base's root serves many elements, and the step's is a constant.
    const Complex<Real> base = root(i.base);
    const Real first = -(i.step == 0 ? base : base * root(i.step)).re;
    Real sum = weights[0];
    Real before = 1;
    Real term = first;
    WINGBEAT_UNROLL
    for (int n = 1; n < Terms; ++n) {
      sum += weights[n] * term;
      const Real next = 2 * first * term - before;
      before = term;
      term = next;
    }
    return sum;
  }
};

template <int Period, class Real>
struct Triangle {
  static_assert(Period > 0, "a window's period must be positive");

  WINGBEAT_DEVICE Real at(SplitIndex i, auto /*result*/) const {
    const auto k = static_cast<int>(static_cast<unsigned>(i.value()) % Period);
    return static_cast<Real>(2 * k < Period ? k : Period - k) * static_cast<Real>(2.0 / Period);
  }
};

}  // namespace detail

/// The window a0 - a1 cos x + a2 cos 2x - ..., with x = 2 pi i / Period.
template <int Period, class Real = float, class... Weight>
WINGBEAT_INLINE auto cosine_window(Weight... weights) {
  return detail::lazy(
      detail::CosineSum<Period, Real, sizeof...(Weight)>{{static_cast<Real>(weights)...}});
}

template <int Period, class Real = float>
WINGBEAT_INLINE auto hann() {
  return cosine_window<Period, Real>(0.5, 0.5);
}

template <int Period, class Real = float>
WINGBEAT_INLINE auto hamming() {
  return cosine_window<Period, Real>(0.54, 0.46);
}

template <int Period, class Real = float>
WINGBEAT_INLINE auto blackman() {
  return cosine_window<Period, Real>(0.42, 0.5, 0.08);
}

template <int Period, class Real = float>
WINGBEAT_INLINE auto blackman_harris() {
  return cosine_window<Period, Real>(0.35875, 0.48829, 0.14128, 0.01168);
}

template <int Period, class Real = float>
WINGBEAT_INLINE auto nuttall() {
  return cosine_window<Period, Real>(0.3635819, 0.4891775, 0.1365995, 0.0106411);
}

template <int Period, class Real = float>
WINGBEAT_INLINE auto flat_top() {
  return cosine_window<Period, Real>(0.21557895, 0.41663158, 0.277263158, 0.083578947, 0.006947368);
}

template <int Period, class Real = float>
WINGBEAT_INLINE auto bartlett() {
  return detail::lazy(detail::Triangle<Period, Real>{});
}

}  // namespace wingbeat::kernel

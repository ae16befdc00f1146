#pragma once

#include "config.hpp"

namespace wingbeat::kernel::detail {

/// The scalar type of a lane type: the type itself, or the element of a SIMD vector.
template <class Lane>
struct ScalarOf {
  using Type = Lane;
};

template <class Lane>
requires requires(Lane lane) { lane[0]; }
struct ScalarOf<Lane> {
  using Type = decltype(+Lane{}[0]);
};

/// A complex number, or one in each lane of a SIMD vector.
///
/// The butterflies take any type with what this one has: `Scalar`, +, -, a product with a scalar,
/// `times_i`, `plus_i` and `minus_i`.
template <class Lane>
struct Complex {
  using Scalar = typename ScalarOf<Lane>::Type;

  Lane re;
  Lane im;

  friend WINGBEAT_INLINE Complex operator+(const Complex& a, const Complex& b) {
    return {a.re + b.re, a.im + b.im};
  }
  friend WINGBEAT_INLINE Complex operator-(const Complex& a, const Complex& b) {
    return {a.re - b.re, a.im - b.im};
  }
  friend WINGBEAT_INLINE Complex operator-(const Complex& a) { return {-a.re, -a.im}; }
  friend WINGBEAT_INLINE Complex operator*(const Complex& a, const Complex& b) {
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
  }
  friend WINGBEAT_INLINE Complex operator*(const Complex& a, Scalar factor) {
    return {a.re * factor, a.im * factor};
  }
};

template <class Lane>
WINGBEAT_INLINE Complex<Lane> conj(const Complex<Lane>& a) {
  return {a.re, -a.im};
}

/// a conj(b).
template <class Lane>
WINGBEAT_INLINE Complex<Lane> times_conj(const Complex<Lane>& a, const Complex<Lane>& b) {
  return {a.re * b.re + a.im * b.im, a.im * b.re - a.re * b.im};
}

/// i a.
template <class Lane>
WINGBEAT_INLINE Complex<Lane> times_i(const Complex<Lane>& a) {
  return {-a.im, a.re};
}

/// a + i b.
template <class Lane>
WINGBEAT_INLINE Complex<Lane> plus_i(const Complex<Lane>& a, const Complex<Lane>& b) {
  return {a.re - b.im, a.im + b.re};
}

/// a - i b.
template <class Lane>
WINGBEAT_INLINE Complex<Lane> minus_i(const Complex<Lane>& a, const Complex<Lane>& b) {
  return {a.re + b.im, a.im - b.re};
}

}  // namespace wingbeat::kernel::detail

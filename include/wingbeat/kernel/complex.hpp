#pragma once

#include "detail/config.hpp"
#include "detail/select.hpp"

// Code that uses half precision includes <cuda_fp16.h> itself; no other code pays for it.
struct __half;  // NOLINT(readability-identifier-naming)

namespace wingbeat::kernel {

template <class Real>
struct Complex;

namespace detail {

template <class A, class B>
inline constexpr bool is_same = false;
template <class A>
inline constexpr bool is_same<A, A> = true;

// The three spellings of a complex number: ours, that of float2, and that of std::complex.
// clang-format off
template <class T>
concept HasReIm = requires(T z) { z.re; z.im; };
template <class T>
concept HasXy = requires(T z) { z.x; z.y; } && sizeof(T) == 2 * sizeof(T::x);
template <class T>
concept HasRealImag = requires(T z) { z.real(); z.imag(); };
template <class T>
concept AnyComplex = HasReIm<T> || HasXy<T> || HasRealImag<T>;
template <class T>
concept AnyReal = is_same<T, __half> || (!__is_class(T) && requires(T x) { x * 1.0F; });
// clang-format on

template <AnyComplex T>
WINGBEAT_INLINE auto part_of(T z, bool imaginary) {
  if constexpr (HasReIm<T>) {
    return imaginary ? z.im : z.re;
  } else if constexpr (HasXy<T>) {
    return imaginary ? z.y : z.x;
  } else {
    return imaginary ? z.imag() : z.real();
  }
}

/// Converts between any two real types, from any of them to a complex one, or between two of those.
template <class To, class From>
WINGBEAT_INLINE To convert(From value) {
  if constexpr (is_same<To, From>) {
    return value;
  } else if constexpr (AnyComplex<To>) {
    using Part = decltype(part_of(To{}, false));
    if constexpr (AnyComplex<From>) {
      return To{convert<Part>(part_of(value, false)), convert<Part>(part_of(value, true))};
    } else {
      return To{convert<Part>(value), convert<Part>(0.0F)};
    }
  } else if constexpr (AnyComplex<From>) {
    static_assert(!AnyComplex<From>,
                  "a complex value goes where a real one is needed; take a part");
    return {};
  } else if constexpr (is_same<From, __half>) {
    return static_cast<To>(__half2float(value));
  } else {
    return static_cast<To>(value);
  }
}

/// The type in which values of a real type are computed.
template <class Real>
using Arithmetic = Select<is_same<Real, double>, double, float>;

}  // namespace detail

/// A complex number that moves in one instruction. It converts to its other precisions, and to
/// float2, double2, __half2, cuda::std::complex and the like.
template <class Real>
struct alignas(2 * sizeof(Real)) Complex {
  Real re;
  Real im;

  template <detail::AnyComplex Other>
  WINGBEAT_INLINE operator Other() const {
    return detail::convert<Other>(*this);
  }

  friend WINGBEAT_INLINE Complex operator-(Complex a) { return {-a.re, -a.im}; }
  friend WINGBEAT_INLINE Complex operator+(Complex a, Complex b) {
    return {a.re + b.re, a.im + b.im};
  }
  friend WINGBEAT_INLINE Complex operator-(Complex a, Complex b) {
    return {a.re - b.re, a.im - b.im};
  }
  friend WINGBEAT_INLINE Complex operator*(Complex a, Complex b) {
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
  }
  friend WINGBEAT_INLINE Complex operator/(Complex a, Complex b) {
    return a * Complex{b.re, -b.im} / (b.re * b.re + b.im * b.im);
  }
  friend WINGBEAT_INLINE Complex operator+(Complex a, Real b) { return {a.re + b, a.im}; }
  friend WINGBEAT_INLINE Complex operator-(Complex a, Real b) { return {a.re - b, a.im}; }
  friend WINGBEAT_INLINE Complex operator*(Complex a, Real b) { return {a.re * b, a.im * b}; }
  friend WINGBEAT_INLINE Complex operator/(Complex a, Real b) { return {a.re / b, a.im / b}; }
  friend WINGBEAT_INLINE Complex operator+(Real a, Complex b) { return b + a; }
  friend WINGBEAT_INLINE Complex operator-(Real a, Complex b) { return -b + a; }
  friend WINGBEAT_INLINE Complex operator*(Real a, Complex b) { return b * a; }
  friend WINGBEAT_INLINE Complex operator/(Real a, Complex b) { return Complex{a, {}} / b; }
  friend WINGBEAT_INLINE Complex& operator+=(Complex& a, Complex b) { return a = a + b; }
  friend WINGBEAT_INLINE Complex& operator-=(Complex& a, Complex b) { return a = a - b; }
  friend WINGBEAT_INLINE Complex& operator*=(Complex& a, Complex b) { return a = a * b; }
  friend WINGBEAT_INLINE Complex& operator*=(Complex& a, Real b) { return a = a * b; }
};

template <class Real>
WINGBEAT_INLINE Complex<Real> conj(Complex<Real> z) {
  return {z.re, -z.im};
}

/// The squared magnitude, as `std::norm`. That of a half is a float.
template <class Real>
WINGBEAT_INLINE detail::Arithmetic<Real> norm(Complex<Real> z) {
  const auto wide = detail::convert<Complex<detail::Arithmetic<Real>>>(z);
  return wide.re * wide.re + wide.im * wide.im;
}

}  // namespace wingbeat::kernel

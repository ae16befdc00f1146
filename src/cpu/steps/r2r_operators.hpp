#pragma once

// The loads and stores of `core::RealScheme`.

#include <complex>
#include <numbers>
#include <vector>

#include "core/real_scheme.hpp"

namespace wingbeat::cpu {

/// Some lines of real numbers: the user's, or those of a tile. A `Step` that is not 0 is the
/// stride.
template <class T, int Step>
struct Strided {
  T* data;
  Extent stride = Step;

  T& operator()(Extent index, Extent lane) const {
    return data[index * (Step != 0 ? Step : stride) + lane];
  }
  /// In a tile of complex numbers.
  T& re(Extent index, Extent lane) const { return (*this)(2 * index, 2 * lane); }
  T& im(Extent index, Extent lane) const { return (*this)(2 * index, 2 * lane + 1); }

  Strided<T, -Step> reversed(Extent length) const { return {&(*this)(length - 1, 0), -stride}; }
};

/// Vectorises along one line.
struct AlongLine {
  template <class Body>
  [[gnu::always_inline]] void operator()(Extent begin, Extent end, const Body& body) const {
#pragma omp simd
    for (Extent i = begin; i < end; ++i) body(i, 0);
  }
};

/// Vectorises across adjacent lines.
struct AcrossLines {
  Extent lanes;

  template <class Body>
  [[gnu::always_inline]] void operator()(Extent begin, Extent end, const Body& body) const {
    for (Extent i = begin; i < end; ++i) {
#pragma omp simd
      for (Extent lane = 0; lane < lanes; ++lane) body(i, lane);
    }
  }
};

/// In each function `x` is the user's input, `y` their output and `t` a tile. `each` runs its body
/// for a range of indices on every line.
template <class T>
class R2rOperators {
 public:
  R2rOperators(const core::RealScheme& scheme, long double scale)
      : scheme_(scheme),
        scale_(static_cast<T>(scale)),
        bins_(scheme.bin_factors<T>(scale)),
        samples_(scheme.sample_factors<T>()) {}

  Extent table_bytes() const {
    return (std::ssize(bins_) + std::ssize(samples_)) * 2 * Extent{sizeof(T)};
  }

  template <class Each, class User, class Tile>
  void load(Each each, User x, Tile t) const {
    const Extent n = scheme_.length;
    switch (scheme_.type()) {
      case 1:
        return extend(each, x, t);
      case 2:
        return reorder(each, x, t);
      case 3:
        return scheme_.is_sine() ? join_bins(each, x.reversed(n), t) : join_bins(each, x, t);
      case 4:
        return twist(each, x, t);
      default:
        if (scheme_.kind == RealKind::hc2r) return join_parts(each, x, t);
        each(0, n, [=](Extent j, Extent l) { t(j, l) = x(j, l); });
    }
  }

  template <class Each, class User, class Tile>
  void store(Each each, Tile t, User y) const {
    const Extent n = scheme_.length;
    switch (scheme_.type()) {
      case 1:
        return take_part(each, t, y);
      case 2:
        return scheme_.is_sine() ? split_bins(each, t, y.reversed(n)) : split_bins(each, t, y);
      case 3:
        return restore_order(each, t, y);
      case 4:
        return untwist(each, t, y);
      default:
        if (scheme_.kind != RealKind::hc2r) return split_parts(each, t, y);
        each(0, n, [=, scale = scale_](Extent j, Extent l) { y(j, l) = t(j, l) * scale; });
    }
  }

 private:
  /// The factor on the odd samples.
  T odd_sign() const { return scheme_.is_sine() ? -1 : 1; }
  T end_weight() const { return scheme_.orthogonalized ? std::numbers::sqrt2_v<T> : 1; }
  static const T* parts(const std::vector<std::complex<T>>& table) {
    return reinterpret_cast<const T*>(table.data());
  }

  void extend(auto each, auto x, auto t) const {
    const Extent n = scheme_.length;
    const Extent period = scheme_.fft_length;
    const Extent shift = scheme_.is_sine() ? 1 : 0;
    each(1, period / 2, [=, sign = odd_sign()](Extent j, Extent l) {
      const T sample = x(j - shift, l);
      t(j, l) = sample;
      t(period - j, l) = sample * sign;
    });
    each(0, 1, [=, weight = end_weight()](Extent /*j*/, Extent l) {
      t(0, l) = shift == 0 ? x(0, l) * weight : 0;
      t(period / 2, l) = shift == 0 ? x(n - 1, l) * weight : 0;
    });
  }

  void take_part(auto each, auto t, auto y) const {
    const Extent n = scheme_.length;
    const T scale = scale_;
    if (scheme_.is_sine()) {
      return each(0, n, [=](Extent k, Extent l) { y(k, l) = t.im(k + 1, l) * -scale; });
    }
    each(1, n - 1, [=](Extent k, Extent l) { y(k, l) = t.re(k, l) * scale; });
    each(0, 1, [=, factor = scale / end_weight()](Extent /*k*/, Extent l) {
      y(0, l) = t.re(0, l) * factor;
      y(n - 1, l) = t.re(n - 1, l) * factor;
    });
  }

  void reorder(auto each, auto x, auto t) const {
    const Extent n = scheme_.length;
    each(0, n / 2, [=, sign = odd_sign()](Extent j, Extent l) {
      const T even = x(2 * j, l);
      const T odd = x(2 * j + 1, l);
      t(j, l) = even;
      t(n - 1 - j, l) = odd * sign;
    });
    if (n % 2 != 0) each(0, 1, [=](Extent /*j*/, Extent l) { t(n / 2, l) = x(n - 1, l); });
  }

  void restore_order(auto each, auto t, auto y) const {
    const Extent n = scheme_.length;
    each(0, n / 2, [=, sign = odd_sign()](Extent j, Extent l) {
      const T even = t(j, l);
      const T odd = t(n - 1 - j, l);
      y(2 * j, l) = even;
      y(2 * j + 1, l) = odd * sign;
    });
    if (n % 2 != 0) each(0, 1, [=](Extent /*j*/, Extent l) { y(n - 1, l) = t(n / 2, l); });
  }

  /// Bin n / 2 gives the same output twice.
  void split_bins(auto each, auto t, auto y) const {
    const Extent n = scheme_.length;
    const T* w = parts(bins_);
    each(0, 1, [=](Extent /*k*/, Extent l) { y(0, l) = t.re(0, l) * w[0]; });
    each(1, n / 2 + 1, [=](Extent k, Extent l) {
      const T re = t.re(k, l);
      const T im = t.im(k, l);
      const T cosine = w[2 * k];
      const T sine = w[2 * k + 1];
      y(n - k, l) = -(re * sine + im * cosine);
      y(k, l) = re * cosine - im * sine;
    });
  }

  void join_bins(auto each, auto x, auto t) const {
    const Extent n = scheme_.length;
    const T* w = parts(bins_);
    each(0, 1, [=](Extent /*k*/, Extent l) {
      t.re(0, l) = x(0, l) * w[0];
      t.im(0, l) = 0;
    });
    each(1, n / 2 + 1, [=](Extent k, Extent l) {
      const T low = x(k, l);
      const T high = x(n - k, l);
      const T cosine = w[2 * k];
      const T sine = w[2 * k + 1];
      t.re(k, l) = low * cosine - high * sine;
      t.im(k, l) = -(low * sine + high * cosine);
    });
  }

  void split_parts(auto each, auto t, auto y) const {
    const Extent n = scheme_.length;
    const T scale = scale_;
    const bool hartley = scheme_.kind == RealKind::hartley;
    each(0, 1, [=](Extent /*k*/, Extent l) {
      y(0, l) = t.re(0, l) * scale;
      if (n % 2 == 0) y(n / 2, l) = t.re(n / 2, l) * scale;
    });
    each(1, (n + 1) / 2, [=, mix = hartley ? scale : 0](Extent k, Extent l) {
      const T re = t.re(k, l);
      const T im = t.im(k, l);
      y(k, l) = re * scale - im * mix;
      y(n - k, l) = im * scale + re * mix;
    });
  }

  /// The FFT ignores the imaginary part of bin n / 2.
  void join_parts(auto each, auto x, auto t) const {
    const Extent n = scheme_.length;
    each(0, 1, [=](Extent /*k*/, Extent l) {
      t.re(0, l) = x(0, l);
      t.im(0, l) = 0;
    });
    each(1, n / 2 + 1, [=](Extent k, Extent l) {
      t.re(k, l) = x(k, l);
      t.im(k, l) = x(n - k, l);
    });
  }

  void twist(auto each, auto x, auto t) const {
    const Extent n = scheme_.length;
    const T* w = parts(samples_);
    const T sign = odd_sign();
    const auto put = [=](Extent j, Extent l, T re, T im) {
      const T cosine = w[2 * j];
      const T sine = w[2 * j + 1];
      t.re(j, l) = re * cosine - im * sine;
      t.im(j, l) = re * sine + im * cosine;
    };
    if (n % 2 == 0) {
      each(0, n / 2,
           [=](Extent j, Extent l) { put(j, l, x(2 * j, l), x(n - 1 - 2 * j, l) * sign); });
    } else {
      each(0, n, [=](Extent j, Extent l) {
        put(j, l, 2 * j < n ? x(2 * j, l) : x(2 * (n - j) - 1, l) * -sign, 0);
      });
    }
  }

  void untwist(auto each, auto t, auto y) const {
    const Extent n = scheme_.length;
    const T* w = parts(bins_);
    const auto bins = Strided<T, 0>{scheme_.is_sine() ? &y(n - 1, 0) : y.data,
                                    scheme_.is_sine() ? -y.stride : y.stride};
    const auto real_part = [=](Extent k, Extent l) {
      return t.re(k, l) * w[2 * k] - t.im(k, l) * w[2 * k + 1];
    };
    if (n % 2 != 0) return each(0, n, [=](Extent k, Extent l) { bins(k, l) = real_part(k, l); });
    each(0, n / 2, [=](Extent k, Extent l) {
      bins(2 * k, l) = real_part(k, l);
      bins(n - 1 - 2 * k, l) = -(t.re(k, l) * w[2 * k + 1] + t.im(k, l) * w[2 * k]);
    });
  }

  core::RealScheme scheme_;
  T scale_;
  std::vector<std::complex<T>> bins_;
  std::vector<std::complex<T>> samples_;
};

}  // namespace wingbeat::cpu

#pragma once

#include "cuda/kernels/ports/array.hpp"
#include "wingbeat/kernel/detail/twiddle.hpp"

// The loads and stores of src/core/real_scheme.hpp.

namespace wingbeat::cuda {

struct R2rShape {
  /// 1 to 4 for a DCT or a DST, and 0 for the others.
  int type;
  bool sine;
  bool hartley;
  /// The FFT is a c2r.
  bool to_real;
  bool orthogonalized;
  /// The bins' factors are in the port's table.
  bool tabled;
  long long length;
  long long stride;
  /// Of the array that the port stands for.
  long long elements;
  long long inner;
  bool wide;
};

/// The offset of a line, given the size and the stride of each loop from the fastest. The last size
/// is not used.
template <long long Size, long long Stride, long long... Slower, class Unsigned>
WINGBEAT_DEVICE long long offset_of_line(Unsigned line) {
  if constexpr (sizeof...(Slower) == 0) {
    return static_cast<long long>(line) * Stride;
  } else {
    return static_cast<long long>(line % Unsigned{Size}) * Stride +
           offset_of_line<Slower...>(line / Unsigned{Size});
  }
}

/// The sample that is at place j: the even ones, and then the odd ones backwards.
template <class Index>
WINGBEAT_DEVICE Index makhoul_order(Index j, Index n) {
  return 2 * j < n ? 2 * j : 2 * (n - j) - 1;
}

template <class Memory, R2rShape Shape, long long... Loops>
class R2r : public Port {
 public:
  using Real = typename Memory::Real;
  using Value = wk::Complex<Real>;

  static WINGBEAT_DEVICE Value load(const PortArguments& arguments, const Site& site) {
    const At at(site);
    const Index j = at.index();
    const auto x = [&](Index index)
                       WINGBEAT_LAMBDA { return Memory::load(arguments, site_of(at, index)).re; };
    if constexpr (type == 1 && sine) {
      if (j == 0 || j == n + 1) return {};
      return {x(j <= n ? j - 1 : 2 * n + 1 - j) * (j <= n ? 1 : -1), 0};
    } else if constexpr (type == 1) {
      return {x(j < n ? j : 2 * (n - 1) - j) * (j == 0 || j == n - 1 ? end_weight : 1), 0};
    } else if constexpr (type == 2) {
      return {x(makhoul_order(j, n)) * (2 * j < n ? 1 : odd_sign), 0};
    } else if constexpr (type == 3) {
      const Value pair{x(bin(j)), x(bin(j == 0 ? 0 : n - j))};
      return j == 0 ? Value{pair.re * end_weight, 0} : conj(pair * factor(arguments, at));
    } else if constexpr (type == 4 && n % 2 == 0) {
      return Value{x(2 * j), x(n - 1 - 2 * j) * odd_sign} * turn(4LL * j + 1);
    } else if constexpr (type == 4) {
      return turn(4LL * j) * (x(makhoul_order(j, n)) * (2 * j < n ? 1 : -odd_sign));
    } else if constexpr (to_real) {
      return {x(j), x(j == 0 ? 0 : n - j)};
    } else {
      return {x(j), 0};
    }
  }

  static WINGBEAT_DEVICE void store(const PortArguments& arguments, const Site& site, Value value) {
    const At at(site);
    const Index k = at.index();
    const auto y = [&](Index index, Real result) WINGBEAT_LAMBDA {
      Memory::store(arguments, site_of(at, index), {result, 0});
    };
    const bool paired = k != 0 && 2 * k != n;
    if constexpr (type == 1 && sine) {
      if (k != 0 && k != n + 1) y(k - 1, -value.im);
    } else if constexpr (type == 1) {
      y(k, value.re * (k == 0 || k == n - 1 ? 1 / end_weight : 1));
    } else if constexpr (type == 2) {
      value = value * factor(arguments, at);
      y(bin(k), value.re * (k == 0 ? 2 / end_weight : 2));
      if (paired) y(bin(n - k), value.im * -2);
    } else if constexpr (type == 3) {
      y(makhoul_order(k, n), value.re * (2 * k < n ? 1 : odd_sign));
    } else if constexpr (type == 4 && n % 2 == 0) {
      value = value * turn(4LL * k);
      y(bin(2 * k), value.re * 2);
      y(bin(n - 1 - 2 * k), value.im * -2);
    } else if constexpr (type == 4) {
      y(bin(k), (value * turn(2LL * k + 1)).re * 2);
    } else if constexpr (to_real) {
      y(k, value.re);
    } else {
      if constexpr (Shape.hartley) value = plus_i(value, value);
      y(k, value.re);
      if (paired) y(n - k, value.im);
    }
  }

 private:
  using At = Position<Shape.elements, Shape.inner, Shape.wide>;
  using Index = typename At::Index;

  static constexpr int type = Shape.type;
  static constexpr bool sine = Shape.sine;
  static constexpr bool to_real = Shape.to_real;
  static constexpr Index n = Shape.length;
  static constexpr Real odd_sign = sine ? -1 : 1;
  static constexpr Real end_weight = Shape.orthogonalized ? Real(1.4142135623730951) : 1;

  static WINGBEAT_DEVICE Site site_of(const At& at, Index index) {
    constexpr typename At::Unsigned inner = Shape.inner;
    constexpr long long stride = Shape.stride;
    return {offset_of_line<Loops...>(at.outer * inner + at.inner), index * stride, 0, true};
  }

  static WINGBEAT_DEVICE Index bin(Index k) { return sine ? n - 1 - k : k; }

  /// exp(-i pi a / 4n), for a up to 4n.
  static WINGBEAT_DEVICE Value turn(long long a) {
    return wk::computed_root<Real, 8LL * n, 4LL * n + 1>(a);
  }

  static WINGBEAT_DEVICE Value factor(const PortArguments& arguments, const At& at) {
    if constexpr (Shape.tabled) {
      return table_entry<Real>(arguments.table, at.base, at.step);
    } else {
      return wk::computed_root<Real, 4LL * n, n / 2 + 1>(at.index());
    }
  }
};

}  // namespace wingbeat::cuda

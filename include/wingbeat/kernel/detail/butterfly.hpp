#pragma once

#include "complex.hpp"
#include "roots.hpp"
#include "unroll.hpp"

// Straight-line DFTs of any small length, in registers. Every engine's arithmetic comes from here.

namespace wingbeat::kernel::detail {

WINGBEAT_CONSTEXPR int smallest_prime_factor(int n) {
  for (int p = 2; p * p <= n; ++p) {
    if (n % p == 0) return p;
  }
  return n;
}

/// The largest power of n's smallest prime that divides n.
WINGBEAT_CONSTEXPR int leading_prime_power(int n) {
  const int p = smallest_prime_factor(n);
  int power = p;
  while (n % (power * p) == 0) power *= p;
  return power;
}

/// The residue modulo a b that is i modulo a and j modulo b, for coprime a and b.
WINGBEAT_CONSTEXPR int chinese_remainder(int i, int a, int j, int b) {
  while (i % b != j) i += a;
  return i;
}

template <int N, int Sign, class C>
WINGBEAT_INLINE void dft(C* v);

/// Sets `plus` to a + Sign i b and `minus` to a - Sign i b.
template <int Sign, class C>
WINGBEAT_INLINE void cross(const C& a, const C& b, C& plus, C& minus) {
  (Sign > 0 ? plus : minus) = plus_i(a, b);
  (Sign > 0 ? minus : plus) = minus_i(a, b);
}

/// first + the sum over j >= 1 of cos(2 pi j K / P) terms[j - 1].
template <int P, int K, class Scalar, class V, int... J>
WINGBEAT_INLINE V cosine_sum(const V& first, const V* terms, Indices<J...> /*each*/) {
  return (first + ... + (terms[J] * Angle<Scalar, (J + 1) * K % P, P>::cos));
}

/// The sum over j >= 1 of sin(2 pi j K / P) terms[j - 1].
template <int P, int K, class Scalar, class V, int... J>
WINGBEAT_INLINE V sine_sum(const V* terms, Indices<J...> /*each*/) {
  return (... + (terms[J] * Angle<Scalar, (J + 1) * K % P, P>::sin));
}

/// An odd prime, by direct sums over the pairs j and P - j: about P multiply-adds a point.
template <int P, int Sign, class C>
WINGBEAT_INLINE void prime_dft(C* v) {
  using Scalar = typename C::Scalar;
  using Pairs = typename CountTo<P / 2>::Type;
  const C first = v[0];
  C sums[P / 2];
  C differences[P / 2];
  unroll<P / 2>([&]<int j>() WINGBEAT_LAMBDA {
    sums[j] = v[j + 1] + v[P - 1 - j];
    differences[j] = v[j + 1] - v[P - 1 - j];
    v[0] = v[0] + sums[j];
  });
  unroll<P / 2>([&]<int k>() WINGBEAT_LAMBDA {
    cross<Sign>(cosine_sum<P, k + 1, Scalar>(first, sums, Pairs{}),
                sine_sum<P, k + 1, Scalar>(differences, Pairs{}), v[k + 1], v[P - 1 - k]);
  });
}

/// Good and Thomas's split into coprime factors, which needs no twiddles.
template <int A, int B, int Sign, class C>
WINGBEAT_INLINE void prime_factor_dft(C* v) {
  C rows[A][B];
  unroll<B>([&]<int b>() WINGBEAT_LAMBDA {
    C column[A];
    unroll<A>([&]<int a>() WINGBEAT_LAMBDA { column[a] = v[(a * B + b * A) % (A * B)]; });
    dft<A, Sign>(column);
    unroll<A>([&]<int a>() WINGBEAT_LAMBDA { rows[a][b] = column[a]; });
  });
  unroll<A>([&]<int a>() WINGBEAT_LAMBDA {
    dft<B, Sign>(rows[a]);
    unroll<B>([&]<int b>() WINGBEAT_LAMBDA {
      constexpr int k = chinese_remainder(a, A, b, B);
      v[k] = rows[a][b];
    });
  });
}

/// Cooley and Tukey's split: columns of A, constant twiddles, rows of B.
template <int A, int B, int Sign, class C>
WINGBEAT_INLINE void cooley_tukey_dft(C* v) {
  C rows[A][B];
  unroll<B>([&]<int b>() WINGBEAT_LAMBDA {
    C column[A];
    unroll<A>([&]<int a>() WINGBEAT_LAMBDA { column[a] = v[a * B + b]; });
    dft<A, Sign>(column);
    unroll<A>([&]<int a>() WINGBEAT_LAMBDA { rows[a][b] = column[a]; });
  });
  unroll<A>([&]<int a>() WINGBEAT_LAMBDA {
    unroll<B>([&]<int b>()
                  WINGBEAT_LAMBDA { rows[a][b] = rotate<Sign * a * b, A * B>(rows[a][b]); });
    dft<B, Sign>(rows[a]);
    unroll<B>([&]<int b>() WINGBEAT_LAMBDA { v[a + A * b] = rows[a][b]; });
  });
}

/// Replaces v[k] by the sum over j of v[j] exp(Sign 2 pi i j k / N), for k in [0, N).
template <int N, int Sign, class C>
WINGBEAT_INLINE void dft([[maybe_unused]] C* v) {
  if constexpr (N == 2) {
    const C difference = v[0] - v[1];
    v[0] = v[0] + v[1];
    v[1] = difference;
  } else if constexpr (N == 4) {
    const C even_sum = v[0] + v[2];
    const C even_difference = v[0] - v[2];
    const C odd_sum = v[1] + v[3];
    const C odd_difference = v[1] - v[3];
    v[0] = even_sum + odd_sum;
    v[2] = even_sum - odd_sum;
    cross<Sign>(even_difference, odd_difference, v[1], v[3]);
  } else if constexpr (N > 1) {
    constexpr int prime = smallest_prime_factor(N);
    constexpr int power = leading_prime_power(N);
    if constexpr (prime == N) {
      prime_dft<N, Sign>(v);
    } else if constexpr (power < N) {
      prime_factor_dft<power, N / power, Sign>(v);
    } else {
      constexpr int last = prime == 2 && N > 8 ? 4 : prime;
      cooley_tukey_dft<N / last, last, Sign>(v);
    }
  }
}

}  // namespace wingbeat::kernel::detail

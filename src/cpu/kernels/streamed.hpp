#pragma once

#include <wingbeat/kernel/detail/butterfly.hpp>

#include "cpu/kernels/vector.hpp"

namespace wingbeat::cpu::WINGBEAT_TARGET {

using shared::rotate;

/// The forward `dft` of `load(0)` ... `load(N - 1)`, handed to `store(k, value)`.
///
/// Compilers keep memory accesses in the order in which they are written. So this takes the
/// butterfly's outermost step itself, to load each value just before its first use and store it as
/// soon as it is final, which spares a large radix most of its spills. Every load comes before the
/// first store.
template <int N, class P, class Load, class Store>
WINGBEAT_INLINE void streamed_dft(const Load& load, const Store& store) {
  using T = typename P::Scalar;
  constexpr int prime = shared::smallest_prime_factor(N);
  constexpr int power = N == 1 ? 1 : shared::leading_prime_power(N);
  if constexpr (N <= 4) {
    P v[N];
    unroll<N>([&]<int j>() WINGBEAT_LAMBDA { v[j] = load(j); });
    shared::dft<N, -1>(v);
    unroll<N>([&]<int k>() WINGBEAT_LAMBDA { store(k, v[k]); });
  } else if constexpr (prime == N) {
    const P first = load(0);
    P total = first;
    P sums[N / 2];
    P differences[N / 2];
    unroll<N / 2>([&]<int j>() WINGBEAT_LAMBDA {
      const P a = load(j + 1);
      const P b = load(N - 1 - j);
      sums[j] = a + b;
      differences[j] = a - b;
      total = total + sums[j];
    });
    store(0, total);
    unroll<N / 2>([&]<int k>() WINGBEAT_LAMBDA {
      const P even = shared::cosine_sum<N, k + 1, T>(first, sums, Each<N / 2>{});
      const P odd = shared::sine_sum<N, k + 1, T>(differences, Each<N / 2>{});
      store(k + 1, minus_i(even, odd));
      store(N - 1 - k, plus_i(even, odd));
    });
  } else {
    constexpr bool coprime = power < N;
    constexpr int B = coprime ? N / power : (prime == 2 && N > 8 ? 4 : prime);
    constexpr int A = N / B;
    P rows[A][B];
    unroll<B>([&]<int b>() WINGBEAT_LAMBDA {
      P column[A];
      unroll<A>([&]<int a>() WINGBEAT_LAMBDA {
        column[a] = load(coprime ? (a * B + b * A) % N : a * B + b);
      });
      shared::dft<A, -1>(column);
      unroll<A>([&]<int a>() WINGBEAT_LAMBDA { rows[a][b] = column[a]; });
    });
    unroll<A>([&]<int a>() WINGBEAT_LAMBDA {
      if constexpr (!coprime) {
        unroll<B>([&]<int b>() WINGBEAT_LAMBDA { rows[a][b] = rotate<-a * b, N>(rows[a][b]); });
      }
      shared::dft<B, -1>(rows[a]);
      unroll<B>([&]<int b>() WINGBEAT_LAMBDA {
        constexpr int k = coprime ? shared::chinese_remainder(a, A, b, B) : a + A * b;
        store(k, rows[a][b]);
      });
    });
  }
}

}  // namespace wingbeat::cpu::WINGBEAT_TARGET

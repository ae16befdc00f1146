#pragma once

#include "butterfly.hpp"

// Straight-line DFTs between N reals and the N / 2 + 1 bins that determine their spectrum, at about
// half the cost of the complex ones.

namespace wingbeat::kernel::detail {

/// The length of the rows into which a real DFT of composite length n is split.
WINGBEAT_CONSTEXPR int real_row_length(int n) {
  return n % 4 == 0 && n > 8 ? 4 : smallest_prime_factor(n);
}

/// Sets bins[k] to the sum over j of x[j] exp(Sign 2 pi i j k / N), for k in [0, N / 2].
template <int N, int Sign, class Lane>
WINGBEAT_INLINE void real_dft(const Lane* x, Complex<Lane>* bins) {
  using C = Complex<Lane>;
  using Scalar = typename C::Scalar;
  if constexpr (N == 1) {
    bins[0] = {x[0], Lane{}};
  } else if constexpr (N == 2) {
    bins[0] = {x[0] + x[1], Lane{}};
    bins[1] = {x[0] - x[1], Lane{}};
  } else if constexpr (N == 4) {
    bins[0] = {(x[0] + x[2]) + (x[1] + x[3]), Lane{}};
    bins[1] = {x[0] - x[2], Sign > 0 ? x[1] - x[3] : x[3] - x[1]};
    bins[2] = {(x[0] + x[2]) - (x[1] + x[3]), Lane{}};
  } else if constexpr (smallest_prime_factor(N) == N) {
    using Pairs = typename CountTo<N / 2>::Type;
    Lane sums[N / 2];
    Lane differences[N / 2];
    Lane total = x[0];
    unroll<N / 2>([&]<int j>() WINGBEAT_LAMBDA {
      sums[j] = x[j + 1] + x[N - 1 - j];
      differences[j] = Sign > 0 ? x[j + 1] - x[N - 1 - j] : x[N - 1 - j] - x[j + 1];
      total = total + sums[j];
    });
    bins[0] = {total, Lane{}};
    unroll<N / 2>([&]<int k>() WINGBEAT_LAMBDA {
      bins[k + 1] = {cosine_sum<N, k + 1, Scalar>(x[0], sums, Pairs{}),
                     sine_sum<N, k + 1, Scalar>(differences, Pairs{})};
    });
  } else {
    // Real columns of A leave A / 2 + 1 rows. The first row is real again, and each other row
    // gives its own bins and, mirrored, those of the row that was not computed.
    constexpr int B = real_row_length(N);
    constexpr int A = N / B;
    C columns[B][A / 2 + 1];
    Lane first_row[B];
    unroll<B>([&]<int b>() WINGBEAT_LAMBDA {
      Lane column[A];
      unroll<A>([&]<int a>() WINGBEAT_LAMBDA { column[a] = x[a * B + b]; });
      real_dft<A, Sign>(column, columns[b]);
      first_row[b] = columns[b][0].re;
    });
    C first_bins[B / 2 + 1];
    real_dft<B, Sign>(first_row, first_bins);
    unroll<B / 2 + 1>([&]<int b>() WINGBEAT_LAMBDA { bins[A * b] = first_bins[b]; });
    unroll<A / 2>([&]<int i>() WINGBEAT_LAMBDA {
      constexpr int a = i + 1;
      if constexpr (2 * a == A && B == 2) {
        bins[a] = {columns[0][a].re, Sign > 0 ? columns[1][a].re : -columns[1][a].re};
      } else if constexpr (2 * a == A && B == 4) {
        constexpr Scalar root_half = Angle<Scalar, 1, 8>::cos;
        const Lane re = (columns[1][a].re - columns[3][a].re) * root_half;
        const Lane im = (columns[1][a].re + columns[3][a].re) * (Sign * root_half);
        const Lane middle = Sign > 0 ? columns[2][a].re : -columns[2][a].re;
        bins[a] = {columns[0][a].re + re, im + middle};
        bins[a + A] = {columns[0][a].re - re, im - middle};
      } else {
        C row[B];
        unroll<B>([&]<int b>()
                      WINGBEAT_LAMBDA { row[b] = rotate<Sign * a * b, N>(columns[b][a]); });
        dft<B, Sign>(row);
        unroll<B>([&]<int b>() WINGBEAT_LAMBDA {
          if constexpr (2 * (a + A * b) <= N) {
            bins[a + A * b] = row[b];
          } else {
            bins[N - a - A * b] = conj(row[b]);
          }
        });
      }
    });
  }
}

/// Sets x[j] to the sum over k in [0, N) of bins[k] exp(Sign 2 pi i j k / N), where bins[N - k]
/// stands for conj(bins[k]). It never reads the imaginary part of bin 0 or of bin N / 2.
template <int N, int Sign, class Lane>
WINGBEAT_INLINE void hermitian_dft(const Complex<Lane>* bins, Lane* x) {
  using C = Complex<Lane>;
  using Scalar = typename C::Scalar;
  if constexpr (N == 1) {
    x[0] = bins[0].re;
  } else if constexpr (N == 2) {
    x[0] = bins[0].re + bins[1].re;
    x[1] = bins[0].re - bins[1].re;
  } else if constexpr (N == 4) {
    const Lane sum = bins[0].re + bins[2].re;
    const Lane difference = bins[0].re - bins[2].re;
    x[0] = sum + bins[1].re * Scalar(2);
    x[1] = difference - bins[1].im * Scalar(2 * Sign);
    x[2] = sum - bins[1].re * Scalar(2);
    x[3] = difference + bins[1].im * Scalar(2 * Sign);
  } else if constexpr (smallest_prime_factor(N) == N) {
    using Pairs = typename CountTo<N / 2>::Type;
    Lane re[N / 2];
    Lane im[N / 2];
    Lane total = bins[0].re;
    unroll<N / 2>([&]<int k>() WINGBEAT_LAMBDA {
      re[k] = bins[k + 1].re * Scalar(2);
      im[k] = bins[k + 1].im;
      total = total + re[k];
    });
    x[0] = total;
    unroll<N / 2>([&]<int j>() WINGBEAT_LAMBDA {
      const Lane even = cosine_sum<N, j + 1, Scalar>(bins[0].re, re, Pairs{});
      const Lane odd = sine_sum<N, j + 1, Scalar>(im, Pairs{}) * Scalar(2 * Sign);
      x[j + 1] = even - odd;
      x[N - 1 - j] = even + odd;
    });
  } else {
    // The steps of real_dft, transposed.
    constexpr int B = real_row_length(N);
    constexpr int A = N / B;
    C columns[B][A / 2 + 1];
    C first_bins[B / 2 + 1];
    Lane first_row[B];
    unroll<B / 2 + 1>([&]<int b>() WINGBEAT_LAMBDA { first_bins[b] = bins[A * b]; });
    hermitian_dft<B, Sign>(first_bins, first_row);
    unroll<A / 2>([&]<int i>() WINGBEAT_LAMBDA {
      constexpr int a = i + 1;
      C row[B];
      unroll<B>([&]<int b>() WINGBEAT_LAMBDA {
        if constexpr (2 * (a + A * b) <= N) {
          row[b] = bins[a + A * b];
        } else {
          row[b] = conj(bins[N - a - A * b]);
        }
      });
      dft<B, Sign>(row);
      unroll<B>([&]<int b>() WINGBEAT_LAMBDA { columns[b][a] = rotate<Sign * a * b, N>(row[b]); });
    });
    unroll<B>([&]<int b>() WINGBEAT_LAMBDA {
      Lane column[A];
      columns[b][0] = {first_row[b], Lane{}};
      hermitian_dft<A, Sign>(columns[b], column);
      unroll<A>([&]<int a>() WINGBEAT_LAMBDA { x[a * B + b] = column[a]; });
    });
  }
}

}  // namespace wingbeat::kernel::detail

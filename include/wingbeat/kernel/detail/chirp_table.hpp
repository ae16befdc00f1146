#pragma once

#include "butterfly.hpp"
#include "element.hpp"

// The constants of Bluestein's algorithm, worked out while the user's kernel compiles. Its two
// transforms of twice the length are bound by arithmetic, so their twiddles have a table too.

namespace wingbeat::kernel::detail {

/// The longest convolution whose table a compiler makes in about a second.
constexpr int longest_tabled_period = 4096;

template <class Real, int Length, int Period>
struct ChirpTable {
  /// exp(-pi i n^2 / Length).
  Pair<Real> chirp[Length];
  /// The spectrum of the conjugate chirp from 1 - Length to below `bins`, over Period.
  Pair<Real> filter[Period];
};

/// Stockham's FFT between two arrays. It returns the one that has the result. This is written with
/// few calls, which compilers count against their limit on constant evaluation.
template <int N>
WINGBEAT_CONSTEXPR Pair<double>* constant_fft(Pair<double>* from, Pair<double>* to) {
  Pair<double> roots[N] = {};
  for (int k = 0; k < N; ++k) {
    if (N % 4 == 0 && k >= N / 4) {
      roots[k] = {roots[k - N / 4].im, -roots[k - N / 4].re};
    } else {
      const Complex<double> root = exact_root<double>(k, N);
      roots[k] = {root.re, root.im};
    }
  }
  for (int done = 1; done < N;) {
    const int radix = smallest_prime_factor(N / done);
    const int stride = N / done / radix;
    for (int k = 0; k < done * radix; ++k) {
      for (int i = 0; i < stride; ++i) {
        const Pair<double>* terms = from + (k % done * stride * radix + i);
        Pair<double> sum = *terms;
        for (int r = 1; r < radix; ++r) {
          const Pair<double> x = terms[r * stride];
          const Pair<double> w = roots[r * k * stride % N];
          sum = {sum.re + (x.re * w.re - x.im * w.im), sum.im + (x.re * w.im + x.im * w.re)};
        }
        to[k * stride + i] = sum;
      }
    }
    Pair<double>* const spare = from;
    from = to;
    to = spare;
    done *= radix;
  }
  return from;
}

template <class Real, int Length, int Period>
WINGBEAT_CONSTEXPR ChirpTable<Real, Length, Period> make_chirp_table(int bins) {
  ChirpTable<Real, Length, Period> table = {};
  Pair<double> taps[Period] = {};
  Pair<double> spare[Period] = {};
  for (int n = 0; n < Length; ++n) {
    const Complex<double> root = exact_root<double>(1LL * n * n, 2 * Length);
    table.chirp[n] = {static_cast<Real>(root.re), static_cast<Real>(root.im)};
    taps[(Period - n) % Period] = {root.re, -root.im};
    if (n < bins) taps[n] = {root.re, -root.im};
  }
  const Pair<double>* spectrum = constant_fft<Period>(taps, spare);
  for (int k = 0; k < Period; ++k) {
    table.filter[k] = {static_cast<Real>(spectrum[k].re / Period),
                       static_cast<Real>(spectrum[k].im / Period)};
  }
  return table;
}

/// The table, in device memory.
template <class Real, int Length, int Bins, int Period>
WINGBEAT_DEVICE const ChirpTable<Real, Length, Period>& chirp_table() {
  static constexpr ChirpTable<Real, Length, Period> table =
      make_chirp_table<Real, Length, Period>(Bins);
  return table;
}

template <class Real, int Count>
struct SeedTable {
  Pair<Real> seeds[Count];
};

/// The twiddles of a tile, laid out as `Tile::table_offset` says.
template <class Real, int Count>
WINGBEAT_CONSTEXPR SeedTable<Real, Count> make_seed_table(const Tile& tile) {
  SeedTable<Real, Count> table = {};
  int next = 0;
  for (int s = 0; s < tile.stages; ++s) {
    const int known = tile.has_table(s) ? tile.frequency_weight(s) : 0;
    const int radix = tile.digits[s].radix;
    for (int i = 0; i < seed_count(radix) * known; ++i) {
      const Complex<double> root = exact_root<double>(i % known << i / known, known * radix);
      table.seeds[next++] = {static_cast<Real>(root.re), static_cast<Real>(root.im)};
    }
  }
  return table;
}

template <class Spec>
WINGBEAT_DEVICE const Pair<typename Spec::Real>* seed_table() {
  constexpr int count = Spec::tile.table_offset(Spec::tile.stages);
  static constexpr auto table = make_seed_table<typename Spec::Real, count>(Spec::tile);
  return table.seeds;
}

}  // namespace wingbeat::kernel::detail

// Codelets: transforms of one short line in registers, by Cooley-Tukey with constant twiddles.

#include <wingbeat/kernel/detail/real_butterfly.hpp>

#include "cpu/kernels/families.hpp"
#include "cpu/kernels/vector.hpp"

namespace wingbeat::cpu::WINGBEAT_TARGET {
namespace {

/// The widest vectors that tile a line of n both ways when it is folded into a matrix, or that so
/// tile its even and odd samples side by side.
template <class T>
constexpr int lanes_for(int n) {
  int lanes = full_lanes<T>;
  while (n % (lanes * lanes / (lanes >= 4 ? 2 : 1)) != 0) lanes /= 2;
  return lanes;
}

/// The rows of that matrix: as near square as whole vectors allow.
constexpr int rows_for(int n, int lanes) {
  if (lanes == 1) return 1;
  int rows = lanes;
  for (int more = lanes; more * more <= n; more += lanes) {
    if (n % (more * lanes) == 0) rows = more;
  }
  return rows;
}

/// x times exp(2 pi i (First + l Step) / N) in each group l of `Lines` lanes.
template <int First, int Step, int N, int Lines, class P, int... I>
WINGBEAT_INLINE P rotate_lanes(P x, Indices<I...> /*each*/) {
  using T = typename P::Scalar;
  using Vector = typename P::Vector;
  constexpr Vector re{shared::Angle<T, ((First + I / (2 * Lines) * Step) % N + N) % N, N>::cos...};
  constexpr Vector im{(I % 2 == 0 ? -1 : 1) *
                      shared::Angle<T, ((First + I / (2 * Lines) * Step) % N + N) % N, N>::sin...};
  return {x.v * re + x.swapped() * im};
}

template <int First, int Step, int N, int Lines = 1, class P>
WINGBEAT_INLINE P rotate_lanes(P x) {
  return rotate_lanes<First, Step, N, Lines>(x, Each<2 * P::lanes>{});
}

/// The DFTs of one or two interleaved lines of N numbers, in vectors from `load(i)` to
/// `store(i, vector)`: columns, twiddles, rows.
template <int N, int Sign, int Lines, class P, class Load, class Store>
WINGBEAT_INLINE void matrix_dft(const Load& load, const Store& store) {
  constexpr int L = P::lanes / Lines;
  constexpr int A = rows_for(N, L);
  constexpr int B = N / A;
  P transposed[A / L][B];
  unroll<B / L>([&]<int c>() WINGBEAT_LAMBDA {
    P column[A];
    unroll<A>([&]<int a>() WINGBEAT_LAMBDA { column[a] = load(a * (B / L) + c); });
    shared::dft<A, Sign>(column);
    unroll<A - 1>([&]<int i>() WINGBEAT_LAMBDA {
      column[i + 1] = rotate_lanes<Sign*(i + 1) * c * L, Sign*(i + 1), N, Lines>(column[i + 1]);
    });
    unroll<A / L>([&]<int g>() WINGBEAT_LAMBDA {
      transpose<Lines>(column + g * L);
      unroll<L>([&]<int l>() WINGBEAT_LAMBDA { transposed[g][c * L + l] = column[g * L + l]; });
    });
  });
  unroll<A / L>([&]<int g>() WINGBEAT_LAMBDA {
    shared::dft<B, Sign>(transposed[g]);
    unroll<B>([&]<int b>() WINGBEAT_LAMBDA { store(b * (A / L) + g, transposed[g][b]); });
  });
}

/// The DFT of N numbers. Every load comes before the first store.
template <int N, int Sign, class P, class Load, class Store>
WINGBEAT_INLINE void line_dft(const Load& load, const Store& store) {
  constexpr int L = P::lanes;
  if constexpr (N % (L * L) == 0) {
    matrix_dft<N, Sign, 1, P>(load, store);
  } else {
    P z[N / L];
    matrix_dft<N / 2, Sign, 2, P>(load, [&](int i, P x) WINGBEAT_LAMBDA { z[i] = x; });
    unroll<N / L / 2>([&]<int i>() WINGBEAT_LAMBDA {
      const P even{shuffle<pick::EvenBlocks<2>>(z[2 * i].v, z[2 * i + 1].v)};
      const P odd = rotate_lanes<Sign * i * L, Sign, N>(
          P{shuffle<pick::OddBlocks<2>>(z[2 * i].v, z[2 * i + 1].v)});
      store(i, even + odd);
      store(i + N / L / 2, even - odd);
    });
  }
}

template <class T, int N, int Sign>
WINGBEAT_INLINE void complex_line(const Byte* in, Byte* out, T scale) {
  using P = Packed<T, lanes_for<T>(N)>;
  const auto load = [&](int i) WINGBEAT_LAMBDA { return P::load(in + i * P::bytes); };
  const auto store = [&](int i, P z) WINGBEAT_LAMBDA { z.store(out + i * P::bytes); };
  // A forward transform seldom has a scale, whose products would be a tenth of its time.
  if (Sign < 0 && scale != 1) [[unlikely]] {
    for (int i = 0; i < N / P::lanes; ++i) store(i, load(i) * scale);
    in = out;
  }
  line_dft<N, Sign, P>([&](int i) WINGBEAT_LAMBDA { return Sign < 0 ? load(i) : load(i) * scale; },
                       store);
}

/// The step between the bins of a real line of N and those of a complex one of N / 2, in vectors
/// from `load(i)` to `store(i, vector)`. Bin N / 2 is lane 0 of `edge`, and of the result.
template <int N, int Sign, class P, class Load, class Store>
WINGBEAT_INLINE P mirror_vectors(P edge, const Load& load, const Store& store) {
  constexpr int L = P::lanes;
  constexpr int vectors = N / 2 / L;
  P images[vectors / 2];
  unroll<vectors / 2>([&]<int i>() WINGBEAT_LAMBDA {
    const P below = load(vectors - 1 - i);
    const P mirror = conj(mirrored(edge, below));
    const P front = load(i);
    const P even = front + mirror;
    const P odd = rotate_lanes<Sign*(i * L + N / 4), Sign, N>(front - mirror);
    store(i, even + odd);
    images[i].v = multiply_subtract_add<typename P::Scalar, L>(even.v, P::pairs(1, -1), odd.v);
    if constexpr (i > 0) store(vectors - i, mirrored(images[i], images[i - 1]));
    edge = below;
  });
  store(vectors / 2, mirrored(P{edge.v * P::pairs(2, -2)}, images[vectors / 2 - 1]));
  return images[0];
}

/// Whether a real line of n goes through a complex one of n / 2. Otherwise its code is scalar.
constexpr bool packs(int n) { return n >= 16; }

template <class T, int N>
WINGBEAT_INLINE void real_line(const Byte* in, Byte* out, T scale) {
  constexpr Index size = complex_size<T>;
  if constexpr (packs(N)) {
    using P = Packed<T, lanes_for<T>(N / 2)>;
    constexpr int L = P::lanes;
    constexpr int vectors = N / 2 / L;
    P z[vectors];
    line_dft<N / 2, -1, P>([&](int i)
                               WINGBEAT_LAMBDA { return P::load(in + i * P::bytes) * (scale / 2); },
                           [&](int i, P x) WINGBEAT_LAMBDA { z[i] = x; });
    const P last = mirror_vectors<N, -1>(
        z[0], [&](int i) WINGBEAT_LAMBDA { return z[i]; },
        [&](int i, P x) WINGBEAT_LAMBDA { x.store(out + i * P::bytes); });
    write(out + N / 2 * size, __builtin_shufflevector(last.v, last.v, 0, 1));
  } else {
    T x[N];
    shared::Complex<T> bins[N / 2 + 1];
    unroll<N>([&]<int j>() WINGBEAT_LAMBDA { x[j] = read<T>(in + j * sizeof(T)) * scale; });
    shared::real_dft<N, -1>(x, bins);
    unroll<N / 2 + 1>([&]<int k>() WINGBEAT_LAMBDA {
      write(out + k * size, bins[k].re);
      write(out + k * size + sizeof(T), bins[k].im);
    });
  }
}

template <class T, int N>
WINGBEAT_INLINE void hermitian_line(const Byte* in, Byte* out, T scale) {
  constexpr Index size = complex_size<T>;
  if constexpr (packs(N)) {
    using P = Packed<T, lanes_for<T>(N / 2)>;
    constexpr int L = P::lanes;
    constexpr int vectors = N / 2 / L;
    P z[vectors];
    mirror_vectors<N, 1>(
        real_part(P::broadcast(in + N / 2 * size)) * scale,
        [&](int i) WINGBEAT_LAMBDA {
          const P bins = P::load(in + i * P::bytes);
          return (i == 0 ? with_real_first_lane(bins) : bins) * scale;
        },
        [&](int i, P x) WINGBEAT_LAMBDA { z[i] = x; });
    line_dft<N / 2, 1, P>([&](int i) WINGBEAT_LAMBDA { return z[i]; },
                          [&](int i, P x) WINGBEAT_LAMBDA { x.store(out + i * P::bytes); });
  } else {
    T x[N];
    shared::Complex<T> bins[N / 2 + 1];
    unroll<N / 2 + 1>([&]<int k>() WINGBEAT_LAMBDA {
      bins[k] =
          shared::Complex<T>{read<T>(in + k * size), read<T>(in + k * size + sizeof(T))} * scale;
    });
    shared::hermitian_dft<N, 1>(bins, x);
    unroll<N>([&]<int j>() WINGBEAT_LAMBDA { write(out + j * sizeof(T), x[j]); });
  }
}

template <class T, void (*Line)(const Byte*, Byte*, T)>
void each_line(const Byte* in, Byte* out, Index count, Index in_distance, Index out_distance,
               double scale) {
  do {
    Line(in, out, static_cast<T>(scale));
    in += in_distance;
    out += out_distance;
  } while (--count != 0);
}

/// With full vectors of AVX2, spilling half the line costs less than a second kernel does.
template <class T>
constexpr bool fits_registers(int n) {
  const bool may_spill = lanes_for<T>(n) * complex_size<T> == 32 && register_count == 16;
  return n / lanes_for<T>(n) <= register_count * (may_spill ? 2 : 1);
}

template <class T, int N>
void add_length(Kernels& kernels) {
  Kernels::Shorts& shorts = kernels.shorts[N];
  shorts.complex_lanes = lanes_for<T>(N);
  shorts.real_lanes = packs(N) ? lanes_for<T>(N / 2) : 1;
  if constexpr (fits_registers<T>(N)) {
    shorts.forward = each_line<T, complex_line<T, N, -1>>;
    shorts.inverse = each_line<T, complex_line<T, N, 1>>;
  }
  constexpr bool fills_vectors = (N & (N - 1)) == 0 || lanes_for<T>(N / 2) >= 4;
  if constexpr (!packs(N) || (fills_vectors && fits_registers<T>(N / 2))) {
    shorts.r2c = each_line<T, real_line<T, N>>;
    shorts.c2r = each_line<T, hermitian_line<T, N>>;
  }
}

template <int... N>
void add_lengths(Kernels& f32, Kernels& f64, Indices<N...> /*lengths*/) {
  (add_length<float, N>(f32), ...);
  (add_length<double, N>(f64), ...);
}

}  // namespace

void add_shorts(Kernels& f32, Kernels& f64) {
  add_lengths(f32, f64, Indices<1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15>{});
  add_lengths(f32, f64, Indices<16, 32, 64, 128, 256, 512>{});
  // Of the other lengths, only those that vectors tile beat two kernels.
  add_lengths(f32, f64, Indices<20, 24, 28, 36, 40, 48, 60, 80, 96, 112, 160, 192, 224>{});
}

}  // namespace wingbeat::cpu::WINGBEAT_TARGET

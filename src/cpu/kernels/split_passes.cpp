// The passes over one line, by decimation in time (Cooley and Tukey 1965). Between the first and
// the last, real and imaginary parts have registers of their own, so nothing is shuffled there.

#include "cpu/kernels/families.hpp"
#include "cpu/kernels/streamed.hpp"

namespace wingbeat::cpu::WINGBEAT_TARGET {
namespace {

using Radices = Indices<3, 4, 5, 6, 7, 8, 9, 10, 16>;

/// Two `Packed` as one vector of each part. The lanes are in the order that shuffles within 16
/// bytes give: 16 bytes of the first vector, as many of the second, and so on.
template <class T>
struct Split {
  using P = Packed<T>;
  using Vector = typename P::Vector;
  using Number = shared::Complex<Vector>;
  static constexpr Index bytes = 2 * P::bytes;
  static constexpr int block = 16 / sizeof(T);

  template <int Part>
  struct Parts {
    static constexpr int from(int i, int n) {
      return i % block / (block / 2) * n + i / block * block + i % (block / 2) * 2 + Part;
    }
  };
  template <int Half>
  struct Pairs {
    static constexpr int from(int i, int n) {
      return i % 2 * n + i / block * block + Half * block / 2 + i % block / 2;
    }
  };

  static WINGBEAT_INLINE Number of(P first, P second) {
    return {shuffle<Parts<0>>(first.v, second.v), shuffle<Parts<1>>(first.v, second.v)};
  }
  static WINGBEAT_INLINE Number load(const Byte* from) {
    return {held(read<Vector>(from)), held(read<Vector>(from + P::bytes))};
  }
  static WINGBEAT_INLINE void store(Number x, Byte* to) {
    write(to, x.re);
    write(to + P::bytes, x.im);
  }
  static WINGBEAT_INLINE void store_interleaved(Number x, Byte* to) {
    store({shuffle<Pairs<0>>(x.re, x.im), shuffle<Pairs<1>>(x.re, x.im)}, to);
  }

  /// x times the split vector or the single number at `from`, with only one of its parts in a
  /// register at a time.
  template <bool ByLane>
  static WINGBEAT_INLINE Number twiddled(Number x, const Byte* from) {
    const auto part = [&](int i) WINGBEAT_LAMBDA {
      return held(ByLane ? read<Vector>(from + i * P::bytes)
                         : P::splat(read<T>(from + i * sizeof(T))));
    };
    const Vector re = part(0);
    const Number product{held(x.re * re), held(x.im * re)};
    const Vector im = part(1);
    return {product.re - x.im * im, product.im + x.re * im};
  }
};

template <class T, int Radix>
void scatter(const Scatter& pass, const Byte* in, Byte* out, const Index* places, Index columns,
             Index ahead) {
  using P = Packed<T>;
  constexpr int lanes = P::lanes;
  const Index wrap = pass.in_wrap;
  const Index in_leg = pass.in_leg;
  const Index last = columns - lanes;
  for (Index row = 0; row < pass.rows; ++row, in += pass.in_row) {
    Byte* const runs = out + pass.row_places[row];
    // Columns left over make a vector that overlaps the one before.
    for (Index column = 0;; column = least(column + lanes, last)) {
      const Byte* from = in + column * complex_size<T>;
      const Byte* rest = from + wrap;
      const Index leg = opaque(in_leg);
      if (ahead != 0) {
        const Byte* later = rest + ahead;
        __builtin_prefetch(from + ahead, 0, 2);
        unroll<Radix - 1>([&]<int>() WINGBEAT_LAMBDA { __builtin_prefetch(later += leg, 0, 2); });
      }
      P v[Radix];
      streamed_dft<Radix, P>(
          [&](int j) WINGBEAT_LAMBDA { return P{held(P::load(j == 0 ? from : rest + j * leg).v)}; },
          [&](int k, P x) WINGBEAT_LAMBDA { v[k] = x; });
      unroll<Radix / lanes / 2>([&]<int group>() WINGBEAT_LAMBDA {
        P* squares = v + 2 * group * lanes;
        transpose(squares);
        transpose(squares + lanes);
        unroll<lanes>([&]<int i>() WINGBEAT_LAMBDA {
          Split<T>::store(Split<T>::of(squares[i], squares[lanes + i]),
                          runs + places[column + i] + group * Split<T>::bytes);
        });
      });
      if (column == last) break;
    }
  }
}

/// The addresses of a butterfly's legs, from a base for each four, which spares integer registers.
template <int Radix>
struct Legs {
  Byte* bases[(Radix + 3) / 4];
  Index leg;

  WINGBEAT_INLINE Legs(Byte* first, Index distance) : leg(distance) {
    unroll<(Radix + 3) / 4>([&]<int i>()
                                WINGBEAT_LAMBDA { bases[i] = opaque(first + 4 * i * leg); });
  }
  WINGBEAT_INLINE Byte* operator[](int j) const { return bases[j / 4] + j % 4 * leg; }
};

template <class T, int Radix, bool ByLane, bool Last>
void split_pass(const SplitPass& pass, Byte* data, Byte* out, const Byte* table) {
  using S = Split<T>;
  using Number = typename S::Number;
  constexpr Index size = ByLane ? S::bytes : complex_size<T>;
  const Index distance = pass.leg;
  const Index run = pass.butterflies * S::bytes;
  const bool twiddles_first_leg = ByLane && pass.twiddles_first_leg;
  Index blocks = Last ? 1 : pass.blocks;
  do {
    const Byte* twiddles = table;
    const Byte* const end = data + run;
    do {
      const Index leg = Radix > 8 ? opaque(distance) : distance;
      const Legs<Radix> from(data, leg);
      const Legs<Radix> to = Last ? Legs<Radix>(out, leg) : from;
      Number first = S::load(data);
      if (twiddles_first_leg) first = S::template twiddled<true>(first, table - size);
      streamed_dft<Radix, Number>(
          [&](int j) WINGBEAT_LAMBDA {
            if (j == 0) return first;
            return S::template twiddled<ByLane>(S::load(from[j]), twiddles + (j - 1) * size);
          },
          [&](int k, Number x)
              WINGBEAT_LAMBDA { Last ? S::store_interleaved(x, to[k]) : S::store(x, to[k]); });
      data += S::bytes;
      if (Last) out += S::bytes;
      twiddles += (Radix - 1) * size;
    } while (data != end);
    data += Radix * distance - run;
  } while (--blocks != 0);
}

template <class T>
void split(Byte* data, Index bytes) {
  using P = Packed<T>;
  for (const Byte* end = data + bytes; data != end; data += Split<T>::bytes)
    Split<T>::store(Split<T>::of(P::load(data), P::load(data + P::bytes)), data);
}

template <class T, int... Radix>
void add(Kernels& kernels, Indices<Radix...> /*radices*/) {
  // With 16 bytes, a split vector is too short to pay for the first pass's transposition.
  if constexpr (register_bytes > 16) {
    constexpr int lanes = 2 * full_lanes<T>;
    kernels.split = split<T>;
    unroll<register_count / lanes>(
        [&]<int i>() { kernels.scatter[(i + 1) * lanes] = scatter<T, (i + 1) * lanes>; });
    ((kernels.middle_pass[Radix] = {split_pass<T, Radix, true, false>,
                                    split_pass<T, Radix, false, false>},
      kernels.last_pass[Radix] = {split_pass<T, Radix, true, true>,
                                  split_pass<T, Radix, false, true>}),
     ...);
  }
}

}  // namespace

void add_split_passes(Kernels& f32, Kernels& f64) {
  add<float>(f32, Radices{});
  add<double>(f64, Radices{});
}

}  // namespace wingbeat::cpu::WINGBEAT_TARGET

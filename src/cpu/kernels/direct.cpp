// One short line as direct sums, with an output in each lane. This is how a single
// small prime, which has no columns to spread over lanes, is vectorised.

#include "cpu/kernels/families.hpp"
#include "cpu/kernels/vector.hpp"

namespace wingbeat::cpu::WINGBEAT_TARGET {
namespace {

enum class Sides { c2c, r2c, c2r };

/// Computes `Count` vectors of outputs from vector `first` on, where vector 0 starts at output 1.
/// Row j - 1 of the matrix has the scaled roots by which input j enters them.
template <class P, Sides Kind, int Count>
WINGBEAT_INLINE void direct_block(const Byte* in, Byte* out, Index length, const Byte* matrix,
                                  Index first, typename P::Scalar scale) {
  using T = typename P::Scalar;
  using Vector = typename P::Vector;
  constexpr Index size = complex_size<T>;
  constexpr Index real = sizeof(T);
  const Index half = length / 2;
  const Index pitch = (half + P::lanes - 1) / P::lanes * P::bytes;
  const auto input = [&](Index j) WINGBEAT_LAMBDA {
    return Kind == Sides::r2c ? P{P::splat(read<T>(in + j * real))} : P::broadcast(in + j * size);
  };

  // u sums (re cos, im sin) and v sums (im cos, re sin), each over the pairs j and length - j.
  // With few sums, alternate terms go to a second set, so that they need not wait for each other.
  constexpr int sets = (Kind == Sides::c2c ? 2 : 1) * Count <= 4 ? 2 : 1;
  Vector u[sets * Count] = {};
  Vector v[sets * Count] = {};
  P total = {};
  matrix += first * P::bytes;
  const auto add = [&](int set, P sum, Vector for_u, Vector for_v) WINGBEAT_LAMBDA {
    total = total + (Kind == Sides::c2c ? sum : P{for_u});
    unroll<Count>([&]<int i>() WINGBEAT_LAMBDA {
      const Vector roots = P::load(matrix + i * P::bytes).v;
      u[set * Count + i] += for_u * roots;
      if constexpr (Kind == Sides::c2c) v[set * Count + i] += for_v * roots;
    });
    matrix += pitch;
  };
  const auto add_pair = [&](int set, Index j) WINGBEAT_LAMBDA {
    const P a = input(j);
    if constexpr (Kind == Sides::c2r) {
      add(set, a, (a + a).v, a.v);
    } else {
      const P b = input(length - j);
      add(set, a + b, (a + conj(b)).v, (a - conj(b)).swapped());
    }
  };
  Index j = 1;
  for (; 2 * (j + sets - 1) < length; j += sets) {
    unroll<sets>([&]<int set>() WINGBEAT_LAMBDA { add_pair(set, j + set); });
  }
  if (sets == 2 && 2 * j < length) add_pair(0, j);
  if (length % 2 == 0) {
    const P middle = input(half);
    add(sets - 1, middle, real_part(middle).v, real_part(P{middle.swapped()}).v);
  }
  unroll<(sets - 1) * Count>([&]<int i>() WINGBEAT_LAMBDA {
    u[i] += u[Count + i];
    v[i] += v[Count + i];
  });

  const P origin = (Kind == Sides::c2c ? input(0) : real_part(input(0))) * scale;
  if (first == 0) {
    const Vector sum = (origin + total * scale).v;
    write(out, T{sum[0]});
    if (Kind != Sides::c2r) write(out + real, Kind == Sides::r2c ? T{0} : T{sum[1]});
  }
  unroll<Count>([&]<int i>() WINGBEAT_LAMBDA {
    const Index k = 1 + least((first + i) * P::lanes, half - P::lanes);
    const Index mirror = length - k - (P::lanes - 1);
    if constexpr (Kind == Sides::r2c) {
      (origin + P{u[i]}).store(out + k * size);
    } else if constexpr (Kind == Sides::c2r) {
      const P parts = origin + P{u[i]};
      write(out + k * real, parts.real_parts() - parts.imaginary_parts());
      write(out + mirror * real, reversed(parts).real_parts() + reversed(parts).imaginary_parts());
    } else {
      const P even = origin + P{shuffle<pick::Reals>(u[i], v[i])};
      const P odd = conj(P{shuffle<pick::Imaginaries>(u[i], v[i])});
      (even - odd).store(out + k * size);
      reversed(even + odd).store(out + mirror * size);
    }
  });
}

template <class P, Sides Kind>
void direct(const Byte* in, Byte* out, Index length, const Byte* matrix, double scale) {
  using T = typename P::Scalar;
  constexpr int block = Kind == Sides::c2c ? 4 : 8;
  const Index vectors = (length / 2 + P::lanes - 1) / P::lanes;
  Byte copy[max_direct_length * complex_size<T>];
  if (in == out && vectors > block) {
    const Index reals =
        Kind == Sides::c2c ? 2 * length : (Kind == Sides::r2c ? length : length / 2 * 2 + 2);
    __builtin_memcpy(copy, in, static_cast<std::size_t>(reals) * sizeof(T));
    in = copy;
  }
  for (Index first = 0; first < vectors; first += block) {
    unroll<block>([&]<int i>() WINGBEAT_LAMBDA {
      if (least(vectors - first, block) != i + 1) return;
      direct_block<P, Kind, i + 1>(in, out, length, matrix, first, static_cast<T>(scale));
    });
  }
}

template <class P>
void add(Kernels& kernels) {
  static_assert(min_direct_length / 2 >= P::lanes);
  kernels.direct_c2c = direct<P, Sides::c2c>;
  kernels.direct_r2c = direct<P, Sides::r2c>;
  kernels.direct_c2r = direct<P, Sides::c2r>;
}

}  // namespace

void add_direct(Kernels& f32, Kernels& f64) {
  add<Packed<float>>(f32);
  add<Packed<double>>(f64);
}

}  // namespace wingbeat::cpu::WINGBEAT_TARGET

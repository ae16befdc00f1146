// The stages of a transform of adjacent columns, by decimation in frequency (Gentleman and Sande
// 1966): one kernel for each radix.

#include "cpu/kernels/families.hpp"
#include "cpu/kernels/prefetch.hpp"
#include "cpu/kernels/streamed.hpp"

namespace wingbeat::cpu::WINGBEAT_TARGET {
namespace {

// Every prime to 31 is here on every instruction set. The other radices only save passes, so the
// oldest set goes without most of them to keep the build short.
#if defined(__AVX512F__) || defined(__aarch64__)
using Composites = Indices<4, 6, 8, 9, 10, 12, 14, 15, 16, 18, 20, 21, 24, 25, 27, 32>;
#elif defined(__AVX2__)
using Composites = Indices<4, 6, 8, 9, 10, 12, 14, 15, 16, 20, 25, 32>;
#else
using Composites = Indices<4, 6, 8, 9, 10, 12, 16>;
#endif
using Primes = Indices<2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31>;

/// Calls `butterfly(in, out, index)` for each butterfly of a pass and each vector of columns.
template <class Butterfly>
WINGBEAT_INLINE void for_each_butterfly(const Pass& pass, const Byte* in, Byte* out, Index vectors,
                                        Index back, Prefetch* ahead, const Butterfly& butterfly) {
  const Index in_back = back * pass.in_back;
  const Index out_back = back * pass.out_back;
  Index index = 0;
  do {
    if (ahead != nullptr) [[unlikely]]
      fetch(*ahead);
    const Byte* from = in;
    Byte* to = out;
    Index left = vectors;
    do {
      if (--left == 0) {
        from -= in_back;
        to -= out_back;
      }
      butterfly(from, to, index);
      from += pass.in_vector;
      to += pass.out_vector;
    } while (left != 0);
    in += pass.in_butterfly;
    out += pass.out_butterfly;
  } while (++index != pass.butterflies);
}

/// The inputs of one butterfly.
template <class P>
struct Legs {
  const Byte* first;
  const Byte* rest;
  Index leg;

  WINGBEAT_INLINE Legs(const Pass& pass, const Byte* in)
      : first(in), rest(in + pass.in_wrap), leg(opaque(pass.in_leg)) {}
  WINGBEAT_INLINE P operator()(int j) const { return P::load(j == 0 ? first : rest + j * leg); }
};

template <class P, int Radix>
void leaf(const Pass& pass, const Byte* in, Byte* out, Index vectors, Index back, Prefetch* ahead) {
  const auto butterfly = [&](const Byte* from, Byte* to, Index /*index*/) WINGBEAT_LAMBDA {
    const Index leg = opaque(pass.out_leg);
    streamed_dft<Radix, P>(Legs<P>(pass, from),
                           [&](int k, P x) WINGBEAT_LAMBDA { x.store(to + k * leg); });
  };
  for_each_butterfly(pass, in, out, vectors, back, ahead, butterfly);
}

template <class P, int Radix>
void twiddled(const Pass& pass, const Byte* in, Byte* out, Index vectors, Index back,
              Prefetch* ahead) {
  const auto scale = static_cast<typename P::Scalar>(pass.scale);
  constexpr Index size = complex_size<typename P::Scalar>;
  const auto butterfly = [&](const Byte* from, Byte* to, Index index) WINGBEAT_LAMBDA {
    const Byte* twiddles = pass.twiddles + index * (Radix - 1) * size;
    const Index leg = opaque(pass.out_leg);
    streamed_dft<Radix, P>(Legs<P>(pass, from), [&](int k, P x) WINGBEAT_LAMBDA {
      x = k == 0 ? x * scale : x * TwiddleOf<P>::broadcast(twiddles + (k - 1) * size);
      x.store(to + k * leg);
    });
  };
  for_each_butterfly(pass, in, out, vectors, back, ahead, butterfly);
}

template <class P, int Radix>
void transposed(const Pass& pass, const Byte* in, Byte* out, Index vectors, Index back,
                Prefetch* /*ahead*/) {
  const auto scale = static_cast<typename P::Scalar>(pass.scale);
  constexpr int lanes = P::lanes;
  const Byte* twiddles = pass.twiddles;
  do {
    if (--vectors == 0) {
      in -= back;
      out -= back * pass.out_back;
    }
    P v[Radix];
    streamed_dft<Radix, P>(Legs<P>(pass, in), [&](int k, P x) WINGBEAT_LAMBDA {
      v[k] = k == 0 ? x * scale : x * TwiddleOf<P>::load(twiddles + (k - 1) * P::bytes);
    });
    const Index pitch = opaque(pass.out_leg);
    unroll<(Radix + lanes - 1) / lanes>([&]<int group>() WINGBEAT_LAMBDA {
      // A last group that is not full overlaps the one before.
      constexpr int first = (group + 1) * lanes <= Radix ? group * lanes : Radix - lanes;
      P square[lanes];
      unroll<lanes>([&]<int i>() WINGBEAT_LAMBDA { square[i] = v[first + i]; });
      transpose(square);
      Byte* to = out + (first % lanes == 0 ? group * P::bytes : pass.out_last);
      unroll<lanes>([&]<int i>() WINGBEAT_LAMBDA { square[i].store(to + i * pitch); });
    });
    in += P::bytes;
    out += lanes * pitch;
    twiddles += (Radix - 1) * P::bytes;
  } while (vectors != 0);
}

template <class P, int Radix>
void add_radix(Kernels& kernels) {
  kernels.leaf[Radix] = leaf<P, Radix>;
  kernels.twiddled[Radix] = twiddled<P, Radix>;
  constexpr bool large_prime =
      shared::smallest_prime_factor(Radix) > (register_bytes > 16 ? 19 : 7);
  // The passes over one line serve the multiples of the largest radix better.
  if constexpr (Radix >= P::lanes && Radix > 1 && Radix < max_radix && !large_prime)
    kernels.transposed[Radix] = transposed<P, Radix>;
}

template <int... Radix>
void add_radices(Kernels& f32, Kernels& f64, Indices<Radix...> /*radices*/) {
  (add_radix<Packed<float>, Radix>(f32), ...);
  (add_radix<Packed<double>, Radix>(f64), ...);
}

}  // namespace

void add_passes(Kernels& f32, Kernels& f64) {
  add_radices(f32, f64, Indices<1>{});
  add_radices(f32, f64, Primes{});
  add_radices(f32, f64, Composites{});
}

}  // namespace wingbeat::cpu::WINGBEAT_TARGET

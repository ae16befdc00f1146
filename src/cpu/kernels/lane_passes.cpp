// A first stage that loads each lane from a line of its own, and a last stage that stores it to
// one. A complex double is a quarter or half of a vector, so that costs less than a pass to
// transpose.

#include "cpu/kernels/families.hpp"
#include "cpu/kernels/lanes.hpp"
#include "cpu/kernels/prefetch.hpp"
#include "cpu/kernels/streamed.hpp"

namespace wingbeat::cpu::WINGBEAT_TARGET {
namespace {

using P = Packed<double>;
constexpr Index size = complex_size<double>;

/// Calls `butterfly(in, out, lanes, index)` for each vector of lines and each butterfly of a pass.
template <class Butterfly>
WINGBEAT_INLINE void for_each_butterfly(const Pass& pass, const Byte* in, Byte* out, Index vectors,
                                        Index back, Prefetch* ahead, const Butterfly& butterfly) {
  for (Index countdown = 1, left = vectors; left-- > 0;) {
    const Lanes<P> lanes(pass.lane, left == 0 ? P::lanes - back / size : P::lanes);
    const Byte* from = in;
    Byte* to = out;
    Index index = 0;
    do {
      if (ahead != nullptr && --countdown == 0) [[unlikely]] {
        countdown = vectors;
        fetch(*ahead);
      }
      butterfly(from, to, lanes, index);
      from += pass.in_butterfly;
      to += pass.out_butterfly;
    } while (++index != pass.butterflies);
    in += pass.in_vector;
    out += pass.out_vector;
  }
}

template <int Radix, bool Twiddled>
void gathered(const Pass& pass, const Byte* in, Byte* out, Index vectors, Index back,
              Prefetch* ahead) {
  // A lone stage has no twiddles, unless it scales.
  if (Twiddled && pass.twiddles == nullptr)
    return gathered<Radix, false>(pass, in, out, vectors, back, ahead);
  const double scale = pass.scale;
  const auto butterfly = [&](const Byte* from, Byte* to, const Lanes<P>& lanes,
                             Index index) WINGBEAT_LAMBDA {
    const Byte* twiddles = Twiddled ? pass.twiddles + index * (Radix - 1) * size : nullptr;
    const Byte* rest = from + pass.in_wrap;
    const Index in_leg = opaque(pass.in_leg);
    const Index out_leg = opaque(pass.out_leg);
    streamed_dft<Radix, P>(
        [&](int j)
            WINGBEAT_LAMBDA { return lanes.gather(j == 0 ? from : opaque(rest + j * in_leg)); },
        [&](int k, P x) WINGBEAT_LAMBDA {
          if (Twiddled)
            x = k == 0 ? x * scale : x * TwiddleOf<P>::broadcast(twiddles + (k - 1) * size);
          x.store(to + k * out_leg);
        });
  };
  for_each_butterfly(pass, in, out, vectors, back, ahead, butterfly);
}

template <int Radix>
void scattered(const Pass& pass, const Byte* in, Byte* out, Index vectors, Index back,
               Prefetch* ahead) {
  const auto butterfly = [&](const Byte* from, Byte* to, const Lanes<P>& lanes,
                             Index /*index*/) WINGBEAT_LAMBDA {
    const Byte* rest = from + pass.in_wrap;
    const Index in_leg = opaque(pass.in_leg);
    const Index out_leg = opaque(pass.out_leg);
    streamed_dft<Radix, P>(
        [&](int j) WINGBEAT_LAMBDA { return P::load(j == 0 ? from : rest + j * in_leg); },
        [&](int k, P x) WINGBEAT_LAMBDA { lanes.scatter(x, opaque(to + k * out_leg)); });
  };
  for_each_butterfly(pass, in, out, vectors, back, ahead, butterfly);
}

template <int... Radix>
void add_radices(Kernels& kernels, Indices<Radix...> /*radices*/) {
  ((kernels.gathered[Radix] = gathered<Radix, true>), ...);
  ((kernels.scattered[Radix] = scattered<Radix>), ...);
}

}  // namespace

void add_lane_passes([[maybe_unused]] Kernels& f64) {
#if defined(__AVX2__)
  add_radices(f64, Indices<2, 3, 4, 5, 6, 7, 8, 9, 10, 12, 14, 15, 16, 20>{});
#endif
#if defined(__AVX512F__)
  add_radices(f64, Indices<18, 24>{});
#endif
}

}  // namespace wingbeat::cpu::WINGBEAT_TARGET

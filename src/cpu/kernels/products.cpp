// The pointwise steps of Rader's and Bluestein's convolutions.

#include "cpu/kernels/families.hpp"
#include "cpu/kernels/vector.hpp"

namespace wingbeat::cpu::WINGBEAT_TARGET {
namespace {

/// Calls `body<Q>(i)` over [0, count): whole vectors, then single elements.
template <class P, class Body>
WINGBEAT_INLINE void for_each_element(Index count, const Body& body) {
  Index i = 0;
  for (; i + P::lanes <= count; i += P::lanes) body.template operator()<P>(i);
  for (; i < count; ++i) body.template operator()<Packed<typename P::Scalar, 1>>(i);
}

template <class P, bool Conjugate>
void product(const Byte* in, const Byte* factors, Byte* out, Index count) {
  for_each_element<P>(count, [&]<class Q>(Index i) WINGBEAT_LAMBDA {
    const Index offset = i * complex_size<typename P::Scalar>;
    const Q x = Q::load(in + offset);
    ((Conjugate ? conj(x) : x) * TwiddleOf<Q>::load(factors + offset)).store(out + offset);
  });
}

template <class P>
void real_product(const Byte* in, const Byte* factors, Byte* out, Index count) {
  for_each_element<P>(count, [&]<class Q>(Index i) WINGBEAT_LAMBDA {
    const Index offset = i * complex_size<typename P::Scalar>;
    const auto x = read<typename Q::Reals>(in + offset / 2);
    Q{Q::zip(x, x).v * Q::load(factors + offset).v}.store(out + offset);
  });
}

template <class P>
void mirror_product(const Byte* in, const Byte* direct, const Byte* crossed, Byte* out,
                    Index count) {
  constexpr Index size = complex_size<typename P::Scalar>;
  for_each_element<P>(count, [&]<class Q>(Index k) WINGBEAT_LAMBDA {
    const Q mirror = conj(reversed(Q::load(in + (count - k - (Q::lanes - 1)) * size)));
    (Q::load(in + k * size) * TwiddleOf<Q>::load(direct + k * size) +
     mirror * TwiddleOf<Q>::load(crossed + k * size))
        .store(out + k * size);
  });
}

template <class P>
void rader_load(const RaderRows& shape, const Byte* in, Index leg, Byte* tile) {
  const RaderRows rows = shape;
  Index q = 0;
  for (; q < rows.prime - 1; ++q) {
    P::load(in + rows.legs[q] * leg).store(tile + rows.input_slots[q] * P::bytes);
  }
  for (; q < rows.length; ++q) P{}.store(tile + rows.input_slots[q] * P::bytes);
}

template <class P>
void rader_product(const RaderRows& shape, const Byte* from, Byte* to, const Byte* in, Byte* out,
                   double scale) {
  using T = typename P::Scalar;
  const RaderRows rows = shape;
  const auto term = [&](Index k) WINGBEAT_LAMBDA {
    return P::load(from + rows.output_slots[k] * P::bytes) *
           TwiddleOf<P>::broadcast(rows.spectrum + k * complex_size<T>);
  };
  // Input 0 enters every output alike, so it joins the convolution's constant term.
  const P first = P::load(in);
  ((first + P::load(from)) * static_cast<T>(scale)).store(out);
  (term(0) + first * static_cast<T>(scale)).store(to);
  for (Index k = 1; k < rows.length; ++k) term(k).store(to + rows.input_slots[k] * P::bytes);
}

template <class P>
void rader_store(const RaderRows& shape, const Byte* tile, const Byte* twiddles, Byte* out,
                 Index leg) {
  const RaderRows rows = shape;
  for (Index q = 0; q < rows.prime - 1; ++q) {
    const Index k = rows.legs[q];
    P x = P::load(tile + rows.output_slots[q] * P::bytes);
    if (twiddles != nullptr) {
      x = x * TwiddleOf<P>::broadcast(twiddles + (k - 1) * complex_size<typename P::Scalar>);
    }
    x.store(out + k * leg);
  }
}

template <class P>
void add(Kernels& kernels) {
  kernels.product = product<P, false>;
  kernels.conjugate_product = product<P, true>;
  kernels.real_product = real_product<P>;
  kernels.mirror_product = mirror_product<P>;
  kernels.rader_load = rader_load<P>;
  kernels.rader_product = rader_product<P>;
  kernels.rader_store = rader_store<P>;
}

}  // namespace

void add_products(Kernels& f32, Kernels& f64) {
  add<Packed<float>>(f32);
  add<Packed<double>>(f64);
}

}  // namespace wingbeat::cpu::WINGBEAT_TARGET

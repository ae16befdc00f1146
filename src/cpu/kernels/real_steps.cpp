// The operators that make real transforms out of complex ones of half the size (Cooley, Lewis and
// Welch 1970).

#include "cpu/kernels/families.hpp"
#include "cpu/kernels/mirror.hpp"

namespace wingbeat::cpu::WINGBEAT_TARGET {
namespace {

template <class P, bool Factored>
WINGBEAT_INLINE void mirror_range(const Mirror& mirror, const Byte* in, Byte* out) {
  using T = typename P::Scalar;
  constexpr Index size = complex_size<T>;
  const Index half = mirror.half_length;
  const Index last = mirror.last;
  const Index first = mirror.first;
  const Byte* twiddles = mirror.twiddles;
  const Byte* factor = mirror.factor;
  const auto scale = static_cast<T>(mirror.scale);

  // As `mirror_pair`, with the last conjugate folded into the signs of a product.
  const auto pair = [&]<class Q>(Index k, Q front, Q back) WINGBEAT_LAMBDA {
    const Q sum = front + conj(back);
    Q odd = (front - conj(back)) * TwiddleOf<Q>::load(twiddles + (k - first) * size);
    if (Factored) odd = odd * TwiddleOf<Q>::broadcast(factor);
    (sum * scale + odd).store(out + k * size);
    return Q{multiply_subtract_add<T, Q::lanes>(sum.v, Q::pairs(scale, -scale), odd.v)};
  };

  // The complex transform has no bin h: it is periodic.
  using One = Packed<T, 1>;
  const bool is_real = first == 0 && mirror.to_real;
  const Byte* edge = in + (first == 0 && !mirror.to_real ? 0 : half - first) * size;
  const auto begin = [&]<class Q>(Q back) WINGBEAT_LAMBDA {
    const Q front = Q::load(in + first * size);
    back = is_real ? pair(first, with_real_first_lane(front), with_real_first_lane(back))
                   : pair(first, front, back);
    if (!is_real) write(out + (half - first) * size, __builtin_shufflevector(back.v, back.v, 0, 1));
    return back;
  };

  // The images of a vector start one bin past a vector of the line. So that loads and stores stay
  // aligned, that bin is carried from each turn to the next.
  const auto below = [&](Index k) WINGBEAT_LAMBDA {
    return P{held(P::load(in + (half - k - P::lanes) * size).v)};
  };
  const Index end = least(last, half / 2 + 1) - P::lanes;
  Index k = first;
  if (k < end) {
    P carried = below(k);
    P done = begin(mirrored(P::broadcast(edge), carried));
#pragma GCC unroll 2
    for (k += P::lanes; k < end; k += P::lanes) {
      const P next = below(k);
      const P back = pair(k, P{held(P::load(in + k * size).v)}, mirrored(carried, next));
      mirrored(back, done).store(out + (half - k) * size);
      carried = next;
      done = back;
    }
    mirrored(carried, done).store(out + (half - k) * size);
  } else {
    begin(One::load(edge));
    ++k;
  }

  const auto step = [&]<class Q>() WINGBEAT_LAMBDA {
    const Index place = (half - k - (Q::lanes - 1)) * size;
    const Q back = pair(k, Q::load(in + k * size), reversed(Q::load(in + place)));
    reversed(back).store(out + place);
  };
  // A vector may overlap its own mirror image, but nothing that is already done.
  for (; k < least(last, (half + 1 - P::lanes) / 2 + 1); k += P::lanes)
    step.template operator()<P>();
  for (; k < last; ++k) step.template operator()<One>();
}

template <class P>
void mirror_line(const Mirror& mirror, const Byte* in, Byte* out) {
  if (mirror.factor == nullptr) {
    mirror_range<P, false>(mirror, in, out);
  } else {
    mirror_range<P, true>(mirror, in, out);
  }
}

template <class P>
void mirror_tile(const Mirror& mirror, const Tile& tile, Index vectors) {
  using T = typename P::Scalar;
  const Index half = mirror.half_length;
  const auto scale = static_cast<T>(mirror.scale);
  const bool to_real = mirror.to_real;
  const Index plane = tile.plane;
  for (Index k = 0; 2 * k <= half; ++k) {
    const auto twiddle = TwiddleOf<P>::broadcast(mirror.twiddles + k * complex_size<T>);
    Byte* low = tile.data + tile.slots[k] * P::bytes;
    Byte* high = tile.data + tile.slots[half - k] * P::bytes;
    for (Index v = 0; v < vectors; ++v, low += plane, high += plane) {
      P front = P::load(low);
      P back = P::load(k == 0 && !to_real ? low : high);
      if (k == 0 && to_real) {
        front = real_part(front);
        back = real_part(back);
      }
      mirror_pair(front, back, scale, [&](P x) WINGBEAT_LAMBDA { return x * twiddle; });
      back.store(high);
      front.store(low);
    }
  }
}

template <class P>
void extend_tile(const Tile& tile, Index vectors) {
  for (Index v = 0; v < vectors; ++v) {
    const auto row = [&](Index k) { return tile.data + v * tile.plane + tile.slots[k] * P::bytes; };
    real_part(P::load(row(0))).store(row(0));
    for (Index k = 1; 2 * k < tile.length; ++k) conj(P::load(row(k))).store(row(tile.length - k));
  }
}

template <class P>
void transpose_real_tile(const Tile& tile, const TransposedStore& store) {
  constexpr int lanes = P::lanes;
  constexpr Index size = complex_size<typename P::Scalar>;
  const Index length = tile.length;
  const Index bins = length / 2 + 1;
  const Slot* slots = tile.slots;
  for (Index v = 0; v < store.vectors; ++v) {
    const Byte* plane = tile.data + v * tile.plane;
    const Byte* twiddles = store.twiddles + v * bins * 2 * P::bytes;
    Byte* out =
        store.out + (2 * v * lanes - (v + 1 == store.vectors ? store.back : 0)) * store.pitch;
    for (Index next = 0; next < bins; next += lanes) {
      const Index k = least(next, bins - lanes);
      P even[lanes];
      P odd[lanes];
      unroll<lanes>([&]<int i>() WINGBEAT_LAMBDA {
        const P front = P::load(plane + slots[k + i] * P::bytes);
        const P back =
            conj(P::load(plane + slots[i == 0 && k == 0 ? 0 : length - k - i] * P::bytes));
        even[i] = (front + back) * TwiddleOf<P>::load(twiddles + 2 * (k + i) * P::bytes);
        odd[i] = (front - back) * TwiddleOf<P>::load(twiddles + (2 * (k + i) + 1) * P::bytes);
      });
      transpose(even);
      transpose(odd);
      const Index pitch = opaque(store.pitch);
      Byte* to = out + next * size;
      unroll<lanes>([&]<int i>() WINGBEAT_LAMBDA {
        even[i].store(to + 2 * i * pitch);
        odd[i].store(to + (2 * i + 1) * pitch);
      });
    }
  }
}

template <class P>
void store_half_spectrum(const Tile& tile, Byte* out, Index row_length, Index column) {
  constexpr Index size = complex_size<typename P::Scalar>;
  const Index rows = tile.length;
  const Index pitch = row_length * size;
  const Byte* data = tile.data;
  const Slot* slots = tile.slots;
  Byte* front = out + column * size;
  Byte* back = out - (column + P::lanes - 1) * size;
  const P top = P::load(data + slots[0] * P::bytes);
  (column == 0 ? with_real_first_lane(top) : top).store(front);
  for (Index k = 1; 2 * k < rows; ++k) {
    reversed(conj(P::load(data + slots[rows - k] * P::bytes))).store(back + k * pitch);
    P::load(data + slots[k] * P::bytes).store(front + k * pitch);
  }
}

template <class P>
void hartley(const Byte* bins, Byte* out, Index length, int sign) {
  using T = typename P::Scalar;
  constexpr Index real = sizeof(T);
  const auto factor = static_cast<T>(sign);
  const auto step = [&]<class Q>(Index k) WINGBEAT_LAMBDA {
    const Q bin = Q::load(bins + k * complex_size<T>);
    const Q mirror = reversed(bin);
    write(out + k * real, bin.real_parts() + bin.imaginary_parts() * factor);
    write(out + (length - k - (Q::lanes - 1)) * real,
          mirror.real_parts() - mirror.imaginary_parts() * factor);
  };
  write(out, read<T>(bins));
  const Index half = length / 2;
  if (half < P::lanes) {
    for (Index k = 1; k <= half; ++k) step.template operator()<Packed<T, 1>>(k);
  } else {
    for (Index k = 0; k < half; k += P::lanes) {
      step.template operator()<P>(1 + least(k, half - P::lanes));
    }
  }
}

template <class P>
void add(Kernels& kernels) {
  kernels.mirror_line = mirror_line<P>;
  kernels.mirror_tile = mirror_tile<P>;
  kernels.extend_tile = extend_tile<P>;
  kernels.transpose_real_tile = transpose_real_tile<P>;
  kernels.store_half_spectrum = store_half_spectrum<P>;
  kernels.hartley = hartley<P>;
}

}  // namespace

void add_real_steps(Kernels& f32, Kernels& f64) {
  add<Packed<float>>(f32);
  add<Packed<double>>(f64);
}

}  // namespace wingbeat::cpu::WINGBEAT_TARGET

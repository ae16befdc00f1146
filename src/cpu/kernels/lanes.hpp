#pragma once

#include "cpu/kernels/vector.hpp"

namespace wingbeat::cpu::WINGBEAT_TARGET {

/// A line for each lane of a vector. Spare lanes load the last line again, and are stored on it
/// before its own lane is.
template <class P>
struct Lanes {
  using One = Packed<typename P::Scalar, 1>;
  static constexpr int lanes = P::lanes;

  WINGBEAT_INLINE Lanes(Index distance, Index count) {
    unroll<lanes>(
        [&]<int l>() WINGBEAT_LAMBDA { offsets[l] = l == 0 ? 0 : least(l, count - 1) * distance; });
  }

  /// One element of each line.
  WINGBEAT_INLINE P gather(const Byte* from) const {
#if defined(__AVX512F__)
    // A masked load needs no shuffle.
    if constexpr (One::bytes == 16) {
      __m512 all = _mm512_maskz_broadcast_f32x4(0xffff, read<__m128>(from));
      unroll<lanes - 1>([&]<int l>() WINGBEAT_LAMBDA {
        all = _mm512_mask_broadcast_f32x4(all, 0xf0 << 4 * l, read<__m128>(from + offsets[l + 1]));
      });
      return {typename P::Vector(all)};
    }
#endif
    return {gather<0, lanes>(from)};
  }

  WINGBEAT_INLINE void scatter(P x, Byte* to) const {
    unroll<lanes>([&]<int from_last>() WINGBEAT_LAMBDA {
      constexpr int l = lanes - 1 - from_last;
      lane<l>(x).store(to + offsets[l]);
    });
  }

  /// As many elements of each line as there are lanes, one element in each vector.
  WINGBEAT_INLINE void load_square(const Byte* from, P* square) const {
    unroll<lanes>([&]<int l>() WINGBEAT_LAMBDA { square[l] = P::load(from + offsets[l]); });
    transpose(square);
  }

  WINGBEAT_INLINE void store_square(P* square, Byte* to) const {
    transpose(square);
    unroll<lanes>([&]<int from_last>() WINGBEAT_LAMBDA {
      constexpr int l = lanes - 1 - from_last;
      square[l].store(to + offsets[l]);
    });
  }

  Index offsets[lanes];

 private:
  template <int Lane>
  static WINGBEAT_INLINE One lane(P x) {
#if defined(__AVX2__)
    // The store unit extracts for free, but compilers shuffle first.
    if constexpr (One::bytes == 16 && Lane > 0) {
#if defined(__AVX512F__)
      return {typename One::Vector(_mm512_maskz_extractf32x4_ps(0xf, __m512(x.v), Lane))};
#else
      return {_mm256_extractf128_pd(x.v, Lane)};
#endif
    }
#endif
    return {__builtin_shufflevector(x.v, x.v, 2 * Lane, 2 * Lane + 1)};
  }

  template <class Half, int... I>
  static WINGBEAT_INLINE auto join(Half low, Half high, Indices<I...> /*each*/) {
    return __builtin_shufflevector(low, high, I...);
  }

  template <int First, int Count>
  WINGBEAT_INLINE auto gather(const Byte* from) const {
    if constexpr (Count == 1) {
      return One::load(from + offsets[First]).v;
    } else {
      return join(gather<First, Count / 2>(from), gather<First + Count / 2, Count / 2>(from),
                  Each<2 * Count>{});
    }
  }
};

}  // namespace wingbeat::cpu::WINGBEAT_TARGET

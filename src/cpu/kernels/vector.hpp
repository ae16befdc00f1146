#pragma once

#if defined(__AVX2__)
#include <immintrin.h>
#endif

#include <wingbeat/kernel/detail/roots.hpp>
#include <wingbeat/kernel/detail/unroll.hpp>

#include "cpu/kernels/table.hpp"

// Vectors of interleaved complex numbers. They load from and store to users' arrays as they are, so
// one kernel serves as first, middle or last stage, and a butterfly needs half the registers that
// split parts would.

namespace wingbeat::cpu::WINGBEAT_TARGET {

namespace shared = kernel::detail;
using shared::Indices;
using shared::unroll;

#if defined(__AVX512F__)
inline constexpr int register_bytes = 64;
#elif defined(__AVX2__)
inline constexpr int register_bytes = 32;
#else
inline constexpr int register_bytes = 16;
#endif

#if defined(__AVX512F__) || defined(__aarch64__)
inline constexpr int register_count = 32;
#else
inline constexpr int register_count = 16;
#endif

template <class T>
inline constexpr Index complex_size = 2 * sizeof(T);

template <class T>
inline constexpr int full_lanes = register_bytes / complex_size<T>;

template <class T, int Count>
struct VectorOf {
  // NOLINTNEXTLINE(modernize-use-using): g++ drops a dependent attribute from an alias.
  typedef T Type __attribute__((vector_size(Count * sizeof(T))));
};

template <int Count>
using Each = typename shared::CountTo<Count>::Type;

/// Hides a value from the optimiser. Applied to a stride in a loop, it keeps the compiler from
/// holding every multiple of the stride on the stack.
template <class T>
WINGBEAT_INLINE T opaque(T value) {
  asm volatile("" : "+r"(value));
  return value;
}

/// Keeps a vector in a register, where the compiler would load it again for each use.
template <class V>
WINGBEAT_INLINE V held(V vector) {
#if defined(__AVX2__)
  asm("" : "+v"(vector));
#endif
  return vector;
}

template <class T>
WINGBEAT_INLINE T read(const Byte* from) {
  T value;
  __builtin_memcpy(&value, from, sizeof(T));
  return value;
}

template <class T>
WINGBEAT_INLINE void write(Byte* to, const T& value) {
  __builtin_memcpy(to, &value, sizeof(T));
}

WINGBEAT_INLINE Index least(Index a, Index b) { return a < b ? a : b; }

/// Element i of the result is element `Pick::from(i, count)` of a followed by b.
template <class Pick, class V, int... I>
WINGBEAT_INLINE V shuffle(V a, V b, Indices<I...> /*each*/) {
  return __builtin_shufflevector(a, b, Pick::from(I, int{sizeof...(I)})...);
}

template <class Pick, class V>
WINGBEAT_INLINE V shuffle(V a, V b) {
  return shuffle<Pick>(a, b, Each<sizeof(V) / sizeof(a[0])>{});
}

// clang-format off
namespace pick {
struct Swapped { static constexpr int from(int i, int /*n*/) { return i ^ 1; } };
/// (a.re, b.re) and (a.im, b.im) in each lane.
struct Reals { static constexpr int from(int i, int n) { return i % 2 * n + (i & ~1); } };
struct Imaginaries { static constexpr int from(int i, int n) { return i % 2 * n + (i | 1); } };
struct RealTwice { static constexpr int from(int i, int /*n*/) { return i & ~1; } };
struct ImaginaryTwice { static constexpr int from(int i, int /*n*/) { return i | 1; } };
struct Reversed { static constexpr int from(int i, int n) { return (n - 1 - i) ^ 1; } };
struct Mirrored { static constexpr int from(int i, int n) { return i < 2 ? i : (2 * n + 1 - i) ^ 1; } };
/// Every other block of `Size` elements.
template <int Size> struct EvenBlocks { static constexpr int from(int i, int /*n*/) { return i / Size * 2 * Size + i % Size; } };
template <int Size> struct OddBlocks { static constexpr int from(int i, int n) { return EvenBlocks<Size>::from(i, n) + Size; } };
}  // namespace pick
// clang-format on

/// L complex numbers, with the interface that the shared butterflies ask for.
template <class T, int L = full_lanes<T>>
struct Packed {
  using Scalar = T;
  using Vector = typename VectorOf<T, 2 * L>::Type;
  using Reals = typename VectorOf<T, L>::Type;
  static constexpr int lanes = L;
  static constexpr Index bytes = L * complex_size<T>;

  Vector v;

  static WINGBEAT_INLINE Packed load(const Byte* from) { return {read<Vector>(from)}; }
  WINGBEAT_INLINE void store(Byte* to) const { write(to, v); }

  /// (re, im) in every lane.
  static WINGBEAT_INLINE Vector pairs(T re, T im) { return pairs(re, im, Each<2 * L>{}); }
  static WINGBEAT_INLINE Vector splat(T value) { return value - Vector{}; }

  /// One complex number from memory, in every lane.
  static WINGBEAT_INLINE Packed broadcast(const Byte* from) {
    if constexpr (L == 1) {
      return load(from);
    } else if constexpr (sizeof(T) == sizeof(float)) {
      return {Vector(Packed<double, L / 2>::splat(read<double>(from)))};
    } else {
#if defined(__AVX512F__)
      if constexpr (L == 4)
        return {Vector(_mm512_maskz_broadcast_f32x4(0xffff, read<__m128>(from)))};
#endif
      return {repeat(Packed<T, 1>::load(from).v, Each<2 * L>{})};
    }
  }

  /// L real and L imaginary parts from two arrays.
  static WINGBEAT_INLINE Packed zip(Reals re, Reals im) { return {zip(re, im, Each<2 * L>{})}; }
  WINGBEAT_INLINE Reals real_parts() const { return part<0>(Each<L>{}); }
  WINGBEAT_INLINE Reals imaginary_parts() const { return part<1>(Each<L>{}); }

  WINGBEAT_INLINE Vector swapped() const { return shuffle<pick::Swapped>(v, v); }

  friend WINGBEAT_INLINE Packed operator+(Packed a, Packed b) { return {a.v + b.v}; }
  friend WINGBEAT_INLINE Packed operator-(Packed a, Packed b) { return {a.v - b.v}; }
  friend WINGBEAT_INLINE Packed operator-(Packed a) { return {-a.v}; }
  friend WINGBEAT_INLINE Packed operator*(Packed a, T factor) { return {a.v * factor}; }

  // The products with 1 and -1 are exact, and fuse with the sums around them.
  friend WINGBEAT_INLINE Packed conj(Packed a) { return {a.v * pairs(1, -1)}; }
  friend WINGBEAT_INLINE Packed times_i(Packed a) { return {a.swapped() * pairs(-1, 1)}; }
  friend WINGBEAT_INLINE Packed plus_i(Packed a, Packed b) { return a + times_i(b); }
  friend WINGBEAT_INLINE Packed minus_i(Packed a, Packed b) { return a - times_i(b); }

 private:
  template <int... I>
  static WINGBEAT_INLINE Vector pairs(T re, T im, Indices<I...> /*each*/) {
    return Vector{(I % 2 == 0 ? re : im)...};
  }
  template <class One, int... I>
  static WINGBEAT_INLINE Vector repeat(One one, Indices<I...> /*each*/) {
    return __builtin_shufflevector(one, one, (I % 2)...);
  }
  template <int... I>
  static WINGBEAT_INLINE Vector zip(Reals re, Reals im, Indices<I...> /*each*/) {
    return Vector{(I % 2 == 0 ? re[I / 2] : im[I / 2])...};
  }
  template <int Part, int... I>
  WINGBEAT_INLINE Reals part(Indices<I...> /*each*/) const {
    return __builtin_shufflevector(v, v, (2 * I + Part)...);
  }
};

/// a b - c in the real parts and a b + c in the imaginary ones.
template <class T, int L, class V>
WINGBEAT_INLINE V multiply_subtract_add(V a, V b, V c) {
  [[maybe_unused]] constexpr bool single = sizeof(T) == sizeof(float);
#if defined(__AVX512F__)
  if constexpr (sizeof(V) == 64 && single) return _mm512_fmaddsub_ps(a, b, c);
  if constexpr (sizeof(V) == 64 && !single) return _mm512_fmaddsub_pd(a, b, c);
#endif
#if defined(__AVX2__)
  if constexpr (sizeof(V) == 32 && single) return _mm256_fmaddsub_ps(a, b, c);
  if constexpr (sizeof(V) == 32 && !single) return _mm256_fmaddsub_pd(a, b, c);
  if constexpr (sizeof(V) == 16 && single) return _mm_fmaddsub_ps(a, b, c);
  if constexpr (sizeof(V) == 16 && !single) return _mm_fmaddsub_pd(a, b, c);
#endif
  return a * b + c * Packed<T, L>::pairs(-1, 1);
}

/// A factor with each part in both halves of a lane, ready to multiply by.
template <class T, int L>
struct Twiddle {
  using P = Packed<T, L>;

  typename P::Vector re;
  typename P::Vector im;

  /// One factor for all lanes.
  static WINGBEAT_INLINE Twiddle broadcast(const Byte* from) {
    return {P::splat(read<T>(from)), P::splat(read<T>(from + sizeof(T)))};
  }

  /// A factor for each lane.
  static WINGBEAT_INLINE Twiddle load(const Byte* from) {
    const auto w = P::load(from).v;
    Twiddle twiddle{shuffle<pick::RealTwice>(w, w), shuffle<pick::ImaginaryTwice>(w, w)};
#if defined(__AVX2__)
    // The load unit duplicates for free, but compilers load once and shuffle twice.
    if constexpr (P::bytes >= 32) {
      using Raw = const char[P::bytes];
      Raw& raw = *reinterpret_cast<Raw*>(from);
      if constexpr (sizeof(T) == sizeof(float)) {
        asm("vmovsldup %1, %0" : "=v"(twiddle.re) : "m"(raw));
        asm("vmovshdup %1, %0" : "=v"(twiddle.im) : "m"(raw));
      } else {
        asm("vmovddup %1, %0" : "=v"(twiddle.re) : "m"(raw));
      }
    }
#endif
    return twiddle;
  }

  friend WINGBEAT_INLINE P operator*(P x, const Twiddle& w) {
    return {multiply_subtract_add<T, L>(x.v, w.re, x.swapped() * w.im)};
  }
};

template <class P>
using TwiddleOf = Twiddle<typename P::Scalar, P::lanes>;

/// The shared `rotate`, with the sign of the swapped term folded into its constant.
template <int K, int N, class T, int L>
requires(8 * K % N != 0) WINGBEAT_INLINE Packed<T, L> rotate(const Packed<T, L>& x) {
  using P = Packed<T, L>;
  using A = shared::Angle<T, (K % N + N) % N, N>;
  if constexpr (A::near_real_axis) {
    return {(x.v + x.swapped() * P::pairs(-A::slope, A::slope)) * A::cos};
  } else {
    return {(x.swapped() + x.v * P::pairs(-A::slope, A::slope)) * P::pairs(-A::sin, A::sin)};
  }
}

template <class P>
WINGBEAT_INLINE P reversed(P a) {
#if defined(__AVX2__) && !defined(__AVX512F__)
  // Compilers choose a full permutation, which takes AMD's cores two to three times as long.
  if constexpr (P::bytes == 32) {
    auto words = __m256d(a.v);
    asm("vperm2f128 $1, %1, %1, %0" : "=x"(words) : "x"(words));
    return {typename P::Vector(P::lanes == 2 ? words : _mm256_permute_pd(words, 5))};
  }
#endif
  return {shuffle<pick::Reversed>(a.v, a.v)};
}

/// Lane 0 of a, then the lanes of b from the last down to lane 1.
template <class P>
WINGBEAT_INLINE P mirrored(P a, P b) {
#if defined(__AVX2__)
  // Compilers move lanes between the halves of a vector more often than this, which is slow.
  if constexpr (P::bytes == 32) {
    auto words = held(_mm256_blend_pd(__m256d(b.v), __m256d(a.v), P::lanes == 2 ? 3 : 1));
    if constexpr (P::lanes == 4)
      words =
          _mm256_blend_pd(words, held(_mm256_permute2f128_pd(__m256d(b.v), __m256d(b.v), 1)), 10);
    return {typename P::Vector(words)};
  }
#endif
  return {shuffle<pick::Mirrored>(a.v, b.v)};
}

template <class P>
WINGBEAT_INLINE P real_part(P a) {
  return {shuffle<pick::Reals>(a.v, P{}.v)};
}

/// `a` with the imaginary part of lane 0 cleared, whatever it held.
template <class P>
WINGBEAT_INLINE P with_real_first_lane(P a) {
  a.v[1] = 0;
  return a;
}

/// Transposes a square whose rows are vectors, and whose elements are `Width` lanes each.
template <int Width = 1, class P>
WINGBEAT_INLINE void transpose([[maybe_unused]] P* rows) {
  if constexpr (P::lanes > 1) {
    // Pairs of floats move as doubles, first within blocks of 16 bytes or more and then block by
    // block.
    using Words = typename VectorOf<double, P::bytes / sizeof(double)>::Type;
    constexpr int element = Width * complex_size<typename P::Scalar> / sizeof(double);
    constexpr int block = element < 2 ? 2 : element;
    constexpr int blocks = P::bytes / sizeof(double) / block;
    constexpr int per_block = block / element;
    Words w[per_block][blocks];
    unroll<blocks>([&]<int b>() WINGBEAT_LAMBDA {
      if constexpr (per_block == 2) {
        w[0][b] = shuffle<pick::Reals>(Words(rows[2 * b].v), Words(rows[2 * b + 1].v));
        w[1][b] = shuffle<pick::Imaginaries>(Words(rows[2 * b].v), Words(rows[2 * b + 1].v));
      } else {
        w[0][b] = Words(rows[b].v);
      }
    });
    unroll<per_block>([&]<int e>() WINGBEAT_LAMBDA {
      unroll<blocks / 2>([&]<int round>() WINGBEAT_LAMBDA {
        Words next[blocks];
        unroll<blocks / 2>([&]<int b>() WINGBEAT_LAMBDA {
          next[b] = shuffle<pick::EvenBlocks<block>>(w[e][2 * b], w[e][2 * b + 1]);
          next[b + blocks / 2] = shuffle<pick::OddBlocks<block>>(w[e][2 * b], w[e][2 * b + 1]);
        });
        unroll<blocks>([&]<int b>() WINGBEAT_LAMBDA { w[e][b] = next[b]; });
      });
      unroll<blocks>([&]<int b>() WINGBEAT_LAMBDA {
        rows[per_block * b + e].v = typename P::Vector(w[e][b]);
      });
    });
  }
}

/// The first `reals` parts of a vector, and zeros. Memory past them is not touched.
template <class P>
WINGBEAT_INLINE P load_first(const Byte* from, Index reals) {
  using Vector = typename P::Vector;
  const auto words = static_cast<int>(reals * Index{sizeof(typename P::Scalar) / 4});
#if defined(__AVX512F__)
  return {Vector(_mm512_maskz_loadu_ps(static_cast<__mmask16>((1U << words) - 1), from))};
#elif defined(__AVX2__)
  const __m256i mask =
      _mm256_cmpgt_epi32(_mm256_set1_epi32(words), _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
  return {Vector(_mm256_maskload_ps(reinterpret_cast<const float*>(from), mask))};
#else
  typename VectorOf<float, 4>::Type part{};
  for (Index i = 0; i < words; ++i) part[i] = read<float>(from + 4 * i);
  return {Vector(part)};
#endif
}

template <class P>
WINGBEAT_INLINE void store_first(P a, Byte* to, Index reals) {
  const auto words = static_cast<int>(reals * Index{sizeof(typename P::Scalar) / 4});
#if defined(__AVX512F__)
  _mm512_mask_storeu_ps(to, static_cast<__mmask16>((1U << words) - 1), __m512(a.v));
#else
  // AVX2's masked store is very slow on AMD processors.
  const Byte* from = reinterpret_cast<const Byte*>(&a);
  Index done = 0;
  unroll<4>([&]<int i>() WINGBEAT_LAMBDA {
    constexpr Index piece = P::bytes >> i;
    if constexpr (piece >= 4) {
      if ((4 * words & piece) == 0) return;
      __builtin_memcpy(to + done, from + done, piece);
      done += piece;
    }
  });
#endif
}

}  // namespace wingbeat::cpu::WINGBEAT_TARGET

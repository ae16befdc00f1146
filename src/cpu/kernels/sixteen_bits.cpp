// Runs of IEEE halves and of bfloat16, to and from floats.

#include <wingbeat/kernel/detail/sixteen_bits.hpp>

#include "cpu/kernels/families.hpp"
#include "cpu/kernels/vector.hpp"

namespace wingbeat::cpu::WINGBEAT_TARGET {
namespace {

using Bits = std::uint16_t;

template <bool Brain>
void widen(const Bits* from, float* to, Index count) {
  Index done = 0;
#if defined(__F16C__)
  for (; !Brain && done + 8 <= count; done += 8) {
    _mm256_storeu_ps(to + done,
                     _mm256_cvtph_ps(read<__m128i>(reinterpret_cast<const Byte*>(from + done))));
  }
#endif
#pragma omp simd
  for (Index i = done; i < count; ++i) to[i] = shared::widen_bits<Brain>(from[i]);
}

template <bool Brain>
void narrow(const float* from, Bits* to, Index count) {
  Index done = 0;
#if defined(__F16C__)
  for (; !Brain && done + 8 <= count; done += 8) {
    write(reinterpret_cast<Byte*>(to + done),
          _mm256_cvtps_ph(_mm256_loadu_ps(from + done), _MM_FROUND_TO_NEAREST_INT));
  }
#endif
#pragma omp simd
  for (Index i = done; i < count; ++i) to[i] = shared::narrow_to_bits<Brain>(from[i]);
}

}  // namespace

void add_sixteen_bits(Kernels& f32) {
  f32.half = {widen<false>, narrow<false>};
  f32.bfloat16 = {widen<true>, narrow<true>};
}

}  // namespace wingbeat::cpu::WINGBEAT_TARGET

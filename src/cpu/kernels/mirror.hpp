#pragma once

#include "cpu/kernels/vector.hpp"

namespace wingbeat::cpu::WINGBEAT_TARGET {

/// Replaces bins k and h - k. The twiddle holds the scale too.
template <class P, class Rotate>
WINGBEAT_INLINE void mirror_pair(P& front, P& back, typename P::Scalar scale,
                                 const Rotate& rotate) {
  const P mirror = conj(back);
  const P even = (front + mirror) * scale;
  const P odd = rotate(front - mirror);
  front = even + odd;
  back = conj(even - odd);
}

}  // namespace wingbeat::cpu::WINGBEAT_TARGET

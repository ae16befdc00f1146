#pragma once

#include "complex.hpp"
#include "tile.hpp"

namespace wingbeat::kernel::detail {

/// Names the element that a load or a store is asked for.
///
/// Its index on each axis is `base + step`. The elements of a butterfly share a base, and the rest
/// is constant once the code is unrolled: so an address is one register and an immediate offset,
/// and most tests of an index cost nothing.
template <class Index = int>
struct Element {
  int line = 0;
  Index base[max_axes] = {};
  Index step[max_axes] = {};
  /// The base is below this.
  Index span[max_axes] = {};
  /// Counts a thread's elements, in rising order of index.
  int slot = 0;
  /// Complex numbers in memory are aligned to their whole size.
  bool aligned = true;
  /// In the spectrum of real data: the conjugate element is computed too.
  bool twin_is_computed = false;

  WINGBEAT_INLINE Index index(int axis = 0) const { return base[axis] + step[axis]; }

  /// Whether the index on axis 0 is below `limit`.
  WINGBEAT_INLINE bool below(Index limit) const {
    return step[0] + span[0] <= limit || (step[0] < limit && base[0] < limit - step[0]);
  }
  /// Whether the index on axis 0 is `value`.
  WINGBEAT_INLINE bool is(Index value) const {
    return step[0] <= value && value < step[0] + span[0] && base[0] == value - step[0];
  }
  /// The element of the same line that has another index on axis 0.
  WINGBEAT_INLINE Element at(Index other) const {
    Element result = *this;
    result.base[0] = other;
    result.step[0] = 0;
    return result;
  }
};

/// A complex number that moves in one instruction.
template <class Real>
struct alignas(2 * sizeof(Real)) Pair {
  Real re;
  Real im;
};

template <class Real>
WINGBEAT_INLINE Complex<Real> read_pair(const Pair<Real>* address) {
  const Pair<Real> pair = *address;
  return {pair.re, pair.im};
}

template <class Real>
WINGBEAT_INLINE void write_pair(Pair<Real>* address, const Complex<Real>& value) {
  *address = Pair<Real>{value.re, value.im};
}

}  // namespace wingbeat::kernel::detail

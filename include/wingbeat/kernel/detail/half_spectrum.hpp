#pragma once

#include "element.hpp"

// A real tile computes one of each pair of conjugate bins, but not always the one that users keep,
// whose index on axis 0 is at most half its length. These functions go between the two.

namespace wingbeat::kernel::detail {

template <long long N0, long long N1 = 1, long long N2 = 1>
struct HalfSpectrum {
  static constexpr bool one_axis = N1 * N2 == 1;

  /// The element whose every index is negated.
  template <class Index>
  static WINGBEAT_INLINE Element<Index> twin(Element<Index> element) {
    const Index lengths[max_axes] = {N0, N1, N2};
    WINGBEAT_UNROLL
    for (int axis = 0; axis < max_axes; ++axis) {
      const bool zero = element.step[axis] == 0 && element.base[axis] == 0;
      element.base[axis] = zero ? 0 : lengths[axis] - element.base[axis];
      element.step[axis] = -element.step[axis];
    }
    return element;
  }

  /// Whether the element and its twin are both kept.
  template <class Index>
  static WINGBEAT_INLINE bool on_edge(const Element<Index>& element) {
    return element.is(0) || (N0 % 2 == 0 && element.is(N0 / 2));
  }

  template <class Index, class Real, class Store>
  static WINGBEAT_DEVICE void store(const Element<Index>& element, Complex<Real> value,
                                    const Store& store_kept) {
    const bool kept = element.below(N0 / 2 + 1);
    if (one_axis && on_edge(element)) value.im = 0;
    if (kept) store_kept(element, value);
    if (!element.twin_is_computed && (!kept || (!one_axis && on_edge(element)))) {
      store_kept(twin(element), conj(value));
    }
  }

  /// Twins that are both kept may disagree, and NumPy's inverse is that of their mean. If both are
  /// computed, their difference ends in imaginary parts that the real butterflies never read. For
  /// the others, see `TileIo::averages_edges`.
  template <class Index, class Load>
  static WINGBEAT_DEVICE auto load(const Element<Index>& element, const Load& load_kept) {
    const bool kept = element.below(N0 / 2 + 1);
    auto value = load_kept(kept ? element : twin(element));
    if (!kept) value.im = -value.im;
    if (one_axis && on_edge(element)) value.im = 0;
    return value;
  }
};

}  // namespace wingbeat::kernel::detail

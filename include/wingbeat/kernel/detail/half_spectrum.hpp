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

  template <class Index, class Load>
  static WINGBEAT_DEVICE auto load(const Element<Index>& element, const Load& load_kept) {
    const auto value = load_one(element, load_kept);
    return !one_axis && on_edge(element) ? mean_with_twin(element, value, load_kept) : value;
  }

  /// The first half of `load`, which is all of it with one axis.
  template <class Index, class Load>
  static WINGBEAT_DEVICE auto load_one(const Element<Index>& element, const Load& load_kept) {
    const bool kept = element.below(N0 / 2 + 1);
    auto value = load_kept(kept ? element : twin(element));
    if (!kept) value.im = -value.im;
    if (one_axis && on_edge(element)) value.im = 0;
    return value;
  }

  /// Twins that are both kept may disagree. NumPy's inverse is that of their mean.
  template <class Index, class Real, class Load>
  static WINGBEAT_DEVICE Complex<Real> mean_with_twin(const Element<Index>& element,
                                                      const Complex<Real>& value,
                                                      const Load& load_kept) {
    const Element<Index> other = twin(element);
    Complex<Real> mean = (value + conj(load_kept(other))) * Real{0.5};
    if (other.index(1) == element.index(1) && other.index(2) == element.index(2)) mean.im = 0;
    return mean;
  }
};

}  // namespace wingbeat::kernel::detail

#pragma once

// Cosine and sine transforms in one line, named as in SciPy. Like those of fft.hpp, each takes a
// contiguous range in host memory, uses a cached plan, and returns a new vector.

#include <iterator>
#include <utility>
#include <vector>

#include <wingbeat/fft.hpp>

namespace wingbeat {

namespace detail {

/// `first` is `dct1` or `dst1`, and `type` counts from it.
template <Real T>
WINGBEAT_API std::vector<T> trigonometric(RealKind first, int type, Direction direction,
                                          const View& input, std::vector<Extent> shape,
                                          const FftOptions& options);

}  // namespace detail

/// The transform of type 1 to 4 over every axis of a row-major array.
template <RealRange Range>
auto dctn(const Range& input, std::vector<Extent> shape, int type = 2,
          const FftOptions& options = {}) {
  return detail::trigonometric<RangeElement<const Range>>(RealKind::dct1, type, Direction::forward,
                                                          input, std::move(shape), options);
}

template <RealRange Range>
auto idctn(const Range& input, std::vector<Extent> shape, int type = 2,
           const FftOptions& options = {}) {
  return detail::trigonometric<RangeElement<const Range>>(RealKind::dct1, type, Direction::inverse,
                                                          input, std::move(shape), options);
}

template <RealRange Range>
auto dstn(const Range& input, std::vector<Extent> shape, int type = 2,
          const FftOptions& options = {}) {
  return detail::trigonometric<RangeElement<const Range>>(RealKind::dst1, type, Direction::forward,
                                                          input, std::move(shape), options);
}

template <RealRange Range>
auto idstn(const Range& input, std::vector<Extent> shape, int type = 2,
           const FftOptions& options = {}) {
  return detail::trigonometric<RangeElement<const Range>>(RealKind::dst1, type, Direction::inverse,
                                                          input, std::move(shape), options);
}

template <RealRange Range>
auto dct(const Range& input, int type = 2, const FftOptions& options = {}) {
  return dctn(input, {std::ssize(input)}, type, options);
}

template <RealRange Range>
auto idct(const Range& input, int type = 2, const FftOptions& options = {}) {
  return idctn(input, {std::ssize(input)}, type, options);
}

template <RealRange Range>
auto dst(const Range& input, int type = 2, const FftOptions& options = {}) {
  return dstn(input, {std::ssize(input)}, type, options);
}

template <RealRange Range>
auto idst(const Range& input, int type = 2, const FftOptions& options = {}) {
  return idstn(input, {std::ssize(input)}, type, options);
}

}  // namespace wingbeat

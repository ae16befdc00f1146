#pragma once

// Transforms in one line, named as in NumPy. Each takes a contiguous range in host memory, uses a
// cached plan, and returns a new vector in the precision of its input.

#include <complex>
#include <cstddef>
#include <iterator>
#include <utility>
#include <vector>

#include <wingbeat/device.hpp>
#include <wingbeat/problem.hpp>
#include <wingbeat/view.hpp>

namespace wingbeat {

struct FftOptions {
  Norm norm = Norm::backward;
  Device device = Device::cpu();
  /// As in `PlanOptions`.
  int threads = 0;
};

template <class Range>
concept RealRange = ElementRange<Range> && Real<RangeElement<Range>>;

template <class Range>
concept ComplexRange = ElementRange<Range> && !RealRange<Range>;

namespace detail {

template <class Range>
using RealOf = decltype(std::real(std::declval<RangeElement<const Range>>()));

/// Transforms all of `input`, whose size must be that of `shape`.
template <class Output>
WINGBEAT_API std::vector<Output> transform(Kind kind, Direction direction, const View& input,
                                           std::vector<Extent> shape, const FftOptions& options);

template <class Range>
std::vector<std::complex<RealOf<Range>>> c2c(Direction direction, const Range& input,
                                             std::vector<Extent> shape, const FftOptions& options) {
  using Complex = std::complex<RealOf<Range>>;
  if constexpr (RealRange<const Range>) {
    const std::vector<Complex> widened(std::data(input), std::data(input) + std::size(input));
    return transform<Complex>(Kind::c2c, direction, widened, std::move(shape), options);
  } else {
    return transform<Complex>(Kind::c2c, direction, input, std::move(shape), options);
  }
}

}  // namespace detail

/// The transform over every axis of a row-major array, real or complex.
template <ElementRange Range>
auto fftn(const Range& input, std::vector<Extent> shape, const FftOptions& options = {}) {
  return detail::c2c(Direction::forward, input, std::move(shape), options);
}

template <ElementRange Range>
auto ifftn(const Range& input, std::vector<Extent> shape, const FftOptions& options = {}) {
  return detail::c2c(Direction::inverse, input, std::move(shape), options);
}

/// The half spectrum of a real array: its last axis keeps n / 2 + 1 bins.
template <RealRange Range>
auto rfftn(const Range& input, std::vector<Extent> shape, const FftOptions& options = {}) {
  return detail::transform<std::complex<detail::RealOf<Range>>>(Kind::r2c, Direction::forward,
                                                                input, std::move(shape), options);
}

/// The inverse of `rfftn`. `shape` is that of the real array.
template <ComplexRange Range>
auto irfftn(const Range& input, std::vector<Extent> shape, const FftOptions& options = {}) {
  return detail::transform<detail::RealOf<Range>>(Kind::c2r, Direction::inverse, input,
                                                  std::move(shape), options);
}

template <ElementRange Range>
auto fft(const Range& input, const FftOptions& options = {}) {
  return fftn(input, {std::ssize(input)}, options);
}

template <ElementRange Range>
auto ifft(const Range& input, const FftOptions& options = {}) {
  return ifftn(input, {std::ssize(input)}, options);
}

template <RealRange Range>
auto rfft(const Range& input, const FftOptions& options = {}) {
  return rfftn(input, {std::ssize(input)}, options);
}

/// The `length` real numbers that have these `length / 2 + 1` bins.
template <ComplexRange Range>
auto irfft(const Range& input, Extent length, const FftOptions& options = {}) {
  return irfftn(input, {length}, options);
}

/// Takes the length to be even: 2 (bins - 1).
template <ComplexRange Range>
auto irfft(const Range& input, const FftOptions& options = {}) {
  return irfft(input, 2 * (std::ssize(input) - 1), options);
}

}  // namespace wingbeat

#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "core/factor.hpp"
#include "gpu/gpu.hpp"
#include "signal/convolution.hpp"

namespace wingbeat::signal::on_gpu {

/// A convolution an axis at a time. The faster axes are padded and transformed, each in one block;
/// the slowest goes there and back, by overlap-save where that pays; and the others come back and
/// are cropped. Only lines that have data, or that are wanted, are transformed or stored. Filters
/// that come with the call go the same way there, without blocks.
///
/// The slowest axis takes a trip each way for each of its factors, but the last goes there and back
/// in one. So its spectrum is never put in order.
///
/// A block of 2 M reals whose ends need not meet is convolved modulo x^2M + 1, as M complex numbers
/// modulo x^M + i. That is the right-angle convolution (Crandall and Fagin 1994). Its bins are
/// those of 4 M points whose index is 1 modulo 4, as if a trip had done a first factor of 4.
class ConvolutionLayout {
 public:
  /// One of the three arrays, by its length on an axis.
  using Side = Extent ConvolutionAxis::*;
  static constexpr Side signal = &ConvolutionAxis::signal;
  static constexpr Side filter = &ConvolutionAxis::filter;
  static constexpr Side output = &ConvolutionAxis::output;

  /// Chooses the blockings, the factors and the chunk, for a workspace of at most so many bytes.
  ConvolutionLayout(const Convolution& convolution, bool filters_come_with_call,
                    const gpu::Limits& limits, std::size_t most_bytes);

  bool is_real(std::size_t axis) const { return axis == 2 && !problem.is_complex(); }
  bool is_right_angle(std::size_t axis) const {
    return axis == slowest && is_real(axis) && blockings[axis].length % 2 == 0 &&
           (problem.mode != ConvolutionMode::circular || blockings[axis].wraps);
  }
  /// The length of the transform.
  Extent points(std::size_t axis) const {
    return blockings[axis].length / (is_right_angle(axis) ? 2 : 1);
  }
  /// The first trip over the axis keeps half of its bins.
  bool is_halved(std::size_t axis) const { return is_real(axis) && !is_right_angle(axis); }
  Extent bins(std::size_t axis) const {
    const Extent first = axis == slowest ? factors.front() : points(axis);
    return is_halved(axis) ? points(axis) / first * core::half_spectrum(first) : points(axis);
  }
  /// The frequency at a place in the slowest axis's spectrum.
  Extent frequency_at(Extent place) const {
    Extent frequency = 0;
    for (std::size_t i = factors.size(); i-- > 1; place /= factors[i]) {
      frequency = frequency * factors[i] + place % factors[i];
    }
    frequency = frequency * factors.front() + place;
    return is_right_angle(slowest) ? 4 * frequency + 1 : frequency;
  }
  /// The rows between trips start on sectors of memory.
  Extent pitch(std::size_t axis) const {
    return axis == 2 && slowest < 2 ? core::round_up(bins(axis), bins(axis) > 64 ? 8 : 4)
                                    : bins(axis);
  }
  /// The elements from one index of an axis to the next, while it is transformed.
  Extent inner(std::size_t axis) const { return axis == 2 ? 1 : pitch(axis + 1) * inner(axis + 1); }
  /// The sets of lines that one array has along an axis.
  Extent outer(std::size_t axis, Side side) const {
    return axis == 0 ? 1 : outer(axis - 1, side) * problem.axes[axis - 1].*side;
  }
  Extent blocks(std::size_t axis, Side side) const {
    return side == filter ? 1 : blockings[axis].blocks;
  }
  /// The same for all the arrays and blocks that are worked on at once.
  Extent lines(std::size_t axis, Side side) const {
    return filters * (side == filter ? 1 : repeats) * outer(axis, side) * blocks(axis, side);
  }

  /// The most complex numbers between two axes, for one filter and so many of its results.
  Extent between_axes(Extent results) const {
    Extent most = 0;
    for (std::size_t a = slowest + 1; a < blockings.size(); ++a) {
      const Extent sets = std::max(results * std::max(outer(a, signal), outer(a, output)),
                                   transforms_filters ? outer(a, filter) : 0);
      most = std::max(most, sets * pitch(a) * inner(a));
    }
    return most;
  }
  /// Those of a filter's spectrum, and those of a signal between the trips of the slowest axis.
  Extent spectrum() const { return bins(slowest) * inner(slowest); }
  Extent between_factors() const {
    return factors.size() > 1 ? blocks(slowest, signal) * spectrum() : 0;
  }

  /// Of one of the faster axes.
  core::Geometry geometry(std::size_t axis, Side side) const {
    const Kind kind = !is_real(axis) ? Kind::c2c : side == output ? Kind::c2r : Kind::r2c;
    core::Geometry made =
        gpu::dense_geometry(kind, side == output ? +1 : -1, precision, lines(axis, side),
                            blockings[axis].length, inner(axis), pitch(axis));
    // The other sign reverses the filter of a correlation.
    if (side == filter && problem.correlates) made.sign = +1;
    return made;
  }

  /// The trips of the slowest axis: there and back for the signals, and there for the filters.
  std::vector<gpu::TripProblem> trips(Side side) const {
    std::vector<gpu::TripProblem> made;
    gpu::NormShares shares(1.0L / static_cast<long double>(points(slowest)), points(slowest));
    for (std::size_t i = 0; i < factors.size(); ++i) {
      gpu::TripProblem& trip = made.emplace_back(factor_trip(i, side));
      if (side != filter) continue;
      trip.sign = trip.full_axis.sign = problem.correlates ? +1 : -1;
      trip.scale = i + 1 == factors.size() ? shares.rest() : shares.factor(factors[i]);
    }
    if (side != filter) {
      if (factors.size() > 1) made.back().output.op = gpu::shared(product_operator());
      for (std::size_t i = factors.size() - 1; i-- > 0;) {
        gpu::TripProblem& trip = made.emplace_back(gpu::transposed(made[i]));
        trip.sign = trip.full_axis.sign = +1;
      }
      made.back().output.place = {core::Buffer::output};
      made.back().output.op = gpu::shared(blocks_operator(slowest, output));
    }
    made.front().input.place = {core::Buffer::input};
    made.front().input.op = gpu::shared(blocks_operator(slowest, side));
    return made;
  }

  gpu::OperatorText blocks_operator(std::size_t axis, Side side) const {
    const auto& [of_input, of_filter, of_output] = problem.types;
    const ElementType type = side == signal ? of_input : side == filter ? of_filter : of_output;
    gpu::OperatorText made = gpu::operator_over(
        gpu::array_operator(precision,
                            is_real(axis) ? core::Storage::real : core::Storage::interleaved,
                            axis == 2 ? stored_type_of(type) : StoredType::native),
        {.kind = gpu::GeneralOperator::Kind::blocks, .block = shape(axis, side)},
        side == output   ? "crop"
        : side == filter ? "pad the filter"
                         : "pad");
    const Blocking& blocking = blockings[axis];
    const Extent held =
        std::min(problem.axes[axis].*side, side == output ? blocking.step : blocking.length);
    made.held = static_cast<double>(held) / static_cast<double>(blocking.length);
    return made;
  }

  const Convolution& problem;
  Precision precision;
  std::size_t slowest;
  bool transforms_filters;
  /// What is worked on at once: these results of each of these filters, a filter at a time, so that
  /// its spectrum stays in the cache.
  Extent filters;
  Extent repeats;
  Blockings blockings;
  /// Of the points of the slowest axis.
  std::vector<int> factors;

 private:
  void choose_slowest(const gpu::Limits& limits, std::size_t most_bytes);
  void choose_chunk(std::size_t most_bytes);

  /// On the way there, in place.
  gpu::TripProblem factor_trip(std::size_t number, Side side) const {
    const bool turns = side != filter && number + 1 == factors.size();
    gpu::TripProblem trip;
    trip.precision = precision;
    trip.pass = turns ? gpu::Pass::convolve : gpu::Pass::forward;
    trip.real = number == 0 && is_halved(slowest);
    trip.right_angle = is_right_angle(slowest);
    trip.input.place =
        trip.output.place = {side == filter ? core::Buffer::output : core::Buffer::workspace};
    const Extent length = factors[number];
    trip.full_axis = {length, trip.sign, length, length, turns ? length : 1};
    if (trip.real) trip.input.format = gpu::Format::real;
    if (trip.real && turns) trip.output.format = gpu::Format::real;
    if (trip.real && !turns) {
      trip.output.embedding = gpu::Embedding::half_spectrum;
      trip.full_axis.outputs = core::half_spectrum(length);
    }

    Extent stride = points(slowest) * inner(slowest);
    const auto distance = [&](const gpu::TripSide& end) {
      return end.format == gpu::Format::real ? stride : spectrum();
    };
    trip.loops = {{inner(slowest), {1, 1}},
                  {lines(slowest, side), {distance(trip.input), distance(trip.output)}}};
    Extent done = is_right_angle(slowest) ? 4 : 1;
    for (std::size_t i = 0; i < factors.size(); done *= factors[i++]) {
      stride /= factors[i];
      if (i == number) {
        trip.axes = {{factors[i], stride, stride, done}};
        continue;
      }
      const Extent kept = i == 0 ? spectrum() / stride : factors[i];
      trip.loops.push_back({kept, {stride, stride}});
      if (i < number) trip.loops.back().weights[gpu::carried_frequency] = done;
    }
    gpu::order_loops(trip, {});
    return trip;
  }

  /// Leaves the spectra as they are laid out, and only gives each its filter's.
  gpu::OperatorText product_operator() const {
    gpu::BlockShape made{};
    made.length = made.step = made.extent = bins(slowest);
    made.inner = inner(slowest);
    made.blocks = 1;
    made.repeats = problem.filters == 1 ? 0 : repeats * blocks(slowest, signal);
    made.wide = gpu::is_wide(lines(slowest, signal) * spectrum());
    return gpu::operator_over(gpu::array_operator(precision, core::Storage::interleaved),
                              {.kind = gpu::GeneralOperator::Kind::blocks, .block = made}, {});
  }

  gpu::BlockShape shape(std::size_t axis, Side side) const {
    const Blocking& blocking = blockings[axis];
    const ConvolutionAxis& sizes = problem.axes[axis];
    gpu::BlockShape made{};
    made.length = points(axis);
    made.inner = inner(axis);
    made.blocks = blocks(axis, side);
    made.extent = sizes.*side;
    made.right_angle = is_right_angle(axis);
    made.wide =
        gpu::is_wide(std::max(lines(axis, side) * blocking.length * inner(axis), sizes.signal));
    if (side == filter) {
      made.origin = problem.correlates ? sizes.filter - 1 - blocking.shift : blocking.shift;
      made.period = made.origin != 0 ? blocking.length : 0;
      made.negacyclic = made.right_angle;
      made.conjugated = problem.correlates && axis == 2 && !is_halved(axis);
      return made;
    }
    made.step = blocking.step;
    made.origin = side == signal ? blocking.origin : 0;
    made.period = side == signal && blocking.wraps ? sizes.signal : 0;
    made.halved = is_halved(slowest);
    if (problem.filters == 1) return made;
    made.repeats = repeats;
    const bool is_shared = side == signal && problem.signals == 1;
    if (axis == 2 && (is_shared || repeats > 1)) {
      made.array_items = outer(axis, side);
      made.repeat_step = problem.filters;
      made.filter_step = is_shared ? 0 : 1;
    }
    return made;
  }
};

}  // namespace wingbeat::signal::on_gpu

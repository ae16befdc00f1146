#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "core/factor.hpp"
#include "gpu/gpu.hpp"
#include "signal/convolution.hpp"

namespace wingbeat::signal::on_gpu {

/// A convolution an axis at a time. The faster axes are padded and transformed, each in one block;
/// the slowest goes there and back in one trip, by overlap-save where that pays; and the others
/// come back and are cropped. Only lines that have data, or that are wanted, are transformed or
/// stored. Filters that come with the call go the same way there, without blocks.
class ConvolutionLayout {
 public:
  /// One of the three arrays, by its length on an axis.
  using Side = Extent ConvolutionAxis::*;
  static constexpr Side signal = &ConvolutionAxis::signal;
  static constexpr Side filter = &ConvolutionAxis::filter;
  static constexpr Side output = &ConvolutionAxis::output;

  ConvolutionLayout(const Convolution& convolution, bool filters_come_with_call)
      : problem(convolution),
        precision(precision_of(convolution.type)),
        slowest(static_cast<std::size_t>(convolution.first_axis)),
        transforms_filters(filters_come_with_call),
        filters(convolution.filters),
        repeats(convolution.repeats()) {
    for (std::size_t a = slowest + 1; a < blockings.size(); ++a) blockings[a] = cheapest(a, true);
  }

  /// The blocking that takes the least arithmetic.
  Blocking cheapest(std::size_t axis, bool one_block) const {
    std::vector<Blocking> all = problem.blockings(static_cast<int>(axis));
    std::erase_if(all, [&](const Blocking& blocking) { return one_block && blocking.blocks > 1; });
    return std::ranges::min(all, {}, [](const Blocking& blocking) {
      return static_cast<double>(blocking.blocks * blocking.length) *
             (transform_cost(blocking.length) + 12);
    });
  }

  bool is_real(std::size_t axis) const { return axis == 2 && !problem.is_complex(); }
  Extent bins(std::size_t axis) const {
    return is_real(axis) ? core::half_spectrum(blockings[axis].length) : blockings[axis].length;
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

  /// The complex numbers that one of the arrays has at most, between trips.
  Extent largest_array(Side side) const {
    Extent most = 0;
    for (std::size_t a = slowest + (in_one_trip || side == filter ? 1 : 0); a < blockings.size();
         ++a) {
      most = std::max(most, outer(a, side) * blocks(a, side) * pitch(a) * inner(a));
    }
    return most;
  }
  /// Those of a filter's spectrum that is computed here.
  Extent spectrum() const { return transforms_filters ? pitch(slowest) * inner(slowest) : 0; }

  core::Geometry geometry(std::size_t axis, Side side) const {
    const Kind kind = !is_real(axis) ? Kind::c2c : side == output ? Kind::c2r : Kind::r2c;
    core::Geometry made =
        gpu::dense_geometry(kind, side == output ? +1 : -1, precision, lines(axis, side),
                            blockings[axis].length, inner(axis), pitch(axis));
    // The other sign reverses the filter of a correlation.
    if (side == filter && problem.correlates) made.sign = +1;
    return made;
  }

  /// The trip there and back along the slowest axis.
  gpu::TripProblem convolving_trip() const {
    const Extent length = blockings[slowest].length;
    gpu::Subproblem subproblem;
    subproblem.source = {core::Buffer::input};
    subproblem.target = {core::Buffer::output};
    subproblem.geometry = gpu::dense_geometry(Kind::c2c, -1, precision, lines(slowest, signal),
                                              length, inner(slowest));
    if (length == 1) subproblem.geometry.axes = {{1, 1, 1}};
    gpu::TripProblem trip = gpu::cooley_tukey(subproblem, {{0, length, 0}}).trips.front();
    trip.pass = gpu::Pass::convolve;
    trip.full_axis.padded = length;
    trip.real = is_real(slowest);
    if (trip.real) trip.input.format = trip.output.format = gpu::Format::real;
    return trip;
  }

  gpu::OperatorText blocks_operator(std::size_t axis, Side side) const {
    const auto& [of_input, of_filter, of_output] = problem.types;
    const ElementType type = side == signal ? of_input : side == filter ? of_filter : of_output;
    gpu::OperatorText made = gpu::operator_over(
        gpu::array_operator(precision,
                            is_real(axis) ? core::Storage::real : core::Storage::interleaved,
                            axis == 2 ? stored_type_of(type) : StoredType::native),
        {.kind = gpu::GeneralOperator::Kind::blocks,
         .block = shape(axis, side, blockings[axis].length)},
        side == output   ? "crop"
        : side == filter ? "pad the filter"
                         : "pad");
    const Blocking& blocking = blockings[axis];
    const Extent held =
        std::min(problem.axes[axis].*side, side == output ? blocking.step : blocking.length);
    made.held = static_cast<double>(held) / static_cast<double>(blocking.length);
    return made;
  }

  gpu::OperatorText product_operator() const {
    return gpu::operator_over(gpu::array_operator(precision, core::Storage::interleaved),
                              {.kind = gpu::GeneralOperator::Kind::product,
                               .block = shape(slowest, output, bins(slowest))},
                              "product");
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
  /// The slowest axis fits a tile.
  bool in_one_trip = true;

 private:
  gpu::BlockShape shape(std::size_t axis, Side side, Extent length) const {
    const Blocking& blocking = blockings[axis];
    const ConvolutionAxis& sizes = problem.axes[axis];
    const Extent points = lines(axis, side) * blocking.length * inner(axis);
    gpu::BlockShape made{};
    made.length = length;
    made.inner = inner(axis);
    made.blocks = blocks(axis, side);
    made.extent = sizes.*side;
    made.wide = gpu::is_wide(std::max(points, sizes.signal));
    if (side == filter) {
      made.origin = problem.correlates ? sizes.filter - 1 - blocking.shift : blocking.shift;
      made.period = made.origin != 0 ? length : 0;
      made.conjugated = problem.correlates && problem.is_complex() && axis == 2;
      return made;
    }
    made.step = blocking.step;
    made.origin = side == signal ? blocking.origin : 0;
    made.period = side == signal && blocking.wraps ? sizes.signal : 0;
    made.halved = transforms_filters && in_one_trip && is_real(slowest);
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

#pragma once

#include <cmath>
#include <cstddef>
#include <memory>
#include <vector>

#include "core/geometry.hpp"
#include "core/recipe.hpp"
#include "gpu/kernels/trip.hpp"

namespace wingbeat::gpu {

struct OperatorText;

/// Where an array starts.
struct Place {
  core::Buffer buffer = core::Buffer::input;
  std::size_t offset_bytes = 0;
  /// For split data in the workspace: how much further on its imaginary parts are.
  std::size_t imaginary_bytes = 0;
};

/// The bytes of an array, rounded up to the alignment of workspace.
std::size_t aligned_bytes(Extent count, std::size_t bytes_each);

struct TripSide {
  Place place;
  Format format = Format::interleaved;
  Embedding embedding = Embedding::none;
  /// The elements by which it moves for each item of a decomposition that runs in chunks.
  Extent advance = 0;
  /// Null for a plain array.
  std::shared_ptr<const OperatorText> op = nullptr;
  /// Its elements should be the first to leave L2.
  bool streams = false;
};

struct TripAxis {
  int length = 1;
  Extent input_stride = 0;
  Extent output_stride = 0;
  Extent carried = 1;
};

/// What one trip computes, and on what. How it does so is a `KernelConfig`.
struct TripProblem {
  Precision precision = Precision::f32;
  Pass pass = Pass::forward;
  int sign = -1;
  /// The time side is real, and the other has half of axis 0.
  bool real = false;
  long double scale = 1;
  std::vector<TripAxis> axes;
  /// Fastest first.
  std::vector<Loop> loops;
  TripSide input;
  TripSide output;
  FullAxis full_axis;
  /// Axis 0 starts with a carried length of 4 and a frequency of 1, for a right-angle convolution.
  bool right_angle = false;

  Extent lines() const;
  bool is_in_place() const {
    return input.place.buffer == output.place.buffer &&
           input.place.offset_bytes == output.place.offset_bytes;
  }
  /// The distance between neighbouring lines, counting what an embedding adds.
  Extent line_stride(bool on_output) const;
  Extent stride(std::size_t axis, bool on_output) const {
    return on_output ? axes[axis].output_stride : axes[axis].input_stride;
  }
  const TripSide& side(bool on_output) const { return on_output ? output : input; }
  /// Whether the embedding on this side sees an axis of which the tile has only a factor.
  bool is_partial(bool on_output) const;
  /// The elements of one line that lie in memory along an axis.
  int stored(std::size_t axis, bool on_output) const;
  /// The bytes of one array's element: half of a complex number, where those are split.
  int element_bytes(bool on_output) const;
  /// The elements from the first that a side touches to the last, or 0 if a stride is negative.
  Extent span(bool on_output) const;
  /// The bytes that the trip reads or writes.
  double traffic(bool on_output) const;
};

/// Shares a norm's factor among the passes of a transform, in powers of two. Applied at the end it
/// would let sums overflow where the result fits, and at the start it would make small values
/// subnormal. In step with the sums it does neither, and changes no bit.
class NormShares {
 public:
  NormShares(long double scale, Extent points);

  /// The share of the next pass, which transforms this many points.
  int halvings(Extent length);
  long double factor(Extent length) { return std::ldexp(1.0L, -halvings(length)); }
  /// What is left for the last pass.
  long double rest() const { return std::ldexp(scale_, taken_); }

 private:
  long double scale_;
  Extent points_;
  Extent done_ = 1;
  int taken_ = 0;
};

/// Puts a trip's loops in the order that makes neighbouring lines neighbours in memory, with
/// `outermost` after them, and merges those that it can.
void order_loops(TripProblem& trip, const Loop& outermost);

/// The trip that does the same steps in reverse, from the output to the input.
TripProblem transposed(TripProblem trip);

Format format_of(core::Storage storage);

}  // namespace wingbeat::gpu

#pragma once

#include "cpu/steps/columns.hpp"
#include "cpu/steps/step.hpp"

// Steps that transform one contiguous, interleaved line, vectorised within it.

namespace wingbeat::cpu {

StepPointer make_short_line(const Kernels& kernels, ShortKernel kernel, const Transform& transform);

/// A transform of a short length, by direct sums.
StepPointer make_direct(const Kernels& kernels, const Transform& transform);

/// A line in passes of Cooley and Tukey's, by decimation in time.
struct PassShape {
  const Kernels* kernels = nullptr;
  /// Two or more, in their order. The first is a whole number of split vectors.
  std::vector<Extent> radices;
  /// For a line in place with no copy, the product of the first few radices and also of the last
  /// few; otherwise 0.
  Extent square = 0;
  /// The rows that the first pass works on together.
  Extent band = 1;
};

StepPointer make_line_passes(const PassShape& shape, const Transform& transform, Team team);

/// A line as a matrix: transforms of its columns, twiddles, a transposition, and transforms of the
/// new columns.
struct FourStepShape {
  ColumnShape first;
  ColumnShape second;
  /// The first transforms are one `transposed` kernel.
  bool fused = false;
  /// The transposed matrix goes to the output, and not to workspace. Only a complex line out of
  /// place has room for it there.
  bool into_output = false;
};

StepPointer make_four_step(const FourStepShape& shape, const Transform& transform, Team team);

/// The same with no copy of the line. `row` transforms one row, out of place, and has the scale.
StepPointer make_transposed_four_step(const ColumnShape& columns, const Transform& transform,
                                      StepPointer row, Team team);

/// An r2c transform of odd length, which computes only half the columns of each step.
StepPointer make_real_four_step(const FourStepShape& shape, const Transform& transform, Team team);

/// A real transform of even length. `half` is the complex one of half the length. For r2c it is
/// placed like this one and has a scale of 1/2, so that the sum of two bins cannot overflow. For
/// c2r it has no scale, and is out of place unless it works `in_output`.
StepPointer make_half_length(const Kernels& kernels, const Transform& transform, StepPointer half,
                             Team team, bool in_output);

/// A c2r transform of odd length, as the Hartley transform that a forward r2c gives. `r2c` is out
/// of place, and has the scale.
StepPointer make_hartley(const Kernels& kernels, const Transform& transform, StepPointer r2c);

/// A complex or r2c transform of prime length p. `forward` is a complex transform with no scale, of
/// p - 1, or for r2c of (p - 1) / 2. Only the first may be `in_place`.
StepPointer make_rader(const Kernels& kernels, const Transform& transform, StepPointer forward,
                       Team team, bool in_place);

/// A complex or r2c transform of any length. `forward` is a complex transform with no scale, of a
/// `length` no less than the inputs plus the outputs less one. `in_place` says how it was planned.
StepPointer make_bluestein(const Kernels& kernels, const Transform& transform, Extent length,
                           StepPointer forward, Team team, bool in_place);

/// The same, for a convolution of `columns.length()` rows. `row` transforms one, out of place.
StepPointer make_folded_bluestein(const Transform& transform, const ColumnShape& columns,
                                  Extent row_length, StepPointer row, Team team);

/// exp(sign pi i j^2 / n) for each input j.
Memory make_chirp(const Kernels& kernels, const Transform& transform);
/// Writes the scaled chirp in reverse, whose spectrum is the conjugate of that of Bluestein's
/// filter.
void write_chirp_filter(const Kernels& kernels, const Transform& transform, const Memory& chirp,
                        Extent length, Byte* out);

/// The pitch of rows in workspace: whole vectors, and off the strides that crowd a cache's sets.
Index padded_pitch(const Kernels& kernels, Extent row);
Trips four_step_trips(const FourStepShape& shape, const Transform& transform);

/// The twiddles that `Mirror` needs for the first `count` bins of a real transform.
Memory mirror_twiddles(const Kernels& kernels, const Transform& transform, Extent count);
Mirror mirror_of(const Transform& transform, const Memory& twiddles);

}  // namespace wingbeat::cpu

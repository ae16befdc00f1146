#pragma once

#include <vector>

#include "cpu/steps/columns.hpp"
#include "cpu/steps/step.hpp"

// Steps that do something many times over, and steps that join others.

namespace wingbeat::cpu {

/// A `core::Dimension` with its strides in bytes.
struct Loop {
  Extent size = 1;
  Index in = 0;
  Index out = 0;
};

/// The bytes of an element in one array of a side, which is the unit of its strides.
Index element_bytes(const core::Geometry& geometry, bool output);
/// The axes or the loops of a geometry.
std::vector<Loop> in_bytes(const core::Geometry& geometry,
                           const std::vector<core::Dimension>& dimensions);

/// Where each side is at a position of nested loops, of which the last is the fastest.
inline Loop offset_at(const std::vector<Loop>& loops, Extent position) {
  Loop offset;
  for (std::size_t i = loops.size(); i-- > 0;) {
    const Extent index = i == 0 ? position : position % loops[i].size;
    offset.in += index * loops[i].in;
    offset.out += index * loops[i].out;
    if (i > 0) position /= loops[i].size;
  }
  return offset;
}

/// Orders loops slowest first, and merges those that continue one another.
std::vector<Loop> merged(std::vector<Loop> loops);
/// The product of the sizes.
Extent volume(const std::vector<Loop>& loops);

/// Where the lines of one axis lie.
struct AxisLayout {
  /// The strides along a line.
  Index in = 0;
  Index out = 0;
  core::Storage input = core::Storage::interleaved;
  core::Storage output = core::Storage::interleaved;
};

/// A loop over lines, within other loops.
struct Sweep {
  std::vector<Loop> outer;
  Loop inner;
  Team team;
  /// The bytes of the next line to fetch ahead on each side.
  Index in_ahead = 0;
  Index out_ahead = 0;
};

/// Complex transforms of adjacent, interleaved columns.
StepPointer sweep_columns(const ColumnShape& shape, const Transform& transform,
                          const AxisLayout& layout, const Sweep& sweep);

/// The sides of a sweep that butterflies can read or write where they lie: adjacent columns, or any
/// interleaved lines, given stages that gather and scatter. They have a pitch.
Columns::Ends direct_ends(const Kernels& kernels, const Transform& transform,
                          const AxisLayout& layout, const Loop& lines);

/// Transforms of any kind in any layout, a line in each lane of a tile. For a real transform of
/// even length, `shape` is that of half the length.
StepPointer sweep_tiles(const ColumnShape& shape, const Transform& transform,
                        const AxisLayout& layout, const Sweep& sweep);

/// Contiguous lines, by a kernel that loops over them itself and needs `group` or more of them.
StepPointer sweep_short_lines(const Kernels& kernels, ShortKernel kernel, Extent group,
                              const Transform& transform, const Sweep& sweep);

/// A scaled copy of complex lines.
StepPointer sweep_copies(const Kernels& kernels, const Transform& transform,
                         const AxisLayout& layout, const Sweep& sweep);

/// Runs `step` at every position of the loops, or `last` in its place, if there is one, at the last
/// position of the inner loop.
StepPointer repeat(StepPointer step, StepPointer last, const Sweep& sweep);

/// Whether a side's lines are as the steps of lines.hpp need them.
bool is_contiguous(const Kernels& kernels, core::Storage storage, Index stride);

/// Runs `line`, which is out of place, on copies of whichever sides are not contiguous.
StepPointer through_copies(const Kernels& kernels, const Transform& transform,
                           const AxisLayout& layout, StepPointer line);

/// Runs `first` from the input to `middle`, and `second` from there to the output.
StepPointer chain(StepPointer first, StepPointer second, core::Buffer middle,
                  Index workspace_bytes = 0);

}  // namespace wingbeat::cpu

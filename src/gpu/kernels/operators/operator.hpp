#pragma once

#include "gpu/kernels/given.hpp"
#include "gpu/kernels/operators/shapes.hpp"
#include "gpu/kernels/operators/split_index.hpp"
#include "wingbeat/kernel/detail/element.hpp"
#include "wingbeat/kernel/detail/select.hpp"

// A load or store operator takes the place of the array on one side of a transform, as a callback
// does in cuFFT. The planner sees an ordinary array there, and the operator makes each element that
// is loaded, or disposes of each that is stored. It has `load(arguments, site)` or
// `store(arguments, site, value)`.

namespace wingbeat::gpu {

namespace wk = kernel::detail;

/// An element of the array that an operator stands for. Its offset is the sum of the three parts.
struct Site {
  long long line;
  /// These two move along the transformed axes alone, and the step is a constant.
  long long base;
  long long step;
  /// `is_aligned` was true.
  bool aligned;
  /// The element should be the first to leave L2.
  bool streams = false;
  /// A store to a site that is not wanted does nothing. Only an operator that `guards` is given
  /// one.
  bool wanted = true;
  /// If it is not 0, the line and the base move less than this along the tile's axis 0.
  long long span = 0;
  /// On each axis of the tile, unless the side is staged.
  SplitIndex<> indices[max_axes] = {};
};

/// An operator derives from this. It also stands for no operator.
struct Operator {
  /// It tests `Site::wanted` at the store itself, so that the work before can be shared by the
  /// elements of a butterfly. The two features below need this.
  static constexpr bool guards = false;
  /// If it is not 0, a half spectrum that is staged leaves in this many groups for each line,
  /// through `store_group(arguments, site of the line, group, bin)`. `bin(column, row, plane)` is
  /// any bin of the line.
  static constexpr unsigned groups = 0;
  /// A half spectrum that is not staged needs no mirroring. `load` takes a bin of either half, and
  /// so does `store_any(arguments, site, value, twin_is_computed)`.
  static constexpr bool takes_any_bin = false;

  /// Whether the operator may take a faster way to memory. A kernel asks once for many elements.
  static WINGBEAT_DEVICE bool is_aligned(const OperatorArguments& /*arguments*/) { return true; }
};

template <class Given>
constexpr bool is_operator = true;
template <>
inline constexpr bool is_operator<Operator> = false;

/// A site in a dense array of [outer][length][width] that is transformed along its middle axis. The
/// elements of a butterfly share all but the step, and so the divisions too.
template <bool Wide>
struct Position {
  using Index = wk::Select<Wide, long long, int>;
  using Unsigned = wk::Select<Wide, unsigned long long, unsigned>;

  WINGBEAT_DEVICE Position(const Site& site, long long elements, long long width = 1)
      : length(elements) {
    const auto line = static_cast<Unsigned>(site.line);
    outer = line / static_cast<Unsigned>(length * width);
    if (width == 1) {  // This spares a general kernel six divisions.
      base = static_cast<Index>(line - outer * static_cast<Unsigned>(length)) +
             static_cast<Index>(site.base);
      step = static_cast<Index>(site.step);
      span = static_cast<Index>(site.span);
      return;
    }
    inner = line % static_cast<Unsigned>(width);
    base = static_cast<Index>(line / static_cast<Unsigned>(width) % static_cast<Unsigned>(length)) +
           static_cast<Index>(site.base / width);
    step = static_cast<Index>(site.step / width);
    span = static_cast<Index>(site.span / width);
  }

  WINGBEAT_DEVICE Index index() const { return base + step; }
  WINGBEAT_DEVICE SplitIndex<Index> split() const { return {base, step, span}; }
  /// The same place in a second half that follows this one.
  WINGBEAT_DEVICE Position in_second_half() const {
    Position moved = *this;
    moved.step += static_cast<Index>(length);
    moved.length *= 2;
    return moved;
  }
  /// On a side in the time domain, where no base is negative.
  WINGBEAT_DEVICE bool below(long long limit) const {
    return limit >= length || (step < limit && base < static_cast<Index>(limit - step));
  }

  long long length;
  Unsigned outer;
  Unsigned inner = 0;
  Index base;
  Index step;
  Index span;
};

/// The offset of a line, given the size and the stride of each loop from the fastest. The last size
/// is not used.
template <long long Size, long long Stride, long long... Slower, class Unsigned>
WINGBEAT_DEVICE long long offset_of_line(const OperatorArguments& arguments, Unsigned line) {
  if constexpr (sizeof...(Slower) == 0) {
    return static_cast<long long>(line) * Stride;
  } else {
    return static_cast<long long>(line % Unsigned{Size}) * Stride +
           offset_of_line<Slower...>(arguments, line / Unsigned{Size});
  }
}

/// The same in a general kernel, which has no loops among its template's arguments.
template <int None = 0>
WINGBEAT_DEVICE long long offset_of_line(const OperatorArguments& arguments, long long line) {
  const GeneralOperator& op = *arguments.general;
  long long offset = 0;
  WINGBEAT_UNROLL_BY(1)
  for (int i = 0; i + 1 < op.loop_count; line /= op.loop_sizes[i++]) {
    offset += line % op.loop_sizes[i] * op.loop_strides[i];
  }
  return offset + line * op.loop_strides[op.loop_count - 1];
}

template <class Real>
WINGBEAT_DEVICE wk::Complex<Real> table_entry(const void* table, long long base, long long step) {
  return wk::read_pair(static_cast<const wk::Pair<Real>*>(table) + base + step);
}

}  // namespace wingbeat::gpu

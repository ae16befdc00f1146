#pragma once

// The part of a grid that a rank holds, and helpers that make it. Nothing here calls MPI.

#include <string>
#include <vector>

#include <wingbeat/problem.hpp>
#include <wingbeat/types.hpp>

namespace wingbeat::mpi {

/// The indices `begin[a] <= i < end[a]` of each axis `a`, stored with no gaps. `Box{}` is empty.
struct WINGBEAT_API Box {
  std::vector<Extent> begin = {};
  std::vector<Extent> end = {};
  /// The axes as they lie in memory, slowest first. Left empty, it means row-major.
  std::vector<int> order = {};

  /// The number of elements.
  Extent size() const;
  /// The step in memory along each axis, in elements.
  std::vector<Extent> strides() const;
  /// As in "[0:3, 2:5]".
  std::string to_string() const;

  bool operator==(const Box&) const = default;
};

/// The box of `rank` when each axis `a` is cut into `grid[a]` parts, as evenly as can be. Ranks
/// fill the grid in row-major order, and those past its end hold nothing.
WINGBEAT_API Box grid_box(const std::vector<Extent>& shape, const std::vector<int>& grid, int rank);

/// The grid of `ranks` boxes whose surface is least.
WINGBEAT_API std::vector<int> brick_grid(const std::vector<Extent>& shape, int ranks);
/// A grid that leaves `axis` whole, and is as near square in the others as can be.
WINGBEAT_API std::vector<int> pencil_grid(const std::vector<Extent>& shape, int axis, int ranks);
/// The grid that cuts `axis` alone.
WINGBEAT_API std::vector<int> slab_grid(const std::vector<Extent>& shape, int axis, int ranks);

struct TransposedBoxes {
  /// The input of the forward transform and the output of the inverse: the real side, if any.
  Box space;
  Box spectrum;
};

/// Boxes that leave the spectrum where its last axis is transformed, which saves the last exchange.
/// They are the same for a problem and for its inverse.
WINGBEAT_API TransposedBoxes transposed_boxes(const Problem& problem, int rank, int ranks);

}  // namespace wingbeat::mpi

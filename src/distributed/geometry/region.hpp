#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include <wingbeat/types.hpp>

namespace wingbeat::distributed {

/// Every grid has four axes here: the batch, then three of space. With fewer dimensions, the
/// first of those have length 1.
inline constexpr int axis_count = 4;
inline constexpr int fastest_axis = axis_count - 1;

using Point = std::array<Extent, axis_count>;
/// The axes as they lie in memory, slowest first.
using Order = std::array<int, axis_count>;
using Axes = std::vector<int>;

inline constexpr Order row_major{0, 1, 2, 3};

inline bool has(const Axes& axes, int axis) {
  return std::find(axes.begin(), axes.end(), axis) != axes.end();
}

/// The indices from `begin` up to, but not including, `end`. An empty region is all zeros.
struct Region {
  Point begin{};
  Point end{};

  Extent size(int axis) const { return end[axis] - begin[axis]; }
  Point shape() const { return {size(0), size(1), size(2), size(3)}; }
  Extent count() const { return size(0) * size(1) * size(2) * size(3); }
  bool empty() const { return end[0] == begin[0]; }

  /// The same region with other bounds on one axis.
  Region with(int axis, Extent first, Extent last) const {
    if (empty() || first >= last) return {};
    Region changed = *this;
    changed.begin[axis] = first;
    changed.end[axis] = last;
    return changed;
  }

  /// One of `parts` along an axis. The earlier parts take the remainder.
  Region part(int axis, Extent index, Extent parts) const {
    const auto start = [&](Extent i) {
      return begin[axis] + size(axis) / parts * i + std::min(i, size(axis) % parts);
    };
    return with(axis, start(index), start(index + 1));
  }

  bool operator==(const Region&) const = default;
};

inline Region intersection(const Region& a, const Region& b) {
  Region common;
  for (int axis = 0; axis < axis_count; ++axis) {
    common.begin[axis] = std::max(a.begin[axis], b.begin[axis]);
    common.end[axis] = std::min(a.end[axis], b.end[axis]);
    if (common.begin[axis] >= common.end[axis]) return {};
  }
  return common;
}

inline Region whole(const Point& shape) {
  return shape[0] == 0 ? Region{} : Region{.begin = {}, .end = shape};
}

/// The strides of a region that is stored with no gaps.
inline Point dense_strides(const Region& region, const Order& order) {
  Point strides{};
  Extent step = 1;
  for (int i = fastest_axis; i >= 0; --i) {
    strides[order[i]] = step;
    step *= region.size(order[i]);
  }
  return strides;
}

/// The region of `rank` when each axis is cut into `grid` parts.
inline Region grid_region(const Point& shape, const Point& grid, Extent rank) {
  Region region = whole(shape);
  for (int axis = fastest_axis; axis >= 0; --axis) {
    region = region.part(axis, rank % grid[axis], grid[axis]);
    rank /= grid[axis];
  }
  return rank == 0 ? region : Region{};
}

/// The largest divisor that is at most the square root.
template <class Integer>
Integer square_divisor(Integer number) {
  Integer best = 1;
  for (Integer divisor = 2; divisor <= number / divisor; ++divisor) {
    if (number % divisor == 0) best = divisor;
  }
  return best;
}

}  // namespace wingbeat::distributed

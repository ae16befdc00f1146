#pragma once

// Seeded problems and boxes, the same on every rank.

#include <utility>
#include <vector>

#include <wingbeat/mpi/box.hpp>

#include "support/random.hpp"

namespace wingbeat::test {

template <class T>
void shuffle(std::vector<T>& items, Random& random) {
  for (Extent i = std::ssize(items); i > 1; --i)
    std::swap(items[i - 1], items[random.between(0, i - 1)]);
}

inline std::vector<int> random_order(std::size_t dimensions, Random& random) {
  std::vector<int> order(dimensions);
  for (std::size_t axis = 0; axis < dimensions; ++axis) order[axis] = static_cast<int>(axis);
  shuffle(order, random);
  return order;
}

/// A box for each rank: regular bricks, pencils or slabs; or cut again and again at random, so that
/// they are uneven and some are empty. Each may have an order of its own.
inline std::vector<mpi::Box> random_boxes(const std::vector<Extent>& shape, int ranks,
                                          Random& random) {
  const Extent last = std::ssize(shape) - 1;
  const auto axis = static_cast<int>(random.between(0, last));
  std::vector<mpi::Box> boxes;
  if (const Extent style = random.between(0, 4); style < 3) {
    const std::vector<int> grid = style == 0                ? mpi::brick_grid(shape, ranks)
                                  : style == 1 || last == 0 ? mpi::slab_grid(shape, axis, ranks)
                                                            : mpi::pencil_grid(shape, axis, ranks);
    for (int rank = 0; rank < ranks; ++rank) boxes.push_back(mpi::grid_box(shape, grid, rank));
  } else {
    boxes.push_back({std::vector<Extent>(shape.size()), shape});
    while (std::ssize(boxes) < ranks) {
      mpi::Box& box = boxes[random.between(0, std::ssize(boxes) - 1)];
      const Extent cut = random.between(0, last);
      mpi::Box rest = box;
      box.end[cut] = rest.begin[cut] = random.between(box.begin[cut], box.end[cut]);
      boxes.push_back(std::move(rest));
    }
    shuffle(boxes, random);
  }
  const Extent orders = random.between(0, 2);
  const std::vector<int> common = random_order(shape.size(), random);
  for (mpi::Box& box : boxes) {
    if (orders > 0) box.order = orders == 1 ? common : random_order(shape.size(), random);
  }
  return boxes;
}

/// Any kind, precision, axes, batch, direction, norm and placement.
inline Problem random_grid_problem(Random& random) {
  const Extent dimensions = random.one_in(8) ? 1 : random.one_in(3) ? 2 : 3;
  std::vector<Extent> shape(dimensions);
  for (Extent& length : shape) length = random.between(2, dimensions == 1 ? 3000 : 60 / dimensions);
  const auto kind = static_cast<Kind>(dimensions == 1 ? 0 : random.between(0, 3));
  std::vector<int> axes = random_order(shape.size(), random);
  if (random.one_in(4)) axes.resize(random.between(1, dimensions));
  Problem problem = Problem(kind, random.one_in(2) ? Precision::f32 : Precision::f64, shape);
  problem = problem.axes(axes).batch(random.one_in(3) ? random.between(0, 3) : 1);
  problem = problem.direction(random.one_in(2) ? Direction::forward : Direction::inverse);
  problem = problem.norm(static_cast<Norm>(random.between(0, 2)));
  problem = problem.in_place(random.one_in(3));
  if (kind != Kind::r2r) return problem;
  std::vector<RealKind> kinds(axes.size());
  for (RealKind& each : kinds) each = static_cast<RealKind>(random.between(0, 10));
  return problem.real_kinds(kinds);
}

}  // namespace wingbeat::test

#include <algorithm>

#include <wingbeat/mpi/box.hpp>

#include "compat/c/boundary.hpp"

using namespace wingbeat;
using namespace wingbeat::c;

namespace {

void store(const mpi::Box& box, wingbeat_mpi_box& target) {
  target = {};
  target.axes = static_cast<int>(box.begin.size());
  std::ranges::copy(box.begin, target.begin);
  std::ranges::copy(box.end, target.end);
  std::ranges::copy(box.order, target.order);
}

template <class Make>
wingbeat_status make_grid(int* grid, int axes, const int64_t* shape, const Make& make) {
  return guarded(
      [&] { std::ranges::copy(make(list_of(shape, axes, "shape")), required(grid, "grid")); });
}

}  // namespace

wingbeat_status wingbeat_mpi_grid_box(wingbeat_mpi_box* box, int axes, const int64_t* shape,
                                      const int* grid, int rank) {
  return guarded([&] {
    store(mpi::grid_box(list_of(shape, axes, "shape"), list_of(grid, axes, "grid"), rank),
          *required(box, "box"));
  });
}

wingbeat_status wingbeat_mpi_brick_grid(int* grid, int axes, const int64_t* shape, int ranks) {
  return make_grid(grid, axes, shape,
                   [&](const auto& extents) { return mpi::brick_grid(extents, ranks); });
}

wingbeat_status wingbeat_mpi_pencil_grid(int* grid, int axes, const int64_t* shape, int axis,
                                         int ranks) {
  return make_grid(grid, axes, shape,
                   [&](const auto& extents) { return mpi::pencil_grid(extents, axis, ranks); });
}

wingbeat_status wingbeat_mpi_slab_grid(int* grid, int axes, const int64_t* shape, int axis,
                                       int ranks) {
  return make_grid(grid, axes, shape,
                   [&](const auto& extents) { return mpi::slab_grid(extents, axis, ranks); });
}

wingbeat_status wingbeat_mpi_transposed_boxes(wingbeat_mpi_box* space, wingbeat_mpi_box* spectrum,
                                              const wingbeat_problem* problem, int rank,
                                              int ranks) {
  return guarded([&] {
    const auto boxes = mpi::transposed_boxes(required(problem, "problem")->value, rank, ranks);
    store(boxes.space, *required(space, "space"));
    store(boxes.spectrum, *required(spectrum, "spectrum"));
  });
}

#include "distributed/geometry/grid_problem.hpp"

#include <wingbeat/error.hpp>

#include "core/resolve.hpp"
#include "core/text.hpp"

namespace wingbeat::distributed {
namespace {

using core::concat;

/// Leaves room to count bytes in 64 bits.
constexpr double most_points = 0x1p58;

Extent covered(const std::vector<RankBox>& boxes, const Region& region) {
  Extent count = 0;
  for (const RankBox& box : boxes) count += intersection(box.region, region).count();
  return count;
}

}  // namespace

Point padded(const std::vector<Extent>& shape) {
  const std::size_t count = shape.size();
  return {1, count > 2 ? shape[0] : 1, count > 1 ? shape[count - 2] : 1, shape[count - 1]};
}

mpi::Box box_of(const Region& region, int dimensions) {
  return {.begin = {region.begin.end() - dimensions, region.begin.end()},
          .end = {region.end.end() - dimensions, region.end.end()}};
}

void check_shape(const std::vector<Extent>& shape) {
  if (shape.empty() || shape.size() > 3) {
    throw InvalidArgument(concat("the shape ", core::join(shape, "x"), " is ", shape.size(),
                                 "D; a distributed grid is 1D, 2D or 3D"));
  }
  double count = 1;
  for (const Extent length : shape) count *= static_cast<double>(std::max<Extent>(length, 0));
  if (count < 1 || count > most_points) {
    throw InvalidArgument(concat("the shape is ", core::join(shape, "x"),
                                 "; use lengths of 1 or more, and at most 2^58 elements"));
  }
}

void check_box(const mpi::Box& box) {
  const std::size_t dimensions = box.begin.size();
  if (box.end.size() != dimensions) {
    throw InvalidArgument(concat("a box has ", dimensions, " numbers in begin and ", box.end.size(),
                                 " in end; give one of each for each axis"));
  }
  double count = 1;
  for (std::size_t axis = 0; axis < dimensions; ++axis) {
    if (box.begin[axis] < 0 || box.end[axis] < box.begin[axis]) {
      throw InvalidArgument(concat("the box ", box.to_string(), " needs 0 <= begin <= end"));
    }
    count *= static_cast<double>(std::max<Extent>(1, box.end[axis] - box.begin[axis]));
    if (!box.order.empty() &&
        (box.order.size() != dimensions || !has(box.order, static_cast<int>(axis)))) {
      throw InvalidArgument(concat("the box ", box.to_string(), " has the order ",
                                   core::join(box.order, ","), "; list each axis once, from 0"));
    }
  }
  if (count > most_points) {
    throw InvalidArgument(concat("the box ", box.to_string(), " has more than 2^58 elements"));
  }
}

void check_options(const mpi::PlanOptions& options, int ranks) {
  const auto require = [](bool sound, const std::string& complaint) {
    if (!sound) throw InvalidArgument(complaint);
  };
  require(options.effort >= Effort::instant && options.effort <= Effort::tuned,
          "the effort is none of instant, estimate, measure and tuned");
  require(options.decomposition >= mpi::Decomposition::automatic &&
              options.decomposition <= mpi::Decomposition::pencils,
          "the decomposition is none of automatic, slabs and pencils");
  require(options.exchange >= mpi::Exchange::automatic &&
              options.exchange <= mpi::Exchange::shared_window,
          "the exchange is none of those that Exchange lists");
  require(options.chunks >= 0 && options.chunks <= most_chunks,
          concat("chunks is ", options.chunks, "; use 1 to ", most_chunks, ", or 0 for any"));
  require(options.middle_ranks >= 0 && options.middle_ranks <= ranks,
          concat("middle_ranks is ", options.middle_ranks, "; use 1 to ", ranks, ", or 0 for any"));
  require(options.tolerance >= 0 && options.tolerance < 1,
          "the tolerance is a relative error; use 0 or more, and less than 1");
  require(options.threads >= 0,
          concat("threads is ", options.threads, "; use 1 or more, or 0 for every core"));
  require(options.time_limit.count() >= 0, "time_limit is negative or not a number; use 0 or more");
  require(options.device_memory == 0 || options.engine == nullptr,
          "device_memory works with Wingbeat's own engine; leave out it, or the engine");
}

GridProblem grid_problem_of(const Problem& problem) {
  check_shape(problem.shape());
  if (core::is_banded(problem)) {
    throw InvalidArgument(
        concat(problem.to_string(),
               ": a distributed problem has no padding, kept modes, centring, "
               "adjoint or real input to a c2c; transform the whole grid instead"));
  }
  GridProblem grid{.kind = problem.kind(),
                   .precision = problem.precision(),
                   .direction = problem.direction(),
                   .norm = problem.norm(),
                   .in_place = problem.is_in_place(),
                   .input_type = problem.input_type(),
                   .output_type = problem.output_type(),
                   .dimensions = static_cast<int>(problem.shape().size()),
                   .input_shape = padded(problem.input_shape()),
                   .output_shape = padded(problem.output_shape()),
                   .axes = problem.axes()};
  Problem plain = Problem(grid.kind, grid.precision, problem.shape())
                      .batch(problem.batch())
                      .axes(grid.axes)
                      .direction(grid.direction)
                      .norm(grid.norm)
                      .in_place(grid.in_place);
  Problem given = problem.axes(grid.axes);
  if (grid.kind == Kind::r2r) {
    const std::vector<RealKind>& kinds = problem.real_kinds();
    grid.orthogonalized = problem.is_orthogonalized();
    for (std::size_t i = 0; i < grid.axes.size(); ++i) {
      grid.real_kinds[grid.first_axis() + grid.axes[i]] = kinds[kinds.size() == 1 ? 0 : i];
    }
    plain = plain.real_kinds(kinds).orthogonalize(grid.orthogonalized);
    given = given.orthogonalize(grid.orthogonalized);
  }
  if (given != plain) {
    throw InvalidArgument(concat(problem.to_string(),
                                 ": a distributed problem has no strides, distances, split layout "
                                 "or stored type; give each box its order instead"));
  }
  if (grid.dimensions == 1 && grid.kind != Kind::c2c) {
    throw InvalidArgument(concat(problem.to_string(), ": a distributed 1D transform is c2c"));
  }
  grid.input_shape[0] = grid.output_shape[0] = problem.batch();
  for (int& axis : grid.axes) axis += grid.first_axis();
  return grid;
}

GridProblem reshape_problem(const std::vector<Extent>& shape, ElementType type) {
  check_shape(shape);
  if (type < ElementType::float32 || type > ElementType::complex128) {
    throw InvalidArgument(
        concat("a reshape moves float or double, real or complex, and not ", core::name_of(type)));
  }
  const bool single = type == ElementType::float32 || type == ElementType::complex64;
  return {.precision = single ? Precision::f32 : Precision::f64,
          .input_type = type,
          .output_type = type,
          .dimensions = static_cast<int>(shape.size()),
          .input_shape = padded(shape),
          .output_shape = padded(shape),
          .axes = {}};
}

RankBox place(const mpi::Box& box, const Point& shape, int dimensions, std::string_view side) {
  if (box.size() == 0) return {};
  const int first = axis_count - dimensions;
  bool fits = std::ssize(box.begin) == dimensions;
  for (int axis = 0; fits && axis < dimensions; ++axis) fits = box.end[axis] <= shape[first + axis];
  if (!fits) {
    const std::vector<Extent> lengths(shape.begin() + first, shape.end());
    throw InvalidArgument(concat("the ", side, " box ", box.to_string(), " is not within the ",
                                 side, " shape ", core::join(lengths, "x")));
  }
  RankBox placement{.region = whole({1, 1, 1, 1})};
  for (int axis = 0; axis < dimensions; ++axis) {
    placement.region = placement.region.with(first + axis, box.begin[axis], box.end[axis]);
    if (!box.order.empty()) placement.order[first + axis] = first + box.order[axis];
  }
  return placement;
}

void check_disjoint(const std::vector<RankBox>& boxes, int rank, int dimensions,
                    std::string_view side) {
  const Region& own = boxes[rank].region;
  for (int peer = 0; peer < std::ssize(boxes); ++peer) {
    if (peer == rank || intersection(own, boxes[peer].region).empty()) continue;
    throw InvalidArgument(concat("the ", side, " boxes ", box_of(own, dimensions).to_string(),
                                 " of rank ", rank, " and ",
                                 box_of(boxes[peer].region, dimensions).to_string(), " of rank ",
                                 peer, " overlap; give each element to one rank"));
  }
}

void check_cover(const std::vector<RankBox>& boxes, const Point& shape, int dimensions,
                 std::string_view side) {
  Region gap = whole({1, shape[1], shape[2], shape[3]});
  const Extent missing = gap.count() - covered(boxes, gap);
  if (missing == 0) return;
  // Halving finds a block that no box touches.
  while (covered(boxes, gap) > 0) {
    const Point lengths = gap.shape();
    const auto axis =
        static_cast<int>(std::max_element(lengths.begin(), lengths.end()) - lengths.begin());
    const Region half = gap.part(axis, 0, 2);
    gap = covered(boxes, half) < half.count() ? half : gap.part(axis, 1, 2);
  }
  constexpr std::size_t most_listed = 8;
  std::string listed;
  for (std::size_t rank = 0; rank < std::min(boxes.size(), most_listed); ++rank) {
    listed += concat(rank > 0 ? ", " : "", box_of(boxes[rank].region, dimensions).to_string());
  }
  throw InvalidArgument(concat("the ", side, " boxes ", listed,
                               boxes.size() > most_listed ? ", ..." : "", " leave out ", missing,
                               " elements, among them ", box_of(gap, dimensions).to_string(),
                               "; give each element to one rank"));
}

}  // namespace wingbeat::distributed

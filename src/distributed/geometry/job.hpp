#pragma once

// What was asked for, checked and put in the planner's terms.

#include <string_view>
#include <vector>

#include <wingbeat/mpi/box.hpp>
#include <wingbeat/mpi/options.hpp>

#include "core/element.hpp"
#include "core/geometry.hpp"
#include "distributed/geometry/region.hpp"

namespace wingbeat::distributed {

inline constexpr int most_chunks = 1024;

struct Job {
  Kind kind = Kind::c2c;
  Precision precision = Precision::f64;
  Direction direction = Direction::forward;
  Norm norm = Norm::backward;
  bool in_place = false;
  bool real_input = false;
  bool real_output = false;
  int dimensions = 3;
  Point input_shape{};
  Point output_shape{};
  /// The axes to transform. A real transform halves the last.
  Axes axes;
  /// For r2r: what is computed along each axis that is transformed.
  std::array<RealKind, axis_count> real_kinds{};
  bool orthogonalized = false;
  /// The axis that each one was before `follow_input_order`.
  Order origins = row_major;
  /// The grid is a long line, folded into rows: columns are transformed, twiddled, and then rows.
  bool folded = false;
  /// The result is multiplied by a filter's spectrum.
  bool filtered = false;
  /// The relative L2 error that messages may add, all told.
  double tolerance = 0;

  int first_axis() const { return axis_count - dimensions; }
  ElementType type(bool real) const { return core::element_type(precision, !real); }
};

/// One rank's box.
struct Placement {
  Region region;
  Order order = row_major;

  bool operator==(const Placement&) const = default;
};

/// The boxes of every rank.
struct Ends {
  std::vector<Placement> input;
  std::vector<Placement> output;
};

/// A job with its boxes. A long line and a convolution take several, one after another.
struct Leg {
  Job job;
  Ends ends;
};

/// A shape, as a batch of one.
Point padded(const std::vector<Extent>& shape);
mpi::Box box_of(const Region& region, int dimensions);

// These throw InvalidArgument.

void check_shape(const std::vector<Extent>& shape);
void check_box(const mpi::Box& box);
void check_options(const mpi::PlanOptions& options, int ranks);
Job transform_job(const Problem& problem);
Job reshape_job(const std::vector<Extent>& shape, ElementType type);

/// A box of one array of `shape`. `side` is "input" or "output".
Placement place(const mpi::Box& box, const Point& shape, int dimensions, std::string_view side);

/// Checks one rank's box against all the others, so that the ranks share the quadratic work.
void check_disjoint(const std::vector<Placement>& boxes, int rank, int dimensions,
                    std::string_view side);
/// The boxes must be known to be disjoint.
void check_cover(const std::vector<Placement>& boxes, const Point& shape, int dimensions,
                 std::string_view side);

/// What the planner works on, given the boxes of one array: the boxes extend over the batch, the
/// axes follow the input's order, and a long line is folded into rows.
std::vector<Leg> legs_of(const Job& job, Ends ends);

}  // namespace wingbeat::distributed

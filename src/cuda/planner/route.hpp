#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "core/geometry.hpp"
#include "cuda/planner/job.hpp"

namespace wingbeat::cuda {

/// A part of a problem that is planned on its own. Most problems are one leg.
struct Leg {
  core::Geometry geometry;
  Place source;
  Place target;
  /// The source may be used as workspace.
  bool source_is_spare = false;
  /// The workspace before this byte holds an array that passes from one leg to another.
  std::size_t workspace_offset = 0;
  /// The most workspace that the leg may use beyond that.
  std::size_t workspace_limit = 0;
};

/// A factor of an axis, and the trip that transforms it. Those of an axis are listed in turn.
struct Piece {
  std::size_t axis = 0;
  Extent length = 1;
  int trip = 0;
};

/// The trips of a leg. To save workspace, they may all run on one chunk of the leg's slowest loop
/// before the next; the jobs then describe a whole chunk.
struct Route {
  /// Tells this route from the leg's others.
  std::string name;
  std::vector<Job> jobs;
  /// Trips that run once, to compute the filter of a long convolution as their output.
  std::vector<Job> filter_jobs;
  Extent items = 1;
  Extent chunk = 1;
  std::size_t workspace_bytes = 0;
  bool overwrites_source = false;
};

/// The route that transforms these pieces. The first trip moves every piece to where its
/// frequencies belong, so that the others can work in place; a c2r does the same in reverse.
Route cooley_tukey_route(const Leg& leg, const std::vector<Piece>& pieces);

/// Bluestein's algorithm on a leg's one axis, by a convolution whose length is the product of
/// `pieces`. The last piece is transformed, multiplied and transformed back in one trip.
Route bluestein_route(const Leg& leg, const std::vector<int>& pieces);

}  // namespace wingbeat::cuda

#pragma once

#include <cstddef>
#include <vector>

#include "cuda/limits.hpp"
#include "cuda/planner/appraiser.hpp"
#include "cuda/planner/design.hpp"
#include "cuda/planner/route.hpp"

namespace wingbeat::cuda {

/// A route, with designs for each of its jobs from the most promising.
struct Candidate {
  Route route;
  std::vector<std::vector<Design>> designs;
  /// With the first design of each job.
  double seconds = 0;
};

/// How many alternatives a search keeps.
struct Breadth {
  std::size_t routes = 1;
  std::size_t designs = 1;
};

/// The routes of a leg, from the most promising. Throws if none fits the leg's workspace.
std::vector<Candidate> search_routes(const Leg& leg, const Limits& limits, Breadth breadth);

/// The same for another family of kernels, by its rough times alone.
Route best_route(const Leg& leg, const Limits& limits, Appraiser& appraiser);

}  // namespace wingbeat::cuda

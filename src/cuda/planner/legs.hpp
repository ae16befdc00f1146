#pragma once

#include <vector>

#include <wingbeat/plan.hpp>

#include "cuda/limits.hpp"
#include "cuda/planner/appraiser.hpp"
#include "cuda/planner/route.hpp"

namespace wingbeat::cuda {

/// Cuts a problem into legs: an axis that is too long to share a route with others gets its own.
std::vector<Leg> cut_into_legs(const core::Geometry& geometry, const PlanOptions& options,
                               Appraiser& appraiser);

/// The legs for the kernels that are compiled for each size.
std::vector<Leg> cut_into_legs(const core::Geometry& geometry, const PlanOptions& options,
                               const Limits& limits);

}  // namespace wingbeat::cuda

#pragma once

#include "gpu/planner/cost/resource_use.hpp"
#include "gpu/planner/limits.hpp"

namespace wingbeat::gpu {

/// The time that a kernel should take, from its launch to the next one's.
double predict_seconds(const TripProblem& trip, const KernelConfig& config, const ResourceUse& use,
                       const Limits& limits);

/// Whether the tiles follow each other through memory, and leave it idle at times. A kernel that
/// keeps it busy as it is loses a little by the further requests.
bool gains_by_prefetching(const TripProblem& trip, const KernelConfig& config,
                          const Limits& limits);

/// No prediction for this tile is lower, whatever its threads, tables and staging.
double least_seconds(const TripProblem& trip, const KernelConfig& config, const Limits& limits);

/// The least that any trip over this many bytes, read and written, can take.
double floor_seconds(double bytes, const Limits& limits);

}  // namespace wingbeat::gpu

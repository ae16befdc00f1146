#pragma once

#include "cuda/limits.hpp"
#include "cuda/planner/demand.hpp"

namespace wingbeat::cuda {

/// The time that a kernel should take, from its launch to the next one's.
double predict_seconds(const Job& job, const Design& design, const Demand& demand,
                       const Limits& limits);

/// The least that any trip over this many bytes, read and written, can take.
double floor_seconds(double bytes, const Limits& limits);

}  // namespace wingbeat::cuda

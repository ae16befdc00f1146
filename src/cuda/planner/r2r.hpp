#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "cuda/planner/itinerary.hpp"
#include "cuda/planner/r2r_pass.hpp"

namespace wingbeat::cuda {

/// One pass of an r2r, or two in a relay.
struct R2rStep {
  /// The later of two.
  R2rPass pass;
  /// The trips with their ports, where the pass is not left to the planner of any FFT.
  std::optional<Choice> choice;
};

/// The first step reads the input. It writes an array with the output's strides, in which the
/// others work.
struct R2rPlan {
  std::vector<R2rStep> steps;
  /// The factors of every port.
  std::vector<std::byte> table;
};

/// `arrays.output` is the port of the array between the steps.
R2rPlan plan_r2r(core::Geometry geometry, R2rArrays arrays, const Limits& limits,
                 std::size_t workspace_limit);

}  // namespace wingbeat::cuda

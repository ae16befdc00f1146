#pragma once

#include <memory>

#include "gpu/planner/configure/kernel_config.hpp"
#include "gpu/planner/limits.hpp"
#include "gpu/planner/trip_problem.hpp"
#include "wingbeat/kernel/detail/tile_layout.hpp"

namespace wingbeat::gpu {

/// A trip and a configuration, worked out to the last pitch.
struct KernelLayout {
  Precision precision = Precision::f32;
  TripConstants constants;
  int resident = 1;
  int shared_bytes = 0;
  /// Of the input and of the output.
  std::shared_ptr<const OperatorText> operators[2] = {};
};

kernel::detail::Spacing spacing_of(const TripProblem& trip, bool on_output);

/// All but where things lie in shared memory, which neither tables nor general kernels depend on.
KernelLayout outline_kernel(const TripProblem& trip, const KernelConfig& config);

KernelLayout lay_out_kernel(const TripProblem& trip, const KernelConfig& config,
                            const Limits& limits);

}  // namespace wingbeat::gpu

#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "gpu/planner/configure/kernel_config.hpp"
#include "gpu/planner/decompose/decomposition.hpp"
#include "gpu/planner/limits.hpp"

namespace wingbeat::gpu {

/// The pace of two trips that share one kernel (kernels/run_fused.hpp).
struct Fusion {
  /// The rounds that an item of the batch takes, and by how many the second trip is behind.
  int steps = 1;
  int lag = 0;

  explicit operator bool() const { return lag > 0; }
};

/// How a subproblem is done: a decomposition, and a kernel configuration for each of its trips.
struct Solution {
  Decomposition decomposition;
  std::vector<KernelConfig> configs;
  Fusion fusion = {};
};

/// A decomposition, with configurations for each of its trips from the most promising.
struct Candidate {
  Decomposition decomposition;
  std::vector<std::vector<KernelConfig>> configs;
  /// Of `best`.
  double seconds = 0;
  Fusion fusion = {};

  /// With the first configuration of each trip.
  Solution best() const;
};

/// How many alternatives a search keeps.
struct Breadth {
  std::size_t decompositions = 1;
  std::size_t configs = 1;
  /// If it is not empty, only the solution of this name is kept, if there is one.
  std::string_view only = {};
};

/// The decompositions of a subproblem, from the most promising. Throws if none fits the
/// subproblem's workspace.
std::vector<Candidate> search_decompositions(const Subproblem& subproblem, const Limits& limits,
                                             Breadth breadth);

}  // namespace wingbeat::gpu

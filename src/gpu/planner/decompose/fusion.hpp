#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <vector>

#include "gpu/planner/decompose/search.hpp"

namespace wingbeat::gpu {

/// Fused trips: a way to run a subproblem as two trips in one kernel, which hand each item of the
/// batch over through L2, if there is one that should take less than `seconds`.
std::optional<Candidate> find_fusion(const Subproblem& subproblem, const Limits& limits,
                                     double seconds, Breadth breadth);

/// Gives decompositions with up to so many configurations for each trip, within the limits that
/// hold in a fused kernel.
using FusedCandidates = std::function<std::vector<Candidate>(const Limits&, std::size_t configs)>;

/// The same, among decompositions of the caller's.
std::optional<Candidate> find_fusion(const Subproblem& subproblem, const Limits& limits,
                                     double seconds, const FusedCandidates& decompositions);

}  // namespace wingbeat::gpu

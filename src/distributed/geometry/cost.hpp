#pragma once

// The roofline model, and the choice that it makes where nothing is measured.

#include <vector>

#include <wingbeat/mpi/model.hpp>

#include "distributed/geometry/route.hpp"

namespace wingbeat::distributed {

mpi::Prediction cost_of(const Job& job, const std::vector<Stage>& stages,
                        const mpi::Cluster& cluster);

/// Slabs and pencils on `ranks` ranks, as far as `decomposition` allows each.
std::vector<Middle> middles_on(const Leg& leg, mpi::Decomposition decomposition, int ranks);

/// The ranks that the options name, or else as many as the problem can keep busy.
int middle_ranks_for(const Leg& leg, const mpi::PlanOptions& options);

/// The grid that the model expects to be faster. It depends on nothing but its arguments, so all
/// ranks find the same.
Middle cheapest_middle(const Leg& leg, const mpi::PlanOptions& options,
                       const mpi::Cluster& cluster);

}  // namespace wingbeat::distributed

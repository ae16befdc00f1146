#pragma once

#include <memory>
#include <string>

#include "distributed/pipeline.hpp"

namespace wingbeat::distributed {

/// Settles what the options leave open: from wisdom, else by the model or by timing. `problem`
/// names the leg for wisdom, with no spaces. Collective, and all ranks choose alike.
std::unique_ptr<Pipeline> plan_pipeline(const Team& team, const Leg& leg,
                                        const mpi::PlanOptions& options,
                                        const std::string& problem);

}  // namespace wingbeat::distributed

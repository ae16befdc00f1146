#pragma once

#include <limits>
#include <optional>

#include "cuda/planner/itinerary.hpp"

namespace wingbeat::cuda {

/// A way to run a leg as two trips in one kernel, which hand each item of the batch over through
/// L2, if there is one that should take less than `seconds`.
std::optional<Choice> find_relay(const Leg& leg, const Limits& limits,
                                 double seconds = std::numeric_limits<double>::infinity());

}  // namespace wingbeat::cuda

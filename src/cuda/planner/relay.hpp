#pragma once

#include <cstddef>
#include <functional>
#include <limits>
#include <optional>
#include <vector>

#include "cuda/planner/itinerary.hpp"

namespace wingbeat::cuda {

/// A way to run a leg as two trips in one kernel, which hand each item of the batch over through
/// L2, if there is one that should take less than `seconds`.
std::optional<Choice> find_relay(const Leg& leg, const Limits& limits,
                                 double seconds = std::numeric_limits<double>::infinity());

/// Gives routes with up to so many designs for each trip, within the limits that hold in a relay.
using RelayRoutes = std::function<std::vector<Candidate>(const Limits&, std::size_t designs)>;

/// The same, among routes of the caller's.
std::optional<Choice> find_relay(const Leg& leg, const Limits& limits, double seconds,
                                 const RelayRoutes& routes);

}  // namespace wingbeat::cuda

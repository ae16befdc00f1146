#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cuda/planner/search.hpp"

namespace wingbeat::cuda {

/// How two trips share a kernel, to hand over through L2.
struct Relay {
  /// The items by which the second trip follows the first; 0 where there is no relay.
  int lag = 0;
  /// In the jobs as they are described.
  Extent items = 0;
  /// The byte of the workspace at which a counter for each item starts.
  std::size_t counter_offset = 0;
};

/// What was chosen for one leg: a route, and a design for each of its jobs.
struct Choice {
  Route route;
  std::vector<Design> designs;
  Relay relay = {};
};

/// A choice for each leg of a problem. It is the whole recipe, and needs no device.
using Itinerary = std::vector<Choice>;

/// The alternatives that `Effort::measure` times, and among which wisdom is looked up.
inline constexpr Breadth measured_breadth{.routes = 4, .designs = 10};

/// The cost model's choice.
Itinerary estimate_itinerary(const std::vector<Leg>& legs, const Limits& limits);

/// The text that wisdom keeps.
std::string name_of(const Itinerary& itinerary);

/// The itinerary of that name, if it is still among the alternatives.
std::optional<Itinerary> find_itinerary(std::string_view name, const std::vector<Leg>& legs,
                                        const Limits& limits);

}  // namespace wingbeat::cuda

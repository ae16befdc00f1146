#include "cuda/planner/itinerary.hpp"

#include <algorithm>
#include <utility>

#include "core/text.hpp"
#include "cuda/planner/relay.hpp"

namespace wingbeat::cuda {
namespace {

std::string name_of(const Choice& choice) {
  std::string name = choice.route.name;
  for (const Design& design : choice.designs) name += core::concat(",", cuda::name_of(design));
  return choice.relay.lag > 0 ? name + ",relay" : name;
}

std::optional<Choice> find_choice(std::string_view name, const Leg& leg, const Limits& limits) {
  std::optional<Choice> relay = find_relay(leg, limits);
  if (relay && name_of(*relay) == name) return relay;
  const std::vector<std::string_view> parts = core::split(name, ',');
  for (Candidate& candidate : search_routes(leg, limits, measured_breadth)) {
    if (parts.size() != candidate.designs.size() + 1 || parts[0] != candidate.route.name) continue;
    Choice choice{std::move(candidate.route), {}};
    for (const std::vector<Design>& designs : candidate.designs) {
      const auto found = std::ranges::find_if(designs, [&](const Design& design) {
        return cuda::name_of(design) == parts[choice.designs.size() + 1];
      });
      if (found == designs.end()) return std::nullopt;
      choice.designs.push_back(*found);
    }
    return choice;
  }
  return std::nullopt;
}

}  // namespace

Itinerary estimate_itinerary(const std::vector<Leg>& legs, const Limits& limits) {
  Itinerary itinerary;
  for (const Leg& leg : legs) {
    Candidate best = std::move(search_routes(leg, limits, {}).front());
    if (std::optional<Choice> relay = find_relay(leg, limits, best.seconds)) {
      itinerary.push_back(std::move(*relay));
      continue;
    }
    itinerary.push_back({std::move(best.route), {}});
    for (const auto& designs : best.designs) itinerary.back().designs.push_back(designs.front());
  }
  return itinerary;
}

std::string name_of(const Itinerary& itinerary) {
  std::vector<std::string> names;
  names.reserve(itinerary.size());
  for (const Choice& choice : itinerary) names.push_back(name_of(choice));
  return core::join(names, ";");
}

std::optional<Itinerary> find_itinerary(std::string_view name, const std::vector<Leg>& legs,
                                        const Limits& limits) {
  const std::vector<std::string_view> names = core::split(name, ';');
  if (name.empty() || names.size() != legs.size()) return std::nullopt;
  Itinerary itinerary;
  for (const Leg& leg : legs) {
    std::optional<Choice> choice = find_choice(names[itinerary.size()], leg, limits);
    if (!choice) return std::nullopt;
    itinerary.push_back(std::move(*choice));
  }
  return itinerary;
}

}  // namespace wingbeat::cuda

#include "gpu/planner/chooser.hpp"

#include <algorithm>
#include <optional>
#include <string_view>
#include <utility>

#include "core/text.hpp"

namespace wingbeat::gpu {
namespace {

constexpr std::size_t any_rank = 4096;

std::optional<Solution> find_solution(std::string_view name,
                                      const std::vector<Candidate>& candidates) {
  const std::vector<std::string_view> parts = core::split(name, ',');
  for (const Candidate& candidate : candidates) {
    Solution solution = candidate.best();
    for (std::size_t i = 0; i < solution.configs.size() && i + 1 < parts.size(); ++i) {
      for (const KernelConfig& config : candidate.configs[i]) {
        if (name_of(config) != parts[i + 1]) continue;
        solution.configs[i] = config;
        break;
      }
    }
    if (name_of(solution) == name) return solution;
  }
  return std::nullopt;
}

}  // namespace

std::string name_of(const Solution& solution) {
  std::string name = solution.decomposition.name;
  for (const KernelConfig& config : solution.configs) name += core::concat(",", name_of(config));
  // That is the word which stored wisdom has for fused trips.
  return solution.fusion ? name + ",relay" : name;
}

Chooser::Chooser(std::string choice, bool surveys) : choice_(std::move(choice)) {
  if (surveys) surveyed_ = std::make_shared<std::vector<std::vector<Candidate>>>();
}

Chooser Chooser::following(std::string choice) const {
  Chooser chooser(std::move(choice));
  chooser.surveyed_ = surveyed_;
  return chooser;
}

Solution Chooser::choose(const Search& search) {
  const std::size_t decision = chosen_.size();
  if (surveyed_ && surveyed_->size() == decision) surveyed_->push_back(search(measured_breadth));
  const std::vector<std::string_view> names = core::split(choice_, ';');
  std::optional<Solution> solution;
  if (!choice_.empty() && decision < names.size()) {
    const std::string_view name = names[decision];
    if (surveyed_) solution = find_solution(name, candidates(decision));
    // Wisdom outlives the weights of the model, which may now rank its choice anywhere.
    if (!solution && !name.empty()) {
      solution = find_solution(name, search({measured_breadth.decompositions, any_rank, name}));
    }
  }
  if (!solution) solution = search({}).front().best();
  chosen_.push_back(name_of(*solution));
  return std::move(*solution);
}

Solution Chooser::choose(const TripProblem& trip,
                         const std::function<std::vector<KernelConfig>(std::size_t)>& configs) {
  return choose([&](Breadth breadth) {
    Candidate only;
    only.decomposition.trips = {trip};
    only.configs = {configs(breadth.configs)};
    return std::vector{std::move(only)};
  });
}

}  // namespace wingbeat::gpu

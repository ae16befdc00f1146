#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "gpu/planner/decompose/search.hpp"

namespace wingbeat::gpu {

/// The alternatives that `Effort::measure` times.
inline constexpr Breadth measured_breadth{.decompositions = 4, .configs = 10};

/// Tells a solution from the others of its subproblem. Wisdom holds these, with a semicolon between
/// those of a program, so they must not change.
std::string name_of(const Solution& solution);

/// Makes the decisions of one program in turn: as a named choice has them, or else as the cost
/// model would.
class Chooser {
 public:
  /// Gives the candidates of a decision. At the least breadth, the first is the cost model's
  /// choice.
  using Search = std::function<std::vector<Candidate>(Breadth)>;

  /// With `surveys`, it keeps the candidates of every decision.
  explicit Chooser(std::string choice = {}, bool surveys = false);

  Solution choose(const Search& search);
  /// For a single trip, whose `configs(count)` are the caller's to find.
  Solution choose(const TripProblem& trip,
                  const std::function<std::vector<KernelConfig>(std::size_t)>& configs);

  /// The name of each solution so far.
  const std::vector<std::string>& chosen() const { return chosen_; }

  /// After a survey: what a decision had to choose from, and a chooser for the same program that
  /// need not search again.
  const std::vector<Candidate>& candidates(std::size_t decision) const {
    return (*surveyed_)[decision];
  }
  Chooser following(std::string choice) const;

 private:
  std::string choice_;
  std::vector<std::string> chosen_;
  std::shared_ptr<std::vector<std::vector<Candidate>>> surveyed_;
};

}  // namespace wingbeat::gpu

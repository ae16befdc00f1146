#pragma once

#include <map>
#include <tuple>

#include "cpu/planner/costs.hpp"
#include "cpu/steps/lines.hpp"

namespace wingbeat::cpu {

/// Chooses the radices for the passes over one line.
class PassModel {
 public:
  explicit PassModel(const Costs& costs) : costs_(costs) {}

  /// Adds one for each first radix that leaves a length which the other passes can do.
  void add_options(Options& options, const Kernels& kernels, const Transform& transform);
  PassShape shape(const Option& option, Extent length);

 private:
  /// The passes that join blocks of one length into blocks of another.
  struct Passes {
    /// For each split vector, and infinite where no radices do that.
    double cost = 0;
    Extent first_radix = 1;
    int count = 0;
  };

  Passes best(const Kernels& kernels, Extent from, Extent to);
  double scatter_cost(const Kernels& kernels, Extent radix, Extent length) const;
  double pass_cost(const Kernels& kernels, Extent radix, Extent span, bool is_last) const;
  double crowding(const Kernels& kernels, Extent radix, Extent span) const;

  const Costs& costs_;
  std::map<std::tuple<const Kernels*, Extent, Extent>, Passes> known_;
};

}  // namespace wingbeat::cpu

#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "gpu/planner/configure/general_layout.hpp"
#include "gpu/runtime/handover.hpp"
#include "gpu/runtime/program.hpp"

namespace wingbeat::gpu {

/// A trip with its tables, and its kernel of either family.
struct LoadedTrip {
  TripProblem problem;
  KernelConfig config;
  /// The items of the batch that the problem has.
  Extent items = 1;
  /// It fills a table, and so gains nothing by a tuned kernel.
  bool runs_once = false;
  /// Has the tables and the scale.
  TripArguments arguments = {};
  /// If it is set, the text of a tuned kernel that also runs the trip stored after this one.
  TunedKernel::Source fused = nullptr;
  const TunedKernel* tuned = nullptr;
  std::shared_ptr<const Kernel> general = nullptr;
  std::shared_ptr<GeneralLayout> general_layout = nullptr;

  /// Queues `count` items of the batch, from `first_item` on.
  void launch(Handover& handover, const Buffers& buffers, Extent first_item, Extent count,
              Stream stream) const;
};

/// Gives each trip a kernel, and returns the memory of all their tables.
DeviceMemory load_trips(Handover& handover, std::vector<LoadedTrip>& trips);

Launches load_recipe(Handover& handover, const KernelRecipe& recipe);

}  // namespace wingbeat::gpu

#pragma once

#include <limits>
#include <string>

#include "cpu/planner/choices.hpp"
#include "cpu/planner/model.hpp"

namespace wingbeat::cpu {

/// What a plan may use.
struct Resources {
  KernelSet kernels;
  Team team;
  bool may_overwrite_input = false;
  /// Prefers small tiles to speed.
  bool narrow_tiles = false;
  /// A line of more bytes than this is not copied to workspace, if a slower method can avoid it.
  Index longest_copy = std::numeric_limits<Index>::max();
};

/// The threads that this much data has enough work for, up to `most`.
int threads_for_bytes(Index bytes, int most);

/// Decides among the model's options for a single length, and builds the steps.
class LinePlanner {
 public:
  LinePlanner(const Resources& resources, Choices& choices)
      : model_(resources.kernels), resources_(resources), choices_(choices) {}

  /// One contiguous line.
  StepPointer plan_line(const Transform& transform, int threads);
  ColumnShape plan_columns(const Kernels& kernels, const ColumnTask& task, Extent threads);
  Option choose(std::string subject, const Options& options);

  Model& model() { return model_; }
  Team team(int threads) const {
    return {threads, resources_.team.executor, resources_.team.brief};
  }

 private:
  Model model_;
  const Resources& resources_;
  Choices& choices_;
};

}  // namespace wingbeat::cpu

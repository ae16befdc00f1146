#pragma once

#include <memory>
#include <string>

#include <wingbeat/plan.hpp>

namespace wingbeat::mpi {

/// The transform of one tile of a rank's data.
class WINGBEAT_API LocalTransform {
 public:
  virtual ~LocalTransform() = default;

  /// The views are of the planned device's memory, and are aligned to 64 bytes. The input may be
  /// overwritten. On a GPU, the work is to be queued on `stream`.
  virtual void execute(const View& input, const View& output, Stream stream) const = 0;
};

/// What does the arithmetic of a distributed plan. Derive from it to use another library.
class WINGBEAT_API LocalEngine {
 public:
  virtual ~LocalEngine() = default;

  /// Names the engine in `explain` and in wisdom. It must be the same on every rank.
  virtual std::string name() const = 0;

  /// The problem is the plainest kind: a batch of row-major arrays with no gaps, out of place, with
  /// every axis transformed and no scaling. An r2r problem is forward, and has a kind for each
  /// axis. What is thrown here, or by the transform, is raised on every rank.
  virtual std::unique_ptr<LocalTransform> plan(const Problem& problem,
                                               const wingbeat::PlanOptions& options) const = 0;
};

}  // namespace wingbeat::mpi

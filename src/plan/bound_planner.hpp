#pragma once

// What libwingbeat lends to libwingbeat_cufft. Like bridge.hpp, it is exported but not installed.

#include <cstddef>
#include <memory>

#include <wingbeat/plan.hpp>

namespace wingbeat::bridge {

/// Plans and allocates in one CUDA context, whichever thread calls and whatever is current there.
class BoundPlanner {
 public:
  virtual ~BoundPlanner() = default;

  virtual Device device() const = 0;
  virtual std::size_t memory_bytes() const = 0;
  /// As `cached_plan`, with the context's device in place of that of `options`.
  virtual Plan plan(const Problem& problem, PlanOptions options) const = 0;
  virtual std::shared_ptr<std::byte> allocate(std::size_t bytes) const = 0;
};

/// For the context that the CUDA runtime would use on this thread: the current one, or else the
/// primary context of cuda:0. Throws DeviceError, saying what is missing, where it cannot be used.
WINGBEAT_API std::shared_ptr<const BoundPlanner> planner_of_current_context();

}  // namespace wingbeat::bridge

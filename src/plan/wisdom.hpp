#pragma once

#include <memory>

#include "core/engine.hpp"

namespace wingbeat::plan {

/// Has the engine plan a problem that is neither empty nor tangled, with any wisdom for it as the
/// hint. What `Effort::measure` finds becomes wisdom.
std::shared_ptr<const core::Program> plan_with_wisdom(const core::Engine& engine,
                                                      const Problem& problem,
                                                      const core::Geometry& geometry,
                                                      const PlanOptions& options);

}  // namespace wingbeat::plan

#pragma once

#include "core/geometry.hpp"
#include "cpu/planner/line_planner.hpp"

namespace wingbeat::cpu {

/// The threads that a geometry has enough work for, up to `most`.
Team team_for(const core::Geometry& geometry, int most, Executor* executor);

/// Whether a plan that may write to its out-of-place input does.
bool can_use_input(const core::Geometry& geometry);

StepPointer plan_steps(const core::Geometry& geometry, const Resources& resources,
                       Choices& choices);

/// What `plan_steps` does for an r2r.
StepPointer plan_r2r(const core::Geometry& geometry, const Resources& resources, Choices& choices);

}  // namespace wingbeat::cpu

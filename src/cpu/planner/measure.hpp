#pragma once

#include <chrono>
#include <string>

#include "cpu/planner/planner.hpp"

namespace wingbeat::cpu {

/// Times the model's best few options for each decision in turn, on arrays of its own, and returns
/// the hint for the fastest plan that needs at most `max_scratch_bytes`.
///
/// It starts from `hint`, and returns that where there is no memory for the arrays.
std::string measure(const core::Geometry& geometry, const Resources& resources, std::string hint,
                    std::size_t max_scratch_bytes, std::chrono::duration<double> time_limit);

}  // namespace wingbeat::cpu

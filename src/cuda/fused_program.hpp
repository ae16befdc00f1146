#pragma once

#include <memory>

#include "core/engine.hpp"
#include "cuda/gpu.hpp"

namespace wingbeat::cuda {

/// Whether a problem is an r2r, or has 16-bit storage or the user's operators.
bool needs_ports(const core::Geometry& geometry, const PlanOptions& options);

/// Plans such a problem, with the cost model at any effort. The GPU's context must be current.
std::shared_ptr<const core::Program> make_fused_program(const std::shared_ptr<Gpu>& gpu,
                                                        const core::Geometry& geometry,
                                                        const PlanOptions& options);

}  // namespace wingbeat::cuda

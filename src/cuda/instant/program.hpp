#pragma once

#include <memory>

#include "core/engine.hpp"
#include "cuda/gpu.hpp"

namespace wingbeat::cuda::instant {

/// Plans a geometry for the kernels that take their size at run time. The GPU's context must be
/// current.
std::shared_ptr<const core::Program> make_program(std::shared_ptr<Gpu> gpu,
                                                  const core::Geometry& geometry,
                                                  const PlanOptions& options);

}  // namespace wingbeat::cuda::instant

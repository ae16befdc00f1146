#pragma once

// All that the runtime asks of this folder. OpenCL C has no templates, so OpenCL shares the planner
// and the butterflies with the other back ends, but has kernels of its own.

#include <memory>

#include "gpu/runtime/program.hpp"

namespace wingbeat::gpu::opencl {

/// Throws DeviceError, saying what is missing, where there is no loader or no device.
std::unique_ptr<Backend> open_backend();

/// The kernel of a trip with no operators, which takes `TripArguments`.
KernelSource trip_source(const KernelLayout& layout, long double scale, const Limits& limits);

/// A program for any geometry. What a load or store operator does on other devices is a trip of its
/// own here. Throws Unsupported for a user's expression, and for double where the device has none.
std::shared_ptr<const core::Program> build_program(const Build& build,
                                                   const core::Geometry& geometry,
                                                   const PlanOptions& options);

inline constexpr OwnKernels kernel_set{trip_source, build_program};

}  // namespace wingbeat::gpu::opencl

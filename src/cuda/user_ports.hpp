#pragma once

#include <wingbeat/error.hpp>

#include "cuda/ported.hpp"

namespace wingbeat::cuda {

/// The port for one of the user's own arrays, with its stored type and their operator.
PortText user_array(const core::Geometry& geometry, const PlanOptions& options, bool output);

/// The address that an operator's expression knows as `data`, or null.
const void* user_data(const Gpu& gpu, const ElementOperator& step);

/// Throws InvalidArgument if a kernel failed to compile at the user's expression.
void blame_expression(const DeviceError& error);

}  // namespace wingbeat::cuda

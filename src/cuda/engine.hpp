#pragma once

#include "core/engine.hpp"

namespace wingbeat::cuda {

/// How many GPUs can be used: 0 where the driver or NVRTC is missing. Never throws.
int device_count() noexcept;

/// The engine of one GPU. Throws DeviceError, saying what is missing, where it cannot be used.
const core::Engine& engine(int device);

/// Calls `release_memory` on the engines that have been used, and starts none.
void release_memory();

}  // namespace wingbeat::cuda

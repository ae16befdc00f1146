#pragma once

#include <memory>

#include "cuda/driver.hpp"
#include "cuda/gpu_engine.hpp"

namespace wingbeat::cuda {

/// The process's driver, opened on first use. Throws DeviceError, saying what is missing.
Driver& driver();

/// Makes this the process's driver, in place of the system's. It must come before any other use.
void install_driver(std::unique_ptr<Driver> replacement);

/// As `engine`, with its full type.
const GpuEngine& gpu_engine(int device);

}  // namespace wingbeat::cuda

#pragma once

#include <wingbeat/device.hpp>

#include "core/engine.hpp"

namespace wingbeat::plan {

/// `device`, with `automatic` replaced by what it stands for on this machine.
Device choose_device(Device device);

/// The engine of a chosen device. Throws DeviceError where there is no such device.
const core::Engine& engine_of(Device device);

}  // namespace wingbeat::plan

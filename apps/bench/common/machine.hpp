#pragma once

#include <optional>
#include <string>

#include "bench/common/fields.hpp"
#include "system/cores.hpp"
#include "system/memory.hpp"

namespace wingbeat::bench {

std::string processor_name();

/// The host's name, processor, vector extensions, cores, memory and system.
Fields describe_machine();

/// "hip" for the device `hip` or `hip:1`, and so for cuda and opencl. For any other it is empty.
std::string backend_named(const std::string& device);
/// The number in a device such as `hip:1` or `1`, unless it is of another backend.
std::optional<int> device_number(const std::string& device, const std::string& backend);

}  // namespace wingbeat::bench

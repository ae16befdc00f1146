#pragma once

#include <cstddef>
#include <string>

#include "bench/common/fields.hpp"

namespace wingbeat::bench {

/// The cores that this process may run on.
int usable_cores();
std::size_t host_memory_bytes();
std::string processor_name();

/// The host's name, processor, vector extensions, cores, memory and system.
Fields describe_machine();

}  // namespace wingbeat::bench

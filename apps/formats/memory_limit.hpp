#pragma once

#include <optional>
#include <string>

#include <wingbeat/types.hpp>

namespace wingbeat::formats {

/// The bytes that a container or a batch system allows this process: the least limit of its control
/// group and those above it, in version 1 or 2. `root` stands in front of /proc and /sys.
std::optional<Extent> memory_limit(const std::string& root = "");

}  // namespace wingbeat::formats

#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "bench/common/fields.hpp"

namespace wingbeat::bench {

/// A client with its options: one contestant.
struct Library {
  std::string label;
  std::filesystem::path worker;
  Fields options;
  /// Variables that are set for the worker alone.
  Fields::Map environment;
  /// Drops what the worker and its loader print.
  bool silent = false;
};

/// Where the workers and the report's program lie.
std::filesystem::path helper_directory();

/// The clients that were built, Wingbeat's first.
std::vector<std::string> installed_clients();

/// Reads each `NAME[:KEY=VALUE]...`, where a name with a slash is the path of a worker. `defaults`
/// fills the options that are not given. Labels come out distinct.
std::vector<Library> parse_libraries(const std::vector<std::string>& specifications,
                                     const Fields& defaults);

}  // namespace wingbeat::bench

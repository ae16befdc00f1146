#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "bench/common/fields.hpp"

namespace wingbeat::bench {

/// The libraries that a command line names.
struct LibraryChoice {
  /// Each is `NAME[:KEY=VALUE]...`, where a name with a slash is the path of a worker.
  std::vector<std::string> names;
  /// Options for each library that does not set its own.
  Fields defaults;
  double timeout_seconds = 600;
};

/// A client with its options: one contestant.
struct Library {
  std::string label;
  std::filesystem::path worker;
  Fields options;
  /// Variables that are set for the worker alone.
  Fields::Map environment;
  /// A worker that is silent for this long has hung.
  double timeout_seconds = 0;
  /// Drops what the worker and its loader print.
  bool silent = false;
};

/// Where the workers and the report's program lie.
std::filesystem::path helper_directory();

/// The clients that were built, Wingbeat's first.
std::vector<std::string> installed_clients();

/// With no names, every client that was built. Labels come out distinct.
std::vector<Library> parse_libraries(const LibraryChoice& choice);

}  // namespace wingbeat::bench

#pragma once

#include <functional>
#include <string>
#include <vector>

namespace wingbeat::cli {

struct Outcome {
  bool succeeded = false;
  /// What the task returned, or the message of what it threw.
  std::string message;
  double seconds = 0;
};

/// Runs `task(i)` for each i under `count`, shared among `workers` child processes, under a
/// progress line. The caller must have no threads, and must not have used a GPU: neither survives
/// `fork`.
std::vector<Outcome> run_in_processes(const char* label, std::size_t count, std::size_t workers,
                                      const std::function<std::string(std::size_t)>& task);

}  // namespace wingbeat::cli

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bench/compare/contest.hpp"
#include "bench/compare/problem_list.hpp"
#include "bench/compare/summary.hpp"

namespace wingbeat::bench {

struct CompareOptions {
  Selection selection;
  /// By default, every client that runs on the device.
  LibraryChoice libraries;
  bool may_overwrite_input = false;
  TimingRules timing;
  SummaryOptions summary;

  /// Where compiled kernels are kept. By default a new directory, so that first plans are cold.
  std::string cache_directory;
  /// Processes that fill that cache before anything is timed.
  int preplan = 0;
  /// Where first plans are not cold, every nth problem is also planned with empty caches.
  std::size_t cold_every = 0;

  /// No problem starts after this long.
  std::optional<double> budget_seconds;
  std::string output = "compare.json";
  std::string markdown;
  bool resume = false;
  bool verbose = false;
};

/// Runs the comparison and prints its tables. Returns whether nothing failed or was wrong.
bool compare(const CompareOptions& options);

}  // namespace wingbeat::bench

#pragma once

#include <string>
#include <vector>

#include "bench/harness/library.hpp"

namespace wingbeat::bench {

struct LifecycleOptions {
  std::vector<std::string> extents;
  std::vector<std::string> extents_files;
  std::vector<std::string> filters;
  /// By default, every client that runs on the device.
  LibraryChoice libraries;
  int warmups = 2;
  int runs = 10;
  /// A negative bound means 1e-6 for float and 1e-15 for double.
  double error_bound = -1;
  std::string output = "result.csv";
  std::string tag;
  bool resume = false;
  bool verbose = false;
};

/// Writes a CSV for each library. Returns whether no benchmark failed.
bool run_lifecycle(const LifecycleOptions& options);
void list_benchmarks(const LifecycleOptions& options);
void list_devices(const LifecycleOptions& options);

}  // namespace wingbeat::bench

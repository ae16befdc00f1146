#pragma once

#include <string>
#include <vector>

#include "bench/common/fields.hpp"
#include "bench/common/statistics.hpp"
#include "bench/compare/problem_list.hpp"

namespace wingbeat::bench {

enum class Status { ok, wrong, unsupported, failed };

const char* status_name(Status status);

/// One library on one problem. Only a result that is `ok` has a time.
struct Measurement {
  Status status = Status::ok;
  std::string message = {};
  /// The median and the least of the rounds, for one execution.
  double seconds = absent;
  double best_seconds = absent;
  double spread = absent;
  /// A copy of the same bytes on the same device.
  double floor_seconds = absent;
  /// The same plan in a bare loop.
  double bare_seconds = absent;
  double error = absent;
  /// With empty caches; with the kernels or the wisdom on disk; and again in the same process.
  double cold_plan_seconds = absent;
  double cached_plan_seconds = absent;
  double warm_plan_seconds = absent;
  double workspace_bytes = absent;
  double table_bytes = absent;
  double joules = absent;
  bool overwrote_input = false;
  std::string explain = {};

  double over_floor() const { return seconds / floor_seconds; }
};

struct Row {
  ListedProblem problem;
  int rounds = 0;
  /// Whether every library's spread came under the target.
  bool steady = true;
  /// In the order of the libraries.
  std::vector<Measurement> measurements = {};

  double gflops(const Measurement& of) const {
    return problem.transform.flops() / of.seconds * 1e-9;
  }
  double over_subject(const Measurement& of) const { return of.seconds / measurements[0].seconds; }
};

struct Results {
  Fields machine;
  Fields settings;
  /// Each one's description, with its `label`. The first is the subject, and the rest its peers.
  std::vector<Fields> libraries;
  std::vector<Row> rows;
};

std::string to_json(const Results& results);
/// Throws std::runtime_error, naming `source`, for anything but results that this release reads.
Results results_from_json(const std::string& text, const std::string& source);

}  // namespace wingbeat::bench

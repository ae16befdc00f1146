#pragma once

#include <functional>
#include <string>
#include <vector>

#include <wingbeat/giant.hpp>

#include "giant/budget.hpp"
#include "giant/endpoint.hpp"

namespace wingbeat::giant {

using ProgressCallback = std::function<bool(const GiantProgress&)>;

/// A planned giant transform. It is immutable, and holds neither buffers nor open files.
struct Job {
  /// One line that tells it from any other computation.
  std::string task;
  /// In the order of their stores.
  std::vector<Endpoint> inputs;
  Endpoint output;
  GiantOptions options;
  Fitted fitted;
};

/// Opens the stores, takes the buffers, and runs the trips that are left.
void run_job(const Job& job, const ProgressCallback& progress);

}  // namespace wingbeat::giant

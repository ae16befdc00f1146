#pragma once

#include <algorithm>
#include <atomic>
#include <thread>
#include <vector>

#include "bench/common/array.hpp"

namespace wingbeat::bench {

/// Calls `task(i)` for each i below `count`, on so many threads, of which the caller's is one.
template <class Task>
void run_tasks(Index count, Index threads, const Task& task) {
  std::atomic<Index> next = 0;
  const auto drain = [&] {
    for (Index i = next++; i < count; i = next++) task(i);
  };
  std::vector<std::jthread> helpers;
  for (Index i = 1; i < std::min(threads, count); ++i) helpers.emplace_back(drain);
  drain();
}

}  // namespace wingbeat::bench

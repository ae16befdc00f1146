#pragma once

#include <cstddef>
#include <string>

namespace wingbeat::cuda {

/// What the planner knows of a GPU, from the device's attributes.
struct Limits {
  std::string name;
  /// 90 for sm_90.
  int architecture = 0;
  int multiprocessors = 0;
  int threads_per_block = 0;
  int threads_per_multiprocessor = 0;
  int blocks_per_multiprocessor = 0;
  int registers_per_multiprocessor = 0;
  /// The most that a block may opt in to.
  int shared_bytes_per_block = 0;
  int shared_bytes_per_multiprocessor = 0;
  /// What the system takes of that for each resident block.
  int reserved_shared_bytes = 0;
  /// The largest portable cluster, or 1 where there are no clusters.
  int blocks_per_cluster = 1;
  /// How many times slower double arithmetic is than float.
  int double_slowdown = 1;
  std::size_t l2_bytes = 0;
  std::size_t memory_bytes = 0;
  /// The peak, from the memory's clock and bus width.
  double bytes_per_second = 0;
  double cycles_per_second = 0;
};

}  // namespace wingbeat::cuda

#pragma once

#include <cstddef>
#include <string>

#include <wingbeat/device.hpp>

namespace wingbeat::gpu {

/// What the planner knows of a GPU, from the device's attributes.
struct Limits {
  std::string name;
  Device device = Device::cuda();
  /// What its kernels are compiled for, as a number and by name: 90 and "sm_90", or 0x90a and
  /// "gfx90a".
  int architecture = 0;
  std::string target;
  /// Of a warp or a wavefront. A block has whole ones.
  int warp_lanes = 32;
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
  /// The largest cluster to plan for, or 1 where there are no clusters.
  int blocks_per_cluster = 1;
  /// A kernel may start before the one ahead of it has ended: programmatic dependent launch.
  bool overlaps_launches = false;
  /// One instruction brings a whole tile into L2.
  bool prefetches = false;
  /// Its kernels have no larger butterfly. It is 32 or 64.
  int largest_radix = 64;
  /// How many times slower double arithmetic is than float.
  int double_slowdown = 1;
  std::size_t l2_bytes = 0;
  /// All the multiprocessors have the same L2.
  bool shares_l2 = true;
  std::size_t memory_bytes = 0;
  /// The peak, from the memory's clock and bus width.
  double bytes_per_second = 0;
  double cycles_per_second = 0;

  /// "cuda"
  std::string interface_name() const {
    const std::string spelling = device.to_string();
    return spelling.substr(0, spelling.find(':'));
  }
  /// "cuda (NVIDIA H100, sm_90)", for `explain`.
  std::string engine_name() const { return interface_name() + " (" + name + ", " + target + ")"; }
};

}  // namespace wingbeat::gpu

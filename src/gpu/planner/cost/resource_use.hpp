#pragma once

#include "gpu/planner/configure/kernel_config.hpp"
#include "gpu/planner/limits.hpp"
#include "gpu/planner/trip_problem.hpp"

namespace wingbeat::gpu {

constexpr int cache_line = 128;

/// How a kernel touches device memory on one side. Lengths are in bytes.
struct Access {
  /// For each block.
  double bytes = 0;
  /// What a warp asks for in one instruction, and the adjacent part of that.
  int warp_bytes = 0;
  int warp_run = 0;
  /// The adjacent part of the whole tile.
  int tile_run = 0;
  /// Each of those runs starts at a multiple of this, which is at most 128.
  int warp_alignment = 0;
  /// From the tile's first address to its last.
  double reach = 0;
};

/// What a configuration asks of the GPU, counted for each block.
struct ResourceUse {
  double blocks = 0;
  int registers = 0;
  int shared_bytes = 0;
  /// Instructions for whole warps.
  double arithmetic = 0;
  double other_instructions = 0;
  /// The instructions of the busiest thread.
  double longest_thread = 0;
  /// Bytes through shared memory, and from tables.
  double shared_traffic = 0;
  double table_traffic = 0;
  int barriers = 0;
  /// It goes there and back.
  bool convolves = false;
  /// Its last stage reads from the other blocks of a cluster.
  bool fetches_from_cluster = false;
  /// The share of the stages whose radix is above 32.
  double large_radices = 0;
  Access input;
  Access output;
};

/// The part of `ResourceUse` that depends on neither the threads nor the tables.
Access access_of(const TripProblem& trip, const KernelConfig& config, bool on_output);

/// The elements of the copy of a staged side, without padding, and their size.
int staged_elements(const TripProblem& trip, const KernelConfig& config, bool on_output);
int staged_element_bytes(const TripProblem& trip, const KernelConfig& config, bool on_output);

ResourceUse resource_use(const TripProblem& trip, const KernelConfig& config, const Access& input,
                         const Access& output);

/// At most what a tile's stages use, and its bytes, with any threads, tables and staging.
ResourceUse least_use(const TripProblem& trip, KernelConfig config);

/// The most registers that a thread may have, with `resident` blocks on a multiprocessor.
int register_allowance(int threads, int resident, const Limits& limits);

/// The blocks that fit a multiprocessor at once, which may be none.
int resident_blocks(const ResourceUse& use, int threads, const Limits& limits);

}  // namespace wingbeat::gpu

#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "core/engine.hpp"
#include "cuda/gpu.hpp"
#include "cuda/planner/itinerary.hpp"

namespace wingbeat::cuda {

/// The three arrays of one execution.
struct Buffers {
  core::Operand input;
  core::Operand output;
  std::byte* workspace = nullptr;
  /// For the trips that have a port in place of the input or of the output.
  PortArguments ports[2] = {};
};

/// Sets `at` to where one side of a job starts for an item of its route: the real parts, and the
/// imaginary parts if those are apart.
void locate(const Job& job, bool on_output, const Buffers& buffers, Extent item, void* (&at)[2]);

/// A job with its kernel and its tables.
struct CompiledTrip {
  Job job;
  Design design;
  /// With a lag, this trip's kernel also runs the trip that is stored after it.
  Relay relay = {};
  std::shared_ptr<const Kernel> kernel = nullptr;
  int shared_bytes = 0;
  /// Has the tables and the scale.
  TripArguments arguments = {};

  /// Queues `lines` of the job's lines, starting from item `first_item` of its route.
  void launch(const Gpu& gpu, const Buffers& buffers, Extent first_item, Extent lines,
              Stream stream) const;
  /// Queues a relay with `next`, over `items` items.
  void launch_relay(const CompiledTrip& next, const Gpu& gpu, const Buffers& buffers,
                    Extent first_item, Extent items, Stream stream) const;
};

/// Takes blocks off a multiprocessor until each thread has registers for what it spilled. Returns
/// whether that is worth another compile.
bool make_room(Design& design, int spilled_bytes, const Limits& limits);

/// Gives each trip its kernel, compiled in parallel, and returns the memory of all their tables.
DeviceMemory compile_trips(Gpu& gpu, std::vector<CompiledTrip>& trips);

}  // namespace wingbeat::cuda

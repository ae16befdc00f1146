#pragma once

#include <chrono>
#include <functional>
#include <vector>

#include "cuda/compiled_trip.hpp"
#include "cuda/planner/itinerary.hpp"

namespace wingbeat::cuda {

/// Times trips on arrays of its own, which grow to what they need.
class Stopwatch {
 public:
  explicit Stopwatch(Gpu& gpu) : gpu_(gpu) {}

  /// The best of a few runs of one chunk. Throws OutOfMemory.
  double seconds(CompiledTrip trip);
  /// The same for the two trips of a relay.
  double seconds(CompiledTrip first, CompiledTrip second, std::size_t workspace_bytes);

 private:
  double best_of_three(double expected_seconds, const std::function<void(Stream)>& work) const;
  /// The address of element 0 of an array that holds all that one side touches.
  core::Operand make_room(const Job& job, bool on_output, DeviceMemory& memory);

  Gpu& gpu_;
  DeviceMemory source_;
  DeviceMemory target_;
};

/// Times the most promising alternatives until the limit, and keeps the fastest. Where there is no
/// memory to time them in, it gives the cost model's choice.
Itinerary measure_itinerary(Gpu& gpu, const std::vector<Leg>& legs,
                            std::chrono::duration<double> time_limit);

}  // namespace wingbeat::cuda

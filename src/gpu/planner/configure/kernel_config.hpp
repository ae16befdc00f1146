#pragma once

#include <string>

#include "gpu/kernels/trip.hpp"

namespace wingbeat::gpu {

enum class Method { direct, rader, bluestein };

/// How a kernel does a `TripProblem`.
struct KernelConfig {
  Method method = Method::direct;
  /// Without its walks and pitches. For Rader and Bluestein it is that of the convolution.
  kernel::detail::Tile tile;
  bool staged_input = false;
  bool staged_output = false;
  bool tabled = false;
  /// Each block asks L2 for the input of a later one. It is an argument, and no part of the text.
  bool prefetches = false;
  /// The blocks that should share a multiprocessor, which bounds their registers and padding.
  int resident = 1;
  /// The cost model's prediction.
  double seconds = 0;

  bool is_staged(bool on_output) const { return on_output ? staged_output : staged_input; }
};

/// Tells a configuration from the others of its trip, in printable ASCII with no spaces.
std::string name_of(const KernelConfig& config);

}  // namespace wingbeat::gpu

#pragma once

#include <string>

#include "cuda/limits.hpp"
#include "cuda/planner/design.hpp"
#include "cuda/planner/job.hpp"

namespace wingbeat::cuda {

/// A job and a design, worked out to the last pitch.
struct Blueprint {
  Precision precision = Precision::f32;
  Trip trip;
  int resident = 1;
  int shared_bytes = 0;
  /// Of the input and of the output.
  std::shared_ptr<const PortText> ports[2] = {};
};

Blueprint draw_blueprint(const Job& job, const Design& design, const Limits& limits);

/// The constants and the one instantiation from which NVRTC makes the kernel.
std::string kernel_text(const Blueprint& blueprint);

/// Its parts, for a kernel that does other work with the same tile: the definition of a struct of
/// constants, and the function `trip` with its parameter `arguments`.
std::string spec_text(const char* name, const Blueprint& blueprint);
std::string entry_text(int threads, int resident, const char* parameter, const std::string& body);

/// The text for two trips with equal threads that run as a relay, given their lines in one item.
std::string relay_text(const Blueprint& first, Extent first_lines, const Blueprint& second,
                       Extent second_lines);

}  // namespace wingbeat::cuda

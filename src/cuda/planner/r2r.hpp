#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "cuda/limits.hpp"
#include "cuda/planner/design.hpp"
#include "cuda/planner/job.hpp"
#include "cuda/planner/port_text.hpp"

namespace wingbeat::cuda {

/// An FFT whose ports make it the r2r transform along some axes.
struct R2rPass {
  /// It does the axes from this one on.
  std::size_t first_axis = 0;
  core::Geometry fft;
  PortText load;
  PortText store;
  std::vector<std::byte> table;
  /// For several axes, which share one trip.
  Job job;
  std::optional<Design> design;
};

/// The next pass of an r2r, of whose axes those from `end` on are done. It reads and writes through
/// the ports `input` and `output`, or `last_output` if it leaves no axis to do.
R2rPass plan_r2r_pass(const core::Geometry& geometry, std::size_t end, const PortText& input,
                      const PortText& output, const PortText& last_output, const Limits& limits);

}  // namespace wingbeat::cuda

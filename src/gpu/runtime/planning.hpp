#pragma once

// Effort and wisdom, for any program on a GPU: a plain transform, or one with fused work.

#include <cstddef>
#include <functional>
#include <memory>

#include "core/engine.hpp"
#include "gpu/runtime/program.hpp"

namespace wingbeat::gpu {

/// One of a program's arrays, so that `Effort::measure` can make its own.
struct ArraySize {
  std::size_t bytes = 0;
  /// The byte at which element 0 lies.
  std::size_t origin = 0;
  /// There is a second one, of imaginary parts.
  bool split = false;
};

struct ArraySizes {
  ArraySize input;
  ArraySize output;
  bool in_place = false;
};

/// Makes a program, and leaves to the chooser what the cost model alone would decide. It is called
/// in the GPU's context, perhaps many times and on several threads at once.
using ProgramBuilder = std::function<std::shared_ptr<const core::Program>(const Build&)>;

/// The program that the wisdom names, or else the fastest that `Effort::measure` finds, or else the
/// cost model's. It is tied to the GPU's context, and lives as long as a graph that captures it.
std::shared_ptr<const core::Program> plan_program(const std::shared_ptr<Gpu>& gpu,
                                                  const core::Planning& planning,
                                                  const ArraySizes& arrays,
                                                  const ProgramBuilder& build);

/// The GPU of a program that `plan_program` made, or else null.
Gpu* gpu_of(const core::Program& program);

/// The device's time for `work`: the best of a few runs.
double best_seconds(const Gpu& gpu, const std::function<void(Stream)>& work);

}  // namespace wingbeat::gpu

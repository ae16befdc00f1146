#pragma once

#include <cstddef>

#include "core/engine.hpp"
#include "cuda/gpu.hpp"

namespace wingbeat::cuda {

/// Runs a call with a host view on either side: copies in, runs, copies out, and waits. Of the
/// host's output it writes the problem's elements alone, since the gaps may be in use.
void run_staged(Gpu& gpu, const core::Program& program, const core::Call& call,
                std::byte* workspace);

}  // namespace wingbeat::cuda

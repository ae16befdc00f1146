#pragma once

// How every kind of plan counts its workspace, and reports a lack of memory.

#include <algorithm>
#include <cstdint>
#include <string>

#include <wingbeat/error.hpp>

#include "core/engine.hpp"
#include "core/text.hpp"

namespace wingbeat::plan {

/// What it may take to align a caller's workspace.
inline constexpr std::size_t workspace_slack = core::workspace_alignment - 1;

inline std::byte* aligned(std::byte* workspace) {
  return workspace + -reinterpret_cast<std::uintptr_t>(workspace) % core::workspace_alignment;
}

inline PlanOptions less_slack(PlanOptions options) {
  options.max_workspace_bytes -= std::min(options.max_workspace_bytes, workspace_slack);
  return options;
}

/// What a caller must offer for a program, which may be null.
inline std::size_t workspace_with_slack(const core::Program* program) {
  const std::size_t bytes = program != nullptr ? program->workspace_bytes() : 0;
  return bytes == 0 ? 0 : bytes + workspace_slack;
}

[[noreturn]] inline void throw_over_limit(const std::string& name, const PlanOptions& options,
                                          std::size_t needed) {
  throw OutOfMemory(core::concat(name, ": max_workspace_bytes is ", options.max_workspace_bytes,
                                 ", and the plan needs ", needed));
}

[[noreturn]] inline void throw_out_of_memory(const std::string& name, const char* activity) {
  throw OutOfMemory(core::concat(name, ": out of host memory while ", activity,
                                 "; free some, or transform less at a time"));
}

}  // namespace wingbeat::plan

#pragma once

#include <memory>
#include <string_view>

#include "core/engine.hpp"

namespace wingbeat::cpu {

/// The CPU engine, with the best instruction set of this processor or the one that `WINGBEAT_ISA`
/// names. Throws InvalidArgument where that one is unknown or cannot run here.
const core::Engine& engine();

/// An engine for one of `usable_instruction_sets()`.
std::unique_ptr<const core::Engine> make_engine(std::string_view instruction_set);

/// The threads that these options and the environment allow.
int most_threads(const PlanOptions& options);

}  // namespace wingbeat::cpu

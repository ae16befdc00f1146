#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <wingbeat/types.hpp>

#include "cpu/kernels/table.hpp"

namespace wingbeat::cpu {

/// The kernels that a plan may use, widest first. The narrower ones serve lengths and counts that
/// would not fill a wide vector.
using KernelSet = std::vector<const Kernels*>;

/// The instruction sets that this processor can run, best first.
std::vector<std::string> usable_instruction_sets();

/// Throws InvalidArgument unless `name` is one of those.
KernelSet kernels_of(std::string_view name, Precision precision);

}  // namespace wingbeat::cpu

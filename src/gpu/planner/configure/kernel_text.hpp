#pragma once

// The text of a kernel: constants, and one instantiation of a template of gpu/kernels.

#include <compare>
#include <string>

#include "gpu/planner/configure/kernel_layout.hpp"

namespace wingbeat::gpu {

struct KernelSource {
  /// Defines the kernel `trip`, whose one parameter is a struct. It may include the embedded
  /// headers, as "wingbeat/kernel/detail/x.hpp" and "gpu/kernels/y.hpp".
  std::string text;
  /// The most dynamic shared memory that a launch will ask for.
  int shared_bytes = 0;
  /// For a general kernel, the name by which the library may have it built in.
  std::string name = {};

  auto operator<=>(const KernelSource&) const = default;
};

/// A kernel that makes one call.
struct KernelEntry {
  /// The includes and definitions that the call needs.
  std::string preamble;
  /// The type of the kernel's parameter, which the call knows as `arguments`.
  std::string parameter;
  std::string call;
  int threads = 1;
  /// The blocks that should fit a multiprocessor, which bounds the registers; 0 leaves that to the
  /// compiler.
  int resident = 0;
  int shared_bytes = 0;
};

WINGBEAT_API KernelSource kernel_source(const KernelEntry& entry);

/// Defines the struct of constants that the templates take as `Spec`.
std::string spec_text(const char* name, const KernelLayout& layout);

KernelSource trip_source(const KernelLayout& layout);

/// Two trips with equal threads in one kernel, given their lines in one item of the batch, and the
/// other constants of kernels/run_fused.hpp.
KernelSource fused_source(KernelLayout first, Extent first_lines, KernelLayout second,
                          Extent second_lines, int steps, bool ring);

}  // namespace wingbeat::gpu

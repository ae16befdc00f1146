#pragma once

#include <cstddef>

namespace wingbeat::core {
class Program;
}

namespace wingbeat::cpu {

/// A way straight to the work on one short contiguous line, which takes no longer than the usual
/// calls that lead to it. It needs no workspace, and throws nothing.
struct Shortcut {
  explicit operator bool() const { return call != nullptr; }
  void operator()(std::byte* in, std::byte* out) const { call(step, in, out); }

  void (*call)(const void* step, std::byte* in, std::byte* out) = nullptr;
  const void* step = nullptr;
};

/// Empty for any other program, of any engine.
Shortcut shortcut_of(const core::Program* program);

}  // namespace wingbeat::cpu

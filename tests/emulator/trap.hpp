#pragma once

#include <functional>
#include <optional>

namespace wingbeat::emulator {

struct Trap {
  enum class Cause { bad_address, division_by_zero, failed_check };

  Cause cause;
  const void* address;
};

/// Calls `body`. If the processor traps in it, abandons it without unwinding and says why.
std::optional<Trap> catch_trap(const std::function<void()>& body);

}  // namespace wingbeat::emulator

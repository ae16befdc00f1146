#pragma once

#include <cstddef>

#if !defined(__x86_64__)
#include <ucontext.h>
#endif

namespace wingbeat::emulator {

/// A suspended flow of control. One that was never started stands for a thread's own.
class Fiber {
 public:
  /// The next switch to this fiber calls `body`, which must not return, on the given stack.
  void start(std::byte* stack, std::size_t bytes, void (*body)());
  /// Suspends the caller as this fiber, and resumes `other`.
  void switch_to(Fiber& other);

 private:
#if defined(__x86_64__)
  void* stack_pointer_ = nullptr;
#else
  ucontext_t context_{};
#endif
};

}  // namespace wingbeat::emulator

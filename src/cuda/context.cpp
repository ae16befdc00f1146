#include "cuda/context.hpp"

#include <pthread.h>

#include <atomic>
#include <string>

#include <wingbeat/error.hpp>

namespace wingbeat::cuda {
namespace {

// Set in the child of a process that had made a driver.
std::atomic<bool> forked{false};

}  // namespace

Driver::Driver() {
  [[maybe_unused]] static const int registered =
      pthread_atfork(nullptr, nullptr, [] { forked.store(true, std::memory_order_relaxed); });
}

bool Driver::is_inherited() const noexcept { return forked.load(std::memory_order_relaxed); }

void require_own_process(const Driver& driver) {
  if (driver.is_inherited()) {
    throw DeviceError(
        "CUDA cannot be used in a forked child of a process that had started it; fork before the "
        "first use of a GPU, start the child with exec or spawn, or use the CPU");
  }
}

ContextScope::ContextScope(const Context& context) {
  if (context.is_current()) return;
  require_own_process(*context.driver);
  if (!context.is_alive()) {
    throw DeviceError(
        "the CUDA context in which this plan was made on cuda:" + std::to_string(context.device) +
        " has been destroyed or reset; make the plan again");
  }
  context.driver->push_context(context.handle);
  pushed_on_ = context.driver;
}

}  // namespace wingbeat::cuda

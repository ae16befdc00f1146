#pragma once

#include <cstdint>

#include "cuda/driver.hpp"

namespace wingbeat::cuda {

/// Names a context, which its owner may destroy or reset at any time.
struct Context {
  Driver* driver = nullptr;
  ContextObject* handle = nullptr;
  std::uint64_t id = 0;
  int device = 0;

  bool is_current() const noexcept {
    return !driver->is_inherited() && driver->context_id(nullptr) == id;
  }
  /// False too in a forked child, and once the driver has shut down at exit.
  bool is_alive() const noexcept {
    return !driver->is_inherited() && driver->context_id(handle) == id;
  }
};

/// Throws DeviceError if the driver was started before a `fork`.
void require_own_process(const Driver& driver);

/// Makes a context current, and puts the caller's back. Throws DeviceError if it is gone.
class ContextScope {
 public:
  explicit ContextScope(const Context& context);
  ContextScope(const ContextScope&) = delete;
  ContextScope& operator=(const ContextScope&) = delete;
  ~ContextScope() {
    if (pushed_on_ != nullptr) pushed_on_->pop_context();
  }

 private:
  Driver* pushed_on_ = nullptr;
};

/// A ContextScope in which allocating, loading and waiting do not spoil a capture in progress.
class SetupScope {
 public:
  explicit SetupScope(const Context& context)
      : scope_(context),
        driver_(*context.driver),
        mode_(driver_.exchange_capture_mode(Driver::relaxed_capture_mode)) {}
  SetupScope(const SetupScope&) = delete;
  SetupScope& operator=(const SetupScope&) = delete;
  ~SetupScope() { driver_.exchange_capture_mode(mode_); }

 private:
  ContextScope scope_;
  Driver& driver_;
  int mode_;
};

/// For destructors: calls `release(driver)` in the context, unless it took the object with it.
template <class Release>
void release_in(const Context& context, const Release& release) noexcept {
  if (!context.is_alive()) return;
  try {
    const SetupScope scope(context);
    release(*context.driver);
  } catch (...) {  // The context has failed or ended since it was checked.
    return;
  }
}

}  // namespace wingbeat::cuda

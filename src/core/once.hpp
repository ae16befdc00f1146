#pragma once

#include <atomic>

namespace wingbeat::core {

/// A value that is made at its first use, for a `static constinit` variable.
///
/// A plain static makes other threads wait for the first, so a child that is forked meanwhile waits
/// for ever. Here each thread that finds no value makes one, and the first to finish wins. That one
/// is never freed, since a plan may run while the process exits.
template <class T>
class Once {
 public:
  template <class Make>
  T& get(const Make& make) {
    T* known = value_.load(std::memory_order_acquire);
    return known != nullptr ? *known : offer(make);
  }

 private:
  template <class Make>
  [[gnu::cold, gnu::noinline]] T& offer(const Make& make) {
    T* made = new T(make());
    T* known = nullptr;
    if (value_.compare_exchange_strong(known, made)) return *made;
    delete made;
    return *known;
  }

  std::atomic<T*> value_{nullptr};
};

}  // namespace wingbeat::core

#pragma once

#include <wingbeat/types.hpp>

namespace wingbeat {

/// The caller's own threads, for a CPU plan to use in place of the library's pool.
class WINGBEAT_API Executor {
 public:
  using Task = void (*)(void* context, int index) noexcept;

  virtual ~Executor() = default;

  /// How many tasks can run at once.
  virtual int concurrency() const noexcept = 0;

  /// Calls `task(context, i)` once for each i in [0, count), and returns when all have returned.
  /// Tasks never wait for each other, so any order on any threads will do.
  virtual void run(int count, Task task, void* context) = 0;
};

}  // namespace wingbeat

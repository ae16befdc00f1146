#pragma once

#include <nanobind/nanobind.h>
#include <unistd.h>

namespace wingbeat::python {

/// Lets other threads run Python for as long as it lives.
///
/// Before version 3.14, Python ends a daemon thread that asks for the GIL during its exit, by
/// unwinding the thread's stack. Through nanobind's guard that aborts the process. This one parks
/// the thread instead, as later versions do.
class WithoutGil {
 public:
  WithoutGil() noexcept : state_(PyEval_SaveThread()) {}
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;

  ~WithoutGil() {
    try {
      PyEval_RestoreThread(state_);
    } catch (...) {
      for (;;) pause();
    }
  }

 private:
  PyThreadState* state_;
};

}  // namespace wingbeat::python

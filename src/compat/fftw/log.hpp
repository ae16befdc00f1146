#pragma once

#include <exception>
#include <string>
#include <string_view>

#include "compat/log.hpp"

namespace wingbeat::fftw {

/// Adds a line to the file that WINGBEAT_FFTW_LOG names, if it is set.
inline void log(std::string_view event, std::string_view detail) {
  compat::log_to("WINGBEAT_FFTW_LOG",
                 [&] { return std::string(event).append(": ").append(detail); });
}

/// What `work` returns. If it throws, the cause is logged and the result is zero or null.
/// A thread's cancellation is no `std::exception`, and passes.
template <class Work>
auto guarded(std::string_view failure, const Work& work) -> decltype(work()) {
  try {
    return work();
  } catch (const std::exception& error) {
    log(failure, error.what());
    return decltype(work())();
  }
}

}  // namespace wingbeat::fftw

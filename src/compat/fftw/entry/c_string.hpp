#pragma once

#include <cstring>
#include <string>

#include "compat/fftw/log.hpp"

namespace wingbeat::fftw {

/// The text that `make` returns, for the program to `free`; or null.
template <class Make>
char* c_string(const Make& make) {
  return guarded("no text", [&] { return strdup(make().c_str()); });
}

}  // namespace wingbeat::fftw

#pragma once

// libfftw3_mpi plans through the internals of the real FFTW, so its plans are FFTW's own, and the
// program then passes them to functions that are ours. They are handed back. Nothing here loads a
// library, and none of our plans ever goes this way.

#include <wingbeat/types.hpp>

namespace wingbeat::fftw {

/// A function of the real FFTW or of its threads, if the process has loaded them; else null.
void* real_fftw_symbol(Precision precision, const char* name);

bool has_fftw_mpi(Precision precision);

/// Whether this code is the real FFTW's.
bool is_in_real_fftw(Precision precision, void* code);

/// Calls the real FFTW's function of this name. Where there is none, the result is zero or null.
template <class Result, class... Arguments>
Result call_real_fftw(Precision precision, const char* name, Arguments... arguments) {
  const auto function =
      reinterpret_cast<Result (*)(Arguments...)>(real_fftw_symbol(precision, name));
  return function != nullptr ? function(arguments...) : Result();
}

/// Passes a setting on to the planner that libfftw3_mpi uses, if the process has that library.
template <class Result = void, class... Arguments>
void tell_fftw_mpi(Precision precision, const char* name, Arguments... arguments) {
  if (has_fftw_mpi(precision)) call_real_fftw<Result>(precision, name, arguments...);
}

}  // namespace wingbeat::fftw

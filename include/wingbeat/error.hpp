#pragma once

#include <stdexcept>

#include <wingbeat/types.hpp>

namespace wingbeat {

/// The base of everything that Wingbeat throws. The message names the cause and what would work.
class WINGBEAT_API Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A problem, option or view that cannot be right on any machine.
class WINGBEAT_API InvalidArgument : public Error {
 public:
  using Error::Error;
};

/// A sound request for which the chosen device has no kernel. The CPU has one for everything.
class WINGBEAT_API Unsupported : public Error {
 public:
  using Error::Error;
};

/// Host or device memory ran out, or no recipe fits the cap on workspace.
class WINGBEAT_API OutOfMemory : public Error {
 public:
  using Error::Error;
};

/// The device is absent, or its driver or compiler reported a failure.
class WINGBEAT_API DeviceError : public Error {
 public:
  using Error::Error;
};

/// A file could not be read or written.
class WINGBEAT_API IoError : public Error {
 public:
  using Error::Error;
};

}  // namespace wingbeat

#pragma once

#include <string>

#include "emulator/device/services.hpp"

namespace wingbeat::emulator {

/// Names the host's compiler, its options, the prelude and the embedded headers.
const std::string& host_compiler_identity();

/// Compiles a kernel's text to the bytes of a shared library. Throws DeviceError with the log.
std::string compile_for_host(const std::string& text);

/// A kernel that is loaded in this process.
class HostKernel {
 public:
  explicit HostKernel(const std::string& image);
  HostKernel(const HostKernel&) = delete;
  HostKernel& operator=(const HostKernel&) = delete;
  ~HostKernel();

  const Entry& entry() const { return *entry_; }

 private:
  void* library_;
  const Entry* entry_;
};

}  // namespace wingbeat::emulator

#pragma once

#include <CL/cl.h>

#include "bench/worker/backend.hpp"

namespace wingbeat::bench {

/// One in-order queue of an OpenCL device, timed on the host's clock. A buffer is a `cl_mem`.
class OpenClBackend final : public Backend {
 public:
  struct Handles {
    cl_platform_id platform = nullptr;
    cl_device_id device = nullptr;
    cl_context context = nullptr;
    cl_command_queue queue = nullptr;
  };

  /// The option `device` is cpu, gpu, acc or PLATFORM:DEVICE. Without it, a GPU where there is one.
  explicit OpenClBackend(const Fields& options);
  ~OpenClBackend() override;

  Handles& handles() { return handles_; }

  Fields describe() const override;
  std::string list_devices() const override;

  void* allocate(std::size_t bytes) override;
  void release(void* buffer) noexcept override;
  void upload(void* buffer, const void* host, std::size_t bytes) override;
  void download(void* host, const void* buffer, std::size_t bytes) override;
  void copy(void* to, const void* from, std::size_t bytes) override;
  void synchronize() override;

 private:
  Handles handles_;
};

}  // namespace wingbeat::bench

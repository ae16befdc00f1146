#pragma once

// What libwingbeat lends to libwingbeat_mpi beyond its public interface. It is exported but not
// installed, and may change in any release: the two libraries are built together.

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include <wingbeat/plan.hpp>

namespace wingbeat::bridge {

/// `device`, with `automatic` replaced. Throws DeviceError where there is no such device.
WINGBEAT_API Device usable_device(Device device);

/// Names the hardware of `options`, for wisdom.
WINGBEAT_API std::string fingerprint(const PlanOptions& options);
/// A key is "FINGERPRINT PROBLEM". The choice is empty where there is no wisdom.
WINGBEAT_API std::string recall(const std::string& key);
WINGBEAT_API void remember(const std::string& key, const std::string& choice);

/// Queues a kernel, with a copy of the `bytes` at `arguments` as its one parameter.
using Launcher = std::function<void(std::int64_t blocks, int threads, const void* arguments,
                                    std::size_t bytes, Stream stream)>;

/// Lets another process of the node reach device memory.
using MemoryHandle = std::array<char, 64>;

/// A GPU, in the context that a plan made now would have.
class Accelerator {
 public:
  virtual ~Accelerator() = default;

  virtual std::shared_ptr<std::byte> allocate(std::size_t bytes) = 0;
  /// The same host memory, locked for as long as the result lives, if the driver allows that.
  virtual std::shared_ptr<std::byte> pin(std::shared_ptr<std::byte> memory, std::size_t bytes) = 0;
  /// `memory` is what `allocate` returned.
  virtual MemoryHandle export_memory(std::byte* memory) = 0;
  virtual std::shared_ptr<std::byte> import_memory(const MemoryHandle& handle) = 0;
  /// Throws InvalidArgument unless the address is in `space`. `role` names it in the message.
  virtual void check_residence(const void* address, MemorySpace space, const char* role) = 0;

  /// The text is as for `cuda::KernelSource`.
  virtual Launcher compile(const std::string& text) = 0;
  virtual void copy_to_device(void* target, const void* source, std::size_t bytes,
                              Stream stream) = 0;
  virtual void copy_to_host(void* target, const void* source, std::size_t bytes, Stream stream) = 0;
  virtual void zero(void* target, std::size_t bytes, Stream stream) = 0;
  virtual void synchronize(Stream stream) = 0;
};

WINGBEAT_API std::unique_ptr<Accelerator> open_accelerator(Device device);

}  // namespace wingbeat::bridge

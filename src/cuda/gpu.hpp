#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "cuda/context.hpp"
#include "cuda/driver.hpp"
#include "cuda/limits.hpp"

namespace wingbeat::cuda {

struct KernelSource {
  /// Defines `extern "C" __global__ void trip(const __grid_constant__ SomeStruct arguments)`. It
  /// may include the embedded headers, as "wingbeat/kernel/detail/x.hpp" and "cuda/kernels/y.hpp".
  std::string text;
  /// The most dynamic shared memory that a launch will ask for.
  int shared_bytes = 0;
};

/// A function that is loaded in full, so that launching it never waits.
class Kernel {
 public:
  Kernel(const Context& context, const std::string& image, int shared_bytes, const Limits& limits);
  Kernel(const Kernel&) = delete;
  Kernel& operator=(const Kernel&) = delete;
  ~Kernel();

  /// For each thread.
  int registers() const noexcept { return loaded_.registers; }
  /// Each thread's spills and stack.
  int local_bytes() const noexcept { return loaded_.local_bytes; }

 private:
  friend class Gpu;

  Context context_;
  LoadedKernel loaded_;
};

/// Owns device memory, aligned to 256 bytes. It may be destroyed while queued work still uses it
/// (which waits), during a stream capture, and at exit.
class DeviceMemory {
 public:
  DeviceMemory() = default;
  DeviceMemory(DeviceMemory&& other) noexcept { *this = std::move(other); }
  DeviceMemory& operator=(DeviceMemory&& other) noexcept;
  ~DeviceMemory() { reset(); }

  std::byte* data() const noexcept { return data_; }
  std::size_t size() const noexcept { return size_; }

 private:
  friend class Gpu;

  void reset() noexcept;

  Context context_;
  std::byte* data_ = nullptr;
  std::size_t size_ = 0;
};

/// One device, in one context. Any number of threads may use it at once.
///
/// `launch`, `zero` and `borrow` need the context to be current, as it is while the engine plans or
/// runs a program. The rest see to that themselves.
class Gpu {
 public:
  class Loan;

  Gpu(const Context& context, Limits limits);
  Gpu(const Gpu&) = delete;
  Gpu& operator=(const Gpu&) = delete;
  ~Gpu();

  const Context& context() const noexcept { return context_; }
  const Limits& limits() const noexcept { return limits_; }

  /// One kernel for each source: from memory, else from the disk cache, else compiled in parallel.
  std::vector<std::shared_ptr<const Kernel>> kernels(const std::vector<KernelSource>& sources);

  /// Throws OutOfMemory.
  DeviceMemory allocate(std::size_t bytes);
  /// The copy is complete on return.
  DeviceMemory upload(std::span<const std::byte> bytes);

  /// Queues a kernel, with a copy of the `bytes` at `arguments` as its one parameter.
  void launch(const Kernel& kernel, const Launch& shape, const void* arguments, std::size_t bytes,
              Stream stream) const {
    Launch supported = shape;
    supported.overlaps_previous = shape.overlaps_previous && limits_.architecture >= 90;
    context_.driver->launch(kernel.loaded_.function, supported, arguments, bytes, stream);
  }
  void zero(void* memory, std::size_t bytes, Stream stream) const;
  void synchronize(Stream stream) const;

  /// The stream for work done while planning, such as filling a table. The default stream would
  /// wait for the caller's work, and spoil a capture in progress.
  Stream planning_stream() const noexcept { return planning_stream_; }
  /// The device's time for what `work` queues on the private stream that it is given.
  double seconds(const std::function<void(Stream)>& work) const;

  /// Memory from the shared pool, for work that is queued on `stream` while the loan lives. Under
  /// capture it belongs to the graph. Throws OutOfMemory.
  Loan borrow(std::size_t bytes, Stream stream);
  /// Frees the pooled memory and the kernels that nothing is using.
  void release_memory();

 private:
  using KernelKey = std::pair<std::string, int>;

  /// Unloads the kernels that no plan holds, if more than `allowed` are loaded.
  void drop_idle_kernels(std::size_t allowed);
  [[noreturn]] void throw_out_of_memory(std::size_t bytes) const;

  Context context_;
  Limits limits_;
  Stream planning_stream_;
  PoolObject* pool_ = nullptr;
  std::mutex mutex_;
  std::map<KernelKey, std::shared_ptr<const Kernel>> kernels_;
};

class Gpu::Loan {
 public:
  Loan() = default;
  Loan(Loan&& other) noexcept { *this = std::move(other); }
  Loan& operator=(Loan&& other) noexcept;
  ~Loan() {
    if (pooled_ != nullptr) driver_->give_back(pooled_, stream_);
  }

  /// Memory that is freed with the loan instead of going back to the pool.
  explicit Loan(DeviceMemory memory) noexcept : owned_(std::move(memory)) {}

  std::byte* data() const noexcept { return pooled_ != nullptr ? pooled_ : owned_.data(); }

 private:
  friend class Gpu;

  Driver* driver_ = nullptr;
  std::byte* pooled_ = nullptr;
  Stream stream_;
  DeviceMemory owned_;
};

}  // namespace wingbeat::cuda

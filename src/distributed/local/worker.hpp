#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include <wingbeat/view.hpp>

#include "distributed/layout/subarray.hpp"
#include "gpu/gpu.hpp"
#include "plan/bridge.hpp"

namespace wingbeat::distributed {

/// Owns memory that is aligned to 256 bytes.
using Memory = std::shared_ptr<std::byte>;

/// The processor whose memory holds a rank's data, and all that it does besides transforms.
class Worker {
 public:
  virtual ~Worker() = default;

  /// Null for the host.
  virtual gpu::Gpu* gpu() const { return nullptr; }
  MemorySpace space() const { return gpu() != nullptr ? MemorySpace::device : MemorySpace::host; }

  virtual Memory allocate(Extent bytes) const = 0;
  /// A copy of host memory.
  virtual Memory upload(const void* data, Extent bytes) const = 0;
  /// Gets ready to copy and multiply elements of a type, so that a call need not compile.
  virtual void prepare(ElementType /*type*/) {}

  // A GPU only queues these.

  virtual void zero(std::byte* data, Extent bytes) const = 0;
  virtual void copy(ElementType type, const std::vector<PlannedCopy>& copies,
                    const Buffers& buffers) const = 0;
  virtual void multiply(ElementType type, const PointwiseProduct& product, Stream stream) const = 0;
};

/// Uninitialised, and on huge pages if it is large. Throws OutOfMemory.
Memory allocate_host(Extent bytes);

std::unique_ptr<Worker> host_worker();
std::unique_ptr<Worker> gpu_worker(Device device);

}  // namespace wingbeat::distributed

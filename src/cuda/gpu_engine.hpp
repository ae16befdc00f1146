#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "core/engine.hpp"
#include "cuda/driver.hpp"
#include "cuda/gpu.hpp"

namespace wingbeat::cuda {

/// The engine of one device. It makes no context until something is planned.
class GpuEngine final : public core::Engine {
 public:
  GpuEngine(Driver& driver, int device);

  DeviceInfo info() const override;
  std::string fingerprint(const PlanOptions& options) const override;
  std::uint64_t scope() const override { return gpu()->context().id; }
  std::shared_ptr<const core::Program> plan(const core::Geometry& geometry,
                                            const core::Planning& planning) const override;
  void execute(const core::Program& program, const core::Call& call) const override;
  void release_memory() const override;

  const Limits& limits() const noexcept { return limits_; }
  /// The device in the calling thread's context if that is on it, and else in its primary context.
  std::shared_ptr<Gpu> gpu() const;
  /// Throws InvalidArgument unless the address is in `space`, for this device.
  void check_residence(const void* address, MemorySpace space, const char* role,
                       Stream stream) const;

 private:
  void execute_on(Gpu& gpu, const core::Program& program, const core::Call& call) const;

  Driver& driver_;
  int device_;
  Limits limits_;
  mutable std::mutex mutex_;
  mutable ContextObject* primary_ = nullptr;
  /// One for each context that has been used and may still live.
  mutable std::vector<std::shared_ptr<Gpu>> gpus_;
};

/// Ties a program to the context in which it was made, and keeps it alive for as long as a graph
/// that captured it. `GpuEngine::plan` returns these.
std::shared_ptr<const core::Program> bind_program(std::shared_ptr<Gpu> gpu,
                                                  std::shared_ptr<const core::Program> program);

}  // namespace wingbeat::cuda

#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "cuda/gpu.hpp"
#include "cuda/registry.hpp"
#include "support/target.hpp"

namespace wingbeat::test {

/// Runs problems on views of a GPU's memory, real or emulated, from any number of threads.
class DeviceTarget : public Target {
 public:
  explicit DeviceTarget(const PlanOptions& options = {.device = Device::cuda()})
      : Target(options), gpu_(cuda::gpu_engine(options.device.index()).gpu()) {}

  cuda::Gpu& gpu() const { return *gpu_; }

  MemorySpace space() const override { return MemorySpace::device; }

  std::byte* allocate(std::size_t bytes) override {
    cuda::DeviceMemory memory = gpu_->allocate(bytes);
    const std::scoped_lock lock(mutex_);
    std::byte* data = memory.data();
    allocations_[data] = std::move(memory);
    return data;
  }

  void free(std::byte* memory) noexcept override {
    std::unique_lock lock(mutex_);
    const auto freed_on_return = allocations_.extract(memory);
    lock.unlock();
  }

  void upload(std::byte* target, const void* source, std::size_t bytes) override {
    const cuda::ContextScope scope(gpu_->context());
    if (bytes != 0) gpu_->context().driver->copy_to_device(target, source, bytes, {});
    gpu_->synchronize({});
  }

  void download(void* target, const std::byte* source, std::size_t bytes) override {
    const cuda::ContextScope scope(gpu_->context());
    if (bytes != 0) gpu_->context().driver->copy_to_host(target, source, bytes, {});
    gpu_->synchronize({});
  }

 private:
  std::shared_ptr<cuda::Gpu> gpu_;
  std::mutex mutex_;
  std::map<std::byte*, cuda::DeviceMemory> allocations_;
};

}  // namespace wingbeat::test

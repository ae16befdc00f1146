#include "plan/bound_planner.hpp"

#include <utility>

#include <wingbeat/cache.hpp>

#include "cuda/engine.hpp"
#include "cuda/registry.hpp"

namespace wingbeat::bridge {
namespace {

class CudaPlanner final : public BoundPlanner {
 public:
  explicit CudaPlanner(std::shared_ptr<cuda::Gpu> gpu) : gpu_(std::move(gpu)) {}

  Device device() const override { return Device::cuda(gpu_->context().device); }
  std::size_t memory_bytes() const override { return gpu_->limits().memory_bytes; }

  Plan plan(const Problem& problem, PlanOptions options) const override {
    const cuda::ContextScope scope(gpu_->context());
    options.device = device();
    return cached_plan(problem, options);
  }

  std::shared_ptr<std::byte> allocate(std::size_t bytes) const override {
    const auto owner = std::make_shared<cuda::DeviceMemory>(gpu_->allocate(bytes));
    return {owner, owner->data()};
  }

 private:
  std::shared_ptr<cuda::Gpu> gpu_;
};

int current_device() {
  for (int device = 1; device < cuda::device_count(); ++device) {
    if (cuda::driver().current_context(device) != nullptr) return device;
  }
  return 0;
}

}  // namespace

std::shared_ptr<const BoundPlanner> planner_of_current_context() {
  return std::make_shared<CudaPlanner>(cuda::gpu_engine(current_device()).gpu());
}

}  // namespace wingbeat::bridge

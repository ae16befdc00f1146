#include <algorithm>
#include <array>
#include <string>

#include "core/factor.hpp"
#include "core/text.hpp"
#include "distributed/local/worker.hpp"

namespace wingbeat::distributed {
namespace {

/// The text of kernels/elements.hpp.
constexpr const char* elements_text =
#include "elements_text.inc"
    ;

static_assert(sizeof(Launch) <= 4096, "a kernel's arguments hold no more");

Index blocks_for(const Index (&count)[4]) {
  return core::ceil_div(count[0] * count[1] * count[2] * count[3], Launch::elements_per_block);
}

class GpuWorker final : public Worker {
 public:
  explicit GpuWorker(Device device) : gpu_(gpu::open(device)) {}

  gpu::Gpu* gpu() const override { return gpu_.get(); }
  Memory allocate(Extent bytes) const override {
    return gpu_->allocate(std::max<Extent>(bytes, 1)).owner;
  }

  Memory upload(const void* data, Extent bytes) const override {
    return gpu_->upload({static_cast<const std::byte*>(data), static_cast<std::size_t>(bytes)})
        .owner;
  }

  void prepare(ElementType type) override {
    auto& kernel = kernels_[static_cast<int>(type)];
    if (kernel) return;
    const int parts = WireFormat{type}.parts();
    const gpu::KernelEntry entry{
        elements_text, "wingbeat::distributed::Launch",
        core::concat("wingbeat::distributed::run_thread<",
                     core::bytes_of(type) / parts == 4 ? "float, " : "double, ", parts,
                     ">(arguments, blockIdx.x, threadIdx.x)"),
        Launch::threads};
    kernel = gpu_->kernels({gpu::kernel_source(entry)}).front();
  }

  void zero(std::byte* data, Extent bytes) const override { gpu_->zero(data, bytes, {}); }

  void copy(ElementType type, const std::vector<PlannedCopy>& copies,
            const Buffers& buffers) const override {
    Launch launch{};
    Index blocks = 0;
    for (const PlannedCopy& each : copies) {
      blocks += blocks_for(each.loops.count);
      launch.copies[launch.copy_count] = each.in(buffers);
      launch.block_ends[launch.copy_count++] = static_cast<unsigned>(blocks);
      if (launch.copy_count == Launch::most_copies || &each == &copies.back()) {
        queue(type, launch, blocks, buffers.stream);
        launch.copy_count = 0;
        blocks = 0;
      }
    }
  }

  void multiply(ElementType type, const PointwiseProduct& product, Stream stream) const override {
    Launch launch{};
    launch.product = product;
    queue(type, launch, blocks_for(product.count), stream);
  }

 private:
  void queue(ElementType type, const Launch& launch, Index blocks, Stream stream) const {
    gpu_->launch(*kernels_[static_cast<int>(type)], {blocks, Launch::threads}, &launch,
                 sizeof launch, stream);
  }

  std::shared_ptr<gpu::Gpu> gpu_;
  std::array<std::shared_ptr<const gpu::Kernel>, 4> kernels_;
};

}  // namespace

std::unique_ptr<Worker> gpu_worker(Device device) { return std::make_unique<GpuWorker>(device); }

}  // namespace wingbeat::distributed

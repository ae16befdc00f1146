// A worker on a GPU. Pinned memory is copied from where it lies; all else goes through a pinned
// buffer of the lane's.

#include <algorithm>
#include <deque>
#include <utility>

#include <wingbeat/error.hpp>

#include "core/factor.hpp"
#include "core/text.hpp"
#include "giant/runtime/worker.hpp"
#include "gpu/gpu.hpp"
#include "system/memory.hpp"

namespace wingbeat::giant {
namespace {

constexpr int block_threads = 256;

/// A stream on which lanes queue their work one after another, and then each wait for their own. So
/// the device goes on to the next tile however late a thread wakes.
class SharedStream {
 public:
  explicit SharedStream(const gpu::Gpu& gpu) : gpu_(gpu), owner_(gpu.create_stream()) {}

  Stream stream() const { return owner_.get(); }
  /// Ends the lane's turn, and waits for what it has queued.
  void finish(std::unique_lock<std::mutex>& lanes_turn) const {
    const gpu::Gpu::Handle event = gpu_.record(stream());
    lanes_turn.unlock();
    gpu_.wait_for(event);
  }

  std::mutex turn;

 private:
  const gpu::Gpu& gpu_;
  gpu::Gpu::Handle owner_;
};

/// Where pinning is refused, copies still work, but slowly.
class PinnedPages : public Pages {
 public:
  PinnedPages(const gpu::Gpu& gpu, Extent bytes) : Pages(bytes), pinned_(gpu.pin(data(), size())) {}

 private:
  gpu::Gpu::Handle pinned_;
};

class GpuWorker final : public Worker {
 public:
  GpuWorker(const Schedule& schedule, const DevicePlans& plans, TileIo& io)
      : Worker(schedule, plans),
        gpu_(*plans.gpu),
        pointwise_(*plans.pointwise),
        io_(io),
        staging_(static_cast<std::size_t>(lanes())),
        upload_(gpu_),
        compute_(gpu_),
        download_(gpu_) {
    allocate_buffers(
        [&](std::size_t bytes) { return memory_.emplace_back(gpu_.allocate(bytes)).data(); });
  }

 private:
  void before_load(int lane, const Transfer& transfer) override {
    if (!is_direct(transfer)) io_.read(transfer, staging(lane));
  }

  void load(int lane, const Transfer& transfer, std::byte* buffer) override {
    copy(lane, transfer, buffer, true);
  }

  void store(int lane, const Transfer& transfer, std::byte* buffer) override {
    copy(lane, transfer, buffer, false);
  }

  void after_store(int lane, const Transfer& transfer) override {
    if (!is_direct(transfer)) io_.write(transfer, staging(lane));
  }

  void apply(const gpu::PointwiseArguments& work) override {
    constexpr int elements_per_thread = 4;
    const Extent blocks = core::ceil_div(work.elements, block_threads * elements_per_thread);
    gpu_.launch(pointwise_, {blocks, block_threads}, &work, sizeof work, stream());
  }

  Stream stream() const override { return compute_.stream(); }
  void finish(std::unique_lock<std::mutex>& turn) override { compute_.finish(turn); }

  bool is_direct(const Transfer& transfer) const {
    using Kind = gpu::Residence::Kind;
    const Store& store = transfer.store;
    if (transfer.rows.empty()) return true;
    if (store.memory == nullptr) return false;
    const Kind kind = gpu_.residence(store.memory).kind;
    if (kind == Kind::device) {
      throw InvalidArgument("an array is given as host memory, but is in the memory of a GPU");
    }
    return transfer.if_not_finite == nullptr && kind == Kind::pinned &&
           gpu_.residence(store.memory + store.bytes - 1).kind == Kind::pinned;
  }

  void copy(int lane, const Transfer& transfer, std::byte* buffer, bool to_device) {
    const auto size = [](Extent bytes) { return static_cast<std::size_t>(bytes); };
    SharedStream& link = to_device ? upload_ : download_;
    const auto copy_rows = [&](std::byte* host, const Rows& rows) {
      std::pair target(buffer + rows.in_buffer, size(rows.buffer_pitch));
      std::pair source(host + rows.in_store, size(rows.store_pitch));
      if (!to_device) std::swap(target, source);
      gpu_.copy({to_device, target.first, source.first, size(rows.length), size(rows.count),
                 target.second, source.second},
                link.stream());
    };
    std::byte* const staged = is_direct(transfer) ? nullptr : staging(lane);
    std::unique_lock turn(link.turn);
    if (staged != nullptr) {
      copy_rows(staged, {.length = transfer.buffer_bytes});
    } else {
      if (to_device && !transfer.full)
        gpu_.zero(buffer, size(transfer.buffer_bytes), link.stream());
      for (const Rows& rows : transfer.rows) copy_rows(transfer.store.memory, rows);
    }
    link.finish(turn);
  }

  std::byte* staging(int lane) {
    std::optional<PinnedPages>& pages = staging_[lane];
    if (!pages) pages.emplace(gpu_, schedule().tile_bytes());
    return pages->data();
  }

  gpu::Gpu& gpu_;
  const gpu::Kernel& pointwise_;
  TileIo& io_;
  /// Destroyed after `memory_`, whose release waits for any copy that a failure left queued.
  std::vector<std::optional<PinnedPages>> staging_;
  SharedStream upload_;
  SharedStream compute_;
  SharedStream download_;
  std::deque<gpu::DeviceMemory> memory_;
};

}  // namespace

void load_gpu_kernel(DevicePlans& plans, Precision precision) {
  const gpu::KernelEntry entry{
      gpu::include_line("pointwise.hpp"), "PointwiseArguments",
      core::concat("run_pointwise<", gpu::real_name(precision),
                   ">(arguments, blockIdx.x * blockDim.x + threadIdx.x, gridDim.x * blockDim.x)"),
      block_threads};
  plans.gpu = gpu::open(plans.device);
  plans.pointwise = plans.gpu->kernels({gpu::kernel_source(entry)}).front();
  // The compiler has freed tens of MiB, which would otherwise stay resident beside the budget.
  system::trim_heap();
}

std::unique_ptr<Worker> make_gpu_worker(const Schedule& schedule, const DevicePlans& plans,
                                        TileIo& io) {
  return std::make_unique<GpuWorker>(schedule, plans, io);
}

}  // namespace wingbeat::giant

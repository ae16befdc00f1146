#pragma once

#include <condition_variable>
#include <cstddef>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include <wingbeat/plan.hpp>

#include "giant/runtime/transfer.hpp"

namespace wingbeat::giant {

/// What one device needs for a schedule's tiles. It is immutable, and holds no buffers.
struct DevicePlans {
  /// Throws OutOfMemory where a plan needs more workspace than the options allow.
  DevicePlans(const Schedule& schedule, const PlanOptions& options, int slot_count);

  Device device;
  int slots;
  /// For each trip: none if it transforms nothing, and two if it convolves.
  std::vector<std::vector<Plan>> of_trip;
  std::size_t workspace_bytes = 0;
  std::size_t table_bytes = 0;
  /// Null where tiles are kept on the host.
  std::shared_ptr<gpu::Gpu> gpu;
  std::shared_ptr<const gpu::Kernel> pointwise;
};

/// The tiles that a worker has in flight: one for each stage that can keep a resource busy.
int lanes_of(Device device);
/// Those of them that are on the device at a time, where memory allows.
int slots_of(Device device);
/// The most tiles that a GPU's worker has in host memory.
int host_tiles_of(Device gpu);
/// One for each slot, and again for partners, and one to transform into.
inline int buffers_of(int slots, bool has_partners) { return slots * (has_partners ? 2 : 1) + 1; }

/// Takes tiles through a trip on one device. A lane is a thread with one tile in flight. Lanes take
/// turns at loading, at computing and at storing, so that the three overlap. A lane holds a slot,
/// which is a tile's buffers on the device, only from its load to its store.
class Worker {
 public:
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  virtual ~Worker() = default;

  int lanes() const { return lanes_of(plans_.device); }
  void process(int lane, std::size_t trip, const TileTransfers& tile);

 protected:
  Worker(const Schedule& schedule, const DevicePlans& plans) : schedule_(schedule), plans_(plans) {}

  /// For the constructor of a device's worker, which owns what `allocate` returns.
  void allocate_buffers(const std::function<std::byte*(std::size_t)>& allocate);

  /// These four wait until they are done. The first and the last are for work on the host, which
  /// needs no slot.
  virtual void before_load(int /*lane*/, const Transfer& /*transfer*/) {}
  virtual void load(int lane, const Transfer& transfer, std::byte* buffer) = 0;
  virtual void store(int lane, const Transfer& transfer, std::byte* buffer) = 0;
  virtual void after_store(int /*lane*/, const Transfer& /*transfer*/) {}
  /// This, and the plans that run on `stream`, may only queue their work, in order, until `finish`.
  virtual void apply(const gpu::PointwiseArguments& work) = 0;
  virtual Stream stream() const { return {}; }
  /// May end the lane's turn at computing before it waits, since the next lane's work is queued
  /// behind.
  virtual void finish(std::unique_lock<std::mutex>& /*turn*/) {}

  const Schedule& schedule() const { return schedule_; }

 private:
  struct Slot {
    std::byte* tile;
    std::byte* partner;
  };

  Slot take_slot();
  void compute(Slot& slot, std::size_t index, const TileRange& tile);

  const Schedule& schedule_;
  const DevicePlans& plans_;
  std::mutex slots_mutex_;
  std::condition_variable slot_freed_;
  std::vector<Slot> free_slots_;
  /// Work of a lane that failed may still be queued on its buffers, so then no more slots are
  /// given.
  std::exception_ptr failure_;
  std::mutex computing_;
  std::byte* spare_ = nullptr;
  std::span<std::byte> workspace_;
};

/// A worker refers to its arguments, and takes its buffers at once.
std::unique_ptr<Worker> make_cpu_worker(const Schedule& schedule, const DevicePlans& plans,
                                        TileIo& io, int threads);
std::unique_ptr<Worker> make_gpu_worker(const Schedule& schedule, const DevicePlans& plans,
                                        TileIo& io);

/// Fills in the members that only a GPU has.
void load_gpu_kernel(DevicePlans& plans, Precision precision);

}  // namespace wingbeat::giant

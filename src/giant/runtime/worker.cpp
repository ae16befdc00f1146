#include "giant/runtime/worker.hpp"

#include <algorithm>
#include <deque>
#include <utility>

#include "giant/runtime/operators.hpp"
#include "plan/bridge.hpp"

namespace wingbeat::giant {
namespace {

class CpuWorker final : public Worker {
 public:
  CpuWorker(const Schedule& schedule, const DevicePlans& plans, TileIo& io, int threads)
      : Worker(schedule, plans), io_(io), threads_(threads) {
    allocate_buffers(
        [&](std::size_t bytes) { return memory_.emplace_back(static_cast<Extent>(bytes)).data(); });
  }

 private:
  void load(int /*lane*/, const Transfer& transfer, std::byte* buffer) override {
    io_.read(transfer, buffer);
  }
  void store(int /*lane*/, const Transfer& transfer, std::byte* buffer) override {
    io_.write(transfer, buffer);
  }
  void apply(const gpu::PointwiseArguments& work) override {
    apply_on_host(work, schedule().precision, threads_);
  }

  TileIo& io_;
  int threads_;
  std::deque<Pages> memory_;
};

}  // namespace

DevicePlans::DevicePlans(const Schedule& schedule, const PlanOptions& options, int slot_count)
    : device(options.device), slots(slot_count) {
  const auto add_plan = [&](const Problem& problem) {
    const Plan& made = of_trip.back().emplace_back(problem, options);
    workspace_bytes = std::max(workspace_bytes, made.workspace_bytes());
    table_bytes += made.table_bytes();
  };
  for (const Trip& trip : schedule.trips) {
    const Problem problem = tile_problem(trip, schedule.precision);
    of_trip.emplace_back();
    if (problem.axes().empty()) continue;
    add_plan(problem);
    // A trip that convolves reverses no digits, so its tile lies alike at both ends.
    if (trip.convolves()) add_plan(problem.inverse());
  }
  if (!bridge::works_on_host(device)) load_gpu_kernel(*this, schedule.precision);
}

int lanes_of(Device device) { return device == Device::cpu() ? 3 : 4; }

int host_tiles_of(Device gpu) {
  return bridge::works_on_host(gpu) ? buffers_of(slots_of(gpu), true) : lanes_of(gpu);
}

// A GPU computes so fast that one tile going up and one coming down keep the link busy. Few slots
// make for large tiles, whose rows are long enough to be copied at full speed.
int slots_of(Device device) { return device == Device::cpu() ? lanes_of(device) : 2; }

void Worker::allocate_buffers(const std::function<std::byte*(std::size_t)>& allocate) {
  const auto bytes = static_cast<std::size_t>(schedule_.tile_bytes());
  while (std::ssize(free_slots_) < plans_.slots)
    free_slots_.push_back({allocate(bytes), schedule_.has_partners() ? allocate(bytes) : nullptr});
  spare_ = allocate(bytes);
  if (plans_.device == Device::cpu() || plans_.gpu)
    workspace_ = {allocate(plans_.workspace_bytes), plans_.workspace_bytes};
}

Worker::Slot Worker::take_slot() {
  std::unique_lock lock(slots_mutex_);
  slot_freed_.wait(lock, [&] { return failure_ || !free_slots_.empty(); });
  if (failure_) std::rethrow_exception(failure_);
  const Slot slot = free_slots_.back();
  free_slots_.pop_back();
  return slot;
}

void Worker::process(int lane, std::size_t trip, const TileTransfers& tile) {
  before_load(lane, tile.loads[0]);
  Slot slot = take_slot();
  try {
    load(lane, tile.loads[0], slot.tile);
    if (tile.loads.size() > 1) {
      before_load(lane, tile.loads[1]);
      load(lane, tile.loads[1], slot.partner);
    }
    compute(slot, trip, tile.range);
    store(lane, tile.stores[0], slot.tile);
    if (tile.stores.size() > 1) {
      after_store(lane, tile.stores[0]);
      store(lane, tile.stores[1], slot.partner);
    }
  } catch (...) {
    const std::scoped_lock lock(slots_mutex_);
    if (!failure_) failure_ = std::current_exception();
    slot_freed_.notify_all();
    throw;
  }
  {
    const std::scoped_lock lock(slots_mutex_);
    free_slots_.push_back(slot);
    slot_freed_.notify_one();
  }
  after_store(lane, tile.stores.back());
}

// A step that cannot work in place writes the spare buffer, which then becomes the slot's.
void Worker::compute(Slot& slot, std::size_t index, const TileRange& tile) {
  using Type = Operator::Type;
  const Trip& trip = schedule_.trips[index];
  std::byte*& data = slot.tile;
  std::byte* const partner = slot.partner;
  const auto operate = [&](const Operator& what, End end, std::byte* other) {
    gpu::PointwiseArguments work = bind_operator(what, TileLayout(trip, end), tile);
    work.data = data;
    work.other = other;
    apply(work);
  };
  const auto convert = [&](Type type) {
    std::swap(data, spare_);
    operate({type}, End::load, spare_);
  };
  const auto transform = [&](std::size_t which) {
    if (which >= plans_.of_trip[index].size()) return;
    const Plan& plan = plans_.of_trip[index][which];
    const ElementType type = plan.problem().input_type();
    const Extent size = plan.problem().input_size();
    const MemorySpace space = plans_.gpu ? MemorySpace::device : MemorySpace::host;
    std::swap(data, spare_);
    plan.execute({spare_, type, size, space}, {data, type, size, space}, {stream(), workspace_});
  };

  std::unique_lock turn(computing_);
  if (trip.source.real) convert(Type::widen);
  for (const Operator& what : trip.on_load) operate(what, End::load, partner);
  transform(0);
  if (trip.convolves()) operate({Type::filter}, End::store, partner);
  transform(1);
  for (const Operator& what : trip.on_store) operate(what, End::store, nullptr);
  if (trip.target.real) convert(Type::narrow);
  finish(turn);
}

std::unique_ptr<Worker> make_cpu_worker(const Schedule& schedule, const DevicePlans& plans,
                                        TileIo& io, int threads) {
  return std::make_unique<CpuWorker>(schedule, plans, io, threads);
}

}  // namespace wingbeat::giant

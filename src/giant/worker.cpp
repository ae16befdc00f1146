#include "giant/worker.hpp"

#include <algorithm>
#include <deque>
#include <utility>

#include "giant/operators.hpp"

namespace wingbeat::giant {
namespace {

class CpuWorker final : public Worker {
 public:
  CpuWorker(const Schedule& schedule, const Outfit& outfit, Porter& porter, int threads)
      : Worker(schedule, outfit), porter_(porter), threads_(threads) {
    allocate_buffers(
        [&](std::size_t bytes) { return memory_.emplace_back(static_cast<Extent>(bytes)).data(); });
  }

 private:
  void load(int /*lane*/, const Transfer& transfer, std::byte* buffer) override {
    porter_.read(transfer, buffer);
  }
  void store(int /*lane*/, const Transfer& transfer, std::byte* buffer) override {
    porter_.write(transfer, buffer);
  }
  void apply(const cuda::PointwiseArguments& work) override {
    apply_on_host(work, schedule().precision, threads_);
  }
  void execute(const Plan& plan, std::byte* input, std::byte* output,
               std::span<std::byte> workspace) override {
    const ElementType type = plan.problem().input_type();
    const Extent size = plan.problem().input_size();
    plan.execute({input, type, size, MemorySpace::host}, {output, type, size, MemorySpace::host},
                 {.workspace = workspace});
  }
  void finish(int /*lane*/, std::unique_lock<std::mutex>& /*turn*/) override {}

  Porter& porter_;
  int threads_;
  std::deque<Pages> memory_;
};

}  // namespace

Outfit::Outfit(const Schedule& schedule, const PlanOptions& options) : device(options.device) {
  const auto plan = [&](const Problem& problem) {
    Plan made(problem, options);
    workspace_bytes = std::max(workspace_bytes, made.workspace_bytes());
    table_bytes += made.table_bytes();
    return made;
  };
  for (const Trip& trip : schedule.trips) {
    const Problem problem = tile_problem(trip, schedule.precision);
    plans.emplace_back();
    if (!problem.axes().empty()) plans.back().push_back(plan(problem));
    // A trip that convolves reverses no digits, so its tile lies alike at both ends.
    if (trip.convolves() && !problem.axes().empty())
      plans.back().push_back(plan(problem.inverse()));
  }
  if (device != Device::cpu()) equip_gpu(*this, schedule.precision);
}

int lanes_of(Device device) { return device == Device::cpu() ? 3 : 4; }

int buffers_of(Device device, bool has_partners) {
  return lanes_of(device) * (has_partners ? 2 : 1) + 1;
}

void Worker::allocate_buffers(const std::function<std::byte*(std::size_t)>& allocate) {
  const auto bytes = static_cast<std::size_t>(schedule_.tile_bytes());
  for (int lane = 0; lane < lanes(); ++lane) {
    tiles_.push_back(allocate(bytes));
    partners_.push_back(schedule_.has_partners() ? allocate(bytes) : nullptr);
  }
  spare_ = allocate(bytes);
  workspace_ = {allocate(outfit_.workspace_bytes), outfit_.workspace_bytes};
}

void Worker::process(int lane, std::size_t trip, const Tile& tile, const Ends& ends) {
  load(lane, ends.loads[0], tiles_[lane]);
  if (ends.loads.size() > 1) load(lane, ends.loads[1], partners_[lane]);
  compute(lane, trip, tile);
  store(lane, ends.stores[0], tiles_[lane]);
  if (ends.stores.size() > 1) store(lane, ends.stores[1], partners_[lane]);
}

// A step that cannot work in place writes the spare buffer, which then becomes the lane's.
void Worker::compute(int lane, std::size_t index, const Tile& tile) {
  using Type = Operator::Type;
  const Trip& trip = schedule_.trips[index];
  std::byte*& data = tiles_[lane];
  std::byte* const partner = partners_[lane];
  const auto operate = [&](const Operator& what, End end, std::byte* other) {
    cuda::PointwiseArguments work = bind_operator(what, TileLayout(trip, end), tile);
    work.data = data;
    work.other = other;
    apply(work);
  };
  const auto convert = [&](Type type) {
    std::swap(data, spare_);
    operate({type}, End::load, spare_);
  };
  const auto transform = [&](std::size_t which) {
    if (which >= outfit_.plans[index].size()) return;
    std::swap(data, spare_);
    execute(outfit_.plans[index][which], spare_, data, workspace_);
  };

  std::unique_lock turn(computing_);
  if (trip.source.real) convert(Type::widen);
  for (const Operator& what : trip.on_load) operate(what, End::load, partner);
  transform(0);
  if (trip.convolves()) operate({Type::filter}, End::store, partner);
  transform(1);
  for (const Operator& what : trip.on_store) operate(what, End::store, nullptr);
  if (trip.target.real) convert(Type::narrow);
  finish(lane, turn);
}

std::unique_ptr<Worker> make_cpu_worker(const Schedule& schedule, const Outfit& outfit,
                                        Porter& porter, int threads) {
  return std::make_unique<CpuWorker>(schedule, outfit, porter, threads);
}

}  // namespace wingbeat::giant

#include "giant/runtime/budget.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "plan/engines.hpp"

namespace wingbeat::giant {
namespace {

/// Keeps a place in a tile within 32 bits.
constexpr Extent most_tile_elements = Extent{1} << 30;
/// Keeps sums of budgets far from overflow.
constexpr std::size_t largest_budget = std::size_t{1} << 48;

class Budgets {
 public:
  explicit Budgets(const GiantOptions& options) : options_(options) {
    if (options.devices.empty()) throw InvalidArgument("devices is empty; list at least one");
    for (const Device listed : options.devices) {
      devices_.push_back(plan::choose_device(listed));
      plan::engine_of(devices_.back());  // Throws if it is not there.
    }
  }

  /// The largest tile that leaves room for the usual workspace: a quarter of a tile on the CPU, and
  /// a whole one on a GPU.
  Extent tile_bytes(bool has_partners) const {
    Extent host_quarters = 0;
    Extent bytes = largest_budget;
    for (const Device device : devices_) {
      const Extent buffers = buffers_of(slots_of(device), has_partners);
      if (device == Device::cpu()) {
        host_quarters += 4 * buffers + 1;
      } else {
        host_quarters += Extent{4} * host_tiles_of(device);
        bytes =
            std::min(bytes, capped(options_.device_memory) / workers_on(device) / (buffers + 1));
      }
    }
    return std::min(bytes, 4 * capped(options_.host_memory) / host_quarters);
  }

  /// Empty if the schedule does not fit.
  WorkerPlans worker_plans(const Schedule& schedule,
                           int most_slots = slots_of(Device::cpu())) const {
    WorkerPlans found;
    for (const Device device : devices_) {
      const auto first = std::ranges::find(devices_, device) - devices_.begin();
      const int slots = std::min(most_slots, slots_of(device));
      found.push_back(first < std::ssize(found) ? found[first] : plans_on(device, schedule, slots));
      if (!found.back()) return {};
    }
    return found;
  }

  [[noreturn]] void throw_too_small() const {
    const bool has_gpu = workers_on(Device::cpu()) < std::ssize(devices_);
    throw OutOfMemory(core::concat(
        "no schedule fits ", core::format_bytes(options_.host_memory), " of host memory",
        has_gpu ? core::concat(" and ", core::format_bytes(options_.device_memory), " on each GPU")
                : "",
        "; allow more"));
  }

 private:
  static Extent capped(std::size_t budget) {
    return static_cast<Extent>(std::min(budget, largest_budget));
  }

  Extent workers_on(Device device) const { return std::ranges::count(devices_, device); }

  Extent room_beside_tiles(Device device, const Schedule& schedule, int slots) const {
    const bool on_host = device == Device::cpu();
    Extent tiles = workers_on(device) * buffers_of(slots, schedule.has_partners());
    for (const Device other : devices_) {
      if (on_host && other != device) tiles += host_tiles_of(other);
    }
    return capped(on_host ? options_.host_memory : options_.device_memory) -
           tiles * schedule.tile_bytes();
  }

  /// Null if they do not fit.
  std::shared_ptr<const DevicePlans> plans_on(Device device, const Schedule& schedule,
                                              int slots) const {
    const Extent room = room_beside_tiles(device, schedule, slots);
    if (room < 0) return nullptr;
    // A GPU keeps the translations of host addresses in L2. If a transform evicts them, a copy of
    // scattered rows takes half as long again.
    const PlanOptions options{
        .device = device,
        .threads = options_.threads,
        .may_overwrite_input = true,
        .max_workspace_bytes = static_cast<std::size_t>(room / workers_on(device)),
        .spare_cache = true};
    try {
      const auto plans = std::make_shared<const DevicePlans>(schedule, options, slots);
      const auto workspace = static_cast<Extent>(plans->workspace_bytes) * workers_on(device);
      return workspace + static_cast<Extent>(plans->table_bytes) > room ? nullptr : plans;
    } catch (const OutOfMemory&) {
      return nullptr;
    }
  }

  const GiantOptions& options_;
  /// One for each worker.
  std::vector<Device> devices_;
};

}  // namespace

FittedSchedule fit_to_budgets(const ScheduleMaker& make, Precision precision,
                              const GiantOptions& options, const Team& team) {
  const Budgets budgets(options);
  const Extent element = element_bytes(precision, false);
  for (Extent limit = team.least(budgets.tile_bytes(false)); limit >= element;) {
    FittedSchedule fitted;
    try {
      fitted.schedule = make(std::min(limit / element, most_tile_elements));
    } catch (const OutOfMemory&) {
      break;
    }
    const Extent tile = fitted.schedule.tile_bytes();
    limit = team.least(budgets.tile_bytes(fitted.schedule.has_partners()));
    if (tile > limit) continue;
    fitted.worker_plans = budgets.worker_plans(fitted.schedule);
    if (!team.any(fitted.worker_plans.empty())) return fitted;
    limit = tile / 4 * 3;
  }
  // The error is of a rank whose budgets are the tightest. The others unwind from the barrier.
  const Extent own = budgets.tile_bytes(false);
  if (own > team.least(own)) team.barrier();
  budgets.throw_too_small();
}

WorkerPlans plans_within_budgets(const Schedule& schedule, const GiantOptions& options) {
  WorkerPlans plans;
  for (int slots = slots_of(Device::cpu()); slots > 0 && plans.empty(); --slots) {
    plans = Budgets(options).worker_plans(schedule, slots);
  }
  return plans;
}

}  // namespace wingbeat::giant

#include "giant/budget.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "plan/engines.hpp"

namespace wingbeat::giant {
namespace {

/// Keeps a place in a tile within 32 bits.
constexpr Extent most_tile_elements = Extent{1} << 30;
/// Keeps sums of budgets far from overflow.
constexpr std::size_t largest_budget = std::size_t{1} << 48;

/// The workers on one device.
struct Team {
  Device device;
  Extent workers;
};

class Budgets {
 public:
  explicit Budgets(const GiantOptions& options) : options_(options) {
    if (options.devices.empty()) throw InvalidArgument("devices is empty; list at least one");
    for (const Device listed : options.devices) {
      const Device device = plan::choose_device(listed);
      plan::engine_of(device);  // Throws if it is not there.
      const auto team = std::ranges::find(teams_, device, &Team::device);
      team_of_worker_.push_back(static_cast<std::size_t>(team - teams_.begin()));
      if (team == teams_.end()) teams_.push_back({device, 0});
      ++teams_[team_of_worker_.back()].workers;
    }
  }

  /// The largest tile that leaves room for the usual workspace: a quarter of a tile on the CPU, and
  /// a whole one on a GPU.
  Extent tile_bytes(bool has_partners) const {
    Extent host_quarters = 0;
    Extent bytes = largest_budget;
    for (const Team& team : teams_) {
      const Extent buffers = buffers_of(team.device, has_partners);
      if (team.device == Device::cpu()) {
        host_quarters += team.workers * (4 * buffers + 1);
      } else {
        host_quarters += team.workers * 4 * lanes_of(team.device);
        bytes = std::min(bytes, capped(options_.device_memory) / (team.workers * (buffers + 1)));
      }
    }
    return std::min(bytes, 4 * capped(options_.host_memory) / host_quarters);
  }

  /// Empty if the schedule does not fit.
  std::vector<std::shared_ptr<const Outfit>> outfits(const Schedule& schedule) const {
    std::vector<std::shared_ptr<const Outfit>> of_teams;
    for (const Team& team : teams_) {
      const Extent room = room_beside_tiles(team, schedule);
      if (room < 0) return {};
      try {
        // A GPU keeps the translations of host addresses in L2. If a transform evicts them, a copy
        // of scattered rows takes half as long again.
        of_teams.push_back(std::make_shared<const Outfit>(
            schedule,
            PlanOptions{.device = team.device,
                        .threads = options_.threads,
                        .may_overwrite_input = true,
                        .max_workspace_bytes = static_cast<std::size_t>(room / team.workers),
                        .spare_cache = true}));
      } catch (const OutOfMemory&) {
        return {};
      }
      const Outfit& outfit = *of_teams.back();
      const auto workspace = static_cast<Extent>(outfit.workspace_bytes) * team.workers;
      if (workspace + static_cast<Extent>(outfit.table_bytes) > room) return {};
    }
    std::vector<std::shared_ptr<const Outfit>> found;
    found.reserve(team_of_worker_.size());
    for (const std::size_t team : team_of_worker_) found.push_back(of_teams[team]);
    return found;
  }

  [[noreturn]] void throw_too_small() const {
    const bool has_gpu = teams_.size() > 1 || teams_[0].device != Device::cpu();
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

  Extent room_beside_tiles(const Team& team, const Schedule& schedule) const {
    const bool on_host = team.device == Device::cpu();
    Extent tiles = team.workers * buffers_of(team.device, schedule.has_partners());
    for (const Team& other : teams_) {
      if (on_host && other.device != team.device) tiles += other.workers * lanes_of(other.device);
    }
    return capped(on_host ? options_.host_memory : options_.device_memory) -
           tiles * schedule.tile_bytes();
  }

  const GiantOptions& options_;
  std::vector<Team> teams_;
  std::vector<std::size_t> team_of_worker_;
};

}  // namespace

Fitted fit_to_budgets(const ScheduleMaker& make, Precision precision, const GiantOptions& options) {
  const Budgets budgets(options);
  const Extent element = element_bytes(precision, false);
  for (Extent limit = budgets.tile_bytes(false); limit >= element;) {
    Fitted fitted;
    try {
      fitted.schedule = make(std::min(limit / element, most_tile_elements));
    } catch (const OutOfMemory&) {
      break;
    }
    const Extent tile = fitted.schedule.tile_bytes();
    limit = budgets.tile_bytes(fitted.schedule.has_partners());
    if (tile > limit) continue;
    fitted.outfits = budgets.outfits(fitted.schedule);
    if (!fitted.outfits.empty()) return fitted;
    limit = tile / 4 * 3;
  }
  budgets.throw_too_small();
}

}  // namespace wingbeat::giant

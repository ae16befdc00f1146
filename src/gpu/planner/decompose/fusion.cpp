#include "gpu/planner/decompose/fusion.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <limits>
#include <utility>

#include "core/factor.hpp"
#include "gpu/planner/cost/cost.hpp"
#include "gpu/planner/cost/resource_use.hpp"

namespace wingbeat::gpu {
namespace {

/// Device memory sees only the first trip's input and the second one's output.
constexpr double l2_gain = 1.7;
/// Unless L2 sets the pace, with these bytes in a cycle of each multiprocessor.
constexpr double fused_bytes_per_cycle = 28;
/// A request to L2, for up to a cache line, costs as much as so many more bytes.
constexpr double request_bytes = 8;
// As shares of L2: the largest item, the ring of workspace, and what one round takes of an item.
constexpr double item_in_l2 = 0.36;
constexpr double ring_in_l2 = 0.5;
constexpr double step_in_l2 = 0.03;
/// The second trip is an item behind, and then this many times the tiles that run at once.
constexpr double lead_in_waves = 1.1;

/// Whether each value of the slowest loop has a stretch of memory to itself on both sides.
bool has_separate_items(const core::Geometry& geometry) {
  if (geometry.loops.empty()) return false;
  for (const auto stride : {&core::Dimension::input_stride, &core::Dimension::output_stride}) {
    const Extent item = std::abs(geometry.loops.front().*stride);
    const auto is_inside = [&](const core::Dimension& d) {
      return d.*stride != 0 && std::abs(d.*stride) * std::max<Extent>(d.size / 2, 1) < item;
    };
    if (!std::ranges::all_of(geometry.axes, is_inside) ||
        !std::all_of(geometry.loops.begin() + 1, geometry.loops.end(), is_inside)) {
      return false;
    }
  }
  return true;
}

double bytes_of(const core::Geometry& geometry) {
  return static_cast<double>(core::volume(geometry.axes) * core::volume(geometry.loops)) *
         static_cast<double>(core::complex_bytes(geometry.precision)) /
         (geometry.kind == Kind::c2c ? 1 : 2);
}

Extent items_of(const Subproblem& subproblem) { return subproblem.geometry.loops.front().size; }

/// Nothing where the ring is too short for each trip to be an item behind the other.
Fusion pace(const Decomposition& decomposition, const KernelConfig& first,
            const KernelConfig& second, double item_bytes, const Limits& limits) {
  const Extent first_tiles =
      decomposition.trips[0].lines() / decomposition.chunk / first.tile.lines();
  const Extent second_tiles =
      decomposition.trips[1].lines() / decomposition.chunk / second.tile.lines();
  if (first_tiles == 0 || second_tiles == 0) return {};
  const auto steps = static_cast<int>(std::ceil(item_bytes / (step_in_l2 * limits.l2_bytes)));
  const int running = limits.multiprocessors * std::min(first.resident, second.resident);
  // A tile that straddles two items needs the two rounds.
  Extent lag = steps + std::max<Extent>(2, std::lround(lead_in_waves * running * steps /
                                                       (first_tiles + second_tiles)));
  if (decomposition.chunk < decomposition.items)
    lag = std::min(lag, decomposition.chunk * steps / 2);
  return lag < steps + 2 ? Fusion{} : Fusion{steps, static_cast<int>(lag)};
}

}  // namespace

std::optional<Candidate> find_fusion(const Subproblem& subproblem, const Limits& limits,
                                     double seconds, Breadth breadth) {
  return find_fusion(subproblem, limits, seconds, [&](const Limits& inside, std::size_t configs) {
    // Any one item has room, so that the search finds something.
    Subproblem frugal = subproblem;
    frugal.workspace_limit = static_cast<std::size_t>(std::max(
        ring_in_l2 * limits.l2_bytes, 4 * bytes_of(subproblem.geometry) / items_of(subproblem)));
    return search_decompositions(frugal, inside,
                                 {3, std::max(configs, breadth.configs), breadth.only});
  });
}

std::optional<Candidate> find_fusion(const Subproblem& subproblem, const Limits& limits,
                                     double seconds, const FusedCandidates& decompositions) {
  const core::Geometry& geometry = subproblem.geometry;
  if (!limits.shares_l2 || !has_separate_items(geometry)) return std::nullopt;
  const Extent items = items_of(subproblem);
  const Extent points = core::volume(geometry.axes) * core::volume(geometry.loops);
  const double bytes = bytes_of(geometry);
  const double item_bytes = bytes / static_cast<double>(items);
  const auto l2 = static_cast<double>(limits.l2_bytes);
  if (item_bytes > item_in_l2 * l2 || bytes < 2 * l2 || points > std::numeric_limits<int>::max() ||
      subproblem.workspace_limit < static_cast<std::size_t>(ring_in_l2 * l2) ||
      seconds < floor_seconds(2.6 * bytes, limits)) {
    return std::nullopt;
  }

  // The kernel runs through all its chunks with no pause, which is how one multiprocessor sees
  // each.
  Limits inside = limits;
  inside.multiprocessors = 1;
  inside.blocks_per_cluster = 1;
  inside.prefetches = false;
  inside.l2_bytes = 1;
  inside.bytes_per_second = std::min(l2_gain * limits.bytes_per_second / limits.multiprocessors,
                                     fused_bytes_per_cycle * limits.cycles_per_second);
  std::optional<Candidate> best;
  for (Candidate& candidate : decompositions(inside, 48)) {
    Decomposition& decomposition = candidate.decomposition;
    const auto workspace = static_cast<double>(decomposition.workspace_bytes);
    if (decomposition.trips.size() != 2 || workspace > ring_in_l2 * l2) continue;
    if (workspace == 0) decomposition.items = decomposition.chunk = items;
    const double share =
        static_cast<double>(decomposition.items) / decomposition.chunk / limits.multiprocessors;
    for (std::size_t i = 0; i < 2; ++i) {
      for (KernelConfig& config : candidate.configs[i]) {
        const auto run = [&](bool on_output) {
          return std::min(access_of(decomposition.trips[i], config, on_output).tile_run,
                          cache_line);
        };
        config.seconds *= 1 + request_bytes / run(false) + request_bytes / run(true);
      }
    }
    for (const KernelConfig& first : candidate.configs[0]) {
      for (const KernelConfig& second : candidate.configs[1]) {
        // One kernel has the registers and the shared memory of the greedier trip.
        const int resident = std::min(first.resident, second.resident);
        const auto cramped = [&](const KernelConfig& config) {
          return config.seconds * (0.9 + 0.1 * config.resident / resident);
        };
        const double total = share * (cramped(first) + cramped(second));
        if (first.tile.threads != second.tile.threads || total >= seconds) continue;
        const Fusion fusion = pace(decomposition, first, second, item_bytes, limits);
        if (!fusion) continue;
        seconds = total;
        best = {decomposition, {{first}, {second}}, total, fusion};
        for (auto& configs : best->configs) {
          configs[0].resident = resident;
          configs[0].seconds /= limits.multiprocessors;
        }
      }
    }
  }
  return best;
}

}  // namespace wingbeat::gpu

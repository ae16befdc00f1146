#include "cuda/planner/relay.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <limits>
#include <utility>

#include "core/engine.hpp"
#include "core/factor.hpp"
#include "cuda/planner/cost.hpp"

namespace wingbeat::cuda {
namespace {

/// How much faster than device memory the two trips of a relay are fed.
constexpr double l2_gain = 1.4;
/// How far the first trip runs ahead, as a share of L2. With less, the second one waits for it.
constexpr double lead_in_l2 = 0.25;
/// An array between the trips that the second does not overwrite is written back to memory all the
/// same, and takes room in L2.
constexpr double third_array_cost = 1.22;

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

}  // namespace

std::optional<Choice> find_relay(const Leg& leg, const Limits& limits, double seconds) {
  return find_relay(leg, limits, seconds, [&](const Limits& inside, std::size_t designs) {
    Leg frugal = leg;
    frugal.workspace_limit = static_cast<std::size_t>(0.75 * bytes_of(leg.geometry));
    return search_routes(frugal, inside, {.routes = 3, .designs = designs});
  });
}

std::optional<Choice> find_relay(const Leg& leg, const Limits& limits, double seconds,
                                 const RelayRoutes& routes) {
  const core::Geometry& geometry = leg.geometry;
  if (!has_separate_items(geometry)) return std::nullopt;
  const Extent items = geometry.loops.front().size;
  const Extent points = core::volume(geometry.axes) * core::volume(geometry.loops);
  const double bytes = bytes_of(geometry);
  const double item_bytes = bytes / static_cast<double>(items);
  const auto l2 = static_cast<double>(limits.l2_bytes);
  const auto counter_bytes = static_cast<std::size_t>(items) * sizeof(unsigned);
  if (item_bytes > l2 / 5 || bytes < 2 * l2 || points > std::numeric_limits<int>::max() ||
      leg.workspace_limit < static_cast<std::size_t>(bytes) ||
      seconds < floor_seconds(4 * bytes / l2_gain, limits)) {
    return std::nullopt;
  }

  Limits inside = limits;
  inside.blocks_per_cluster = 1;
  inside.bytes_per_second *= l2_gain;
  std::optional<Choice> best;
  for (Candidate& candidate : routes(inside, 32)) {
    Route& route = candidate.route;
    if (route.jobs.size() != 2) continue;
    const bool third_array = route.jobs[0].output.place.buffer != route.jobs[1].output.place.buffer;
    if (third_array && item_bytes > l2 / 10) continue;
    if (route.workspace_bytes == 0) route.items = route.chunk = items;
    const auto chunks = static_cast<double>(core::ceil_div(route.items, route.chunk));
    for (const Design& first : candidate.designs[0]) {
      for (const Design& second : candidate.designs[1]) {
        if (first.tile.threads != second.tile.threads ||
            first.tile.lines() > route.jobs[0].lines() / route.chunk ||
            second.tile.lines() > route.jobs[1].lines() / route.chunk) {
          continue;
        }
        // One kernel has the registers and the shared memory of the greedier trip.
        const int resident = std::min(first.resident, second.resident);
        const auto cramped = [&](const Design& design) {
          return design.seconds * (0.9 + 0.1 * design.resident / resident);
        };
        const double total =
            chunks * (cramped(first) + cramped(second)) * (third_array ? third_array_cost : 1);
        if (total >= seconds) continue;
        seconds = total;
        best = {route, {first, second}};
        best->designs[0].resident = best->designs[1].resident = resident;
      }
    }
  }
  if (!best) return best;
  best->relay.lag = std::max(1, static_cast<int>(std::lround(lead_in_l2 * l2 / item_bytes)));
  const auto offset = static_cast<std::size_t>(
      core::round_up(static_cast<Extent>(best->route.workspace_bytes), core::workspace_alignment));
  best->relay.counter_offset = leg.workspace_offset + offset;
  best->relay.items = best->route.chunk;
  best->route.workspace_bytes = offset + counter_bytes;
  return best;
}

}  // namespace wingbeat::cuda

// The choices of a ConvolutionLayout.

#include <algorithm>
#include <cmath>
#include <iterator>
#include <limits>
#include <tuple>
#include <utility>
#include <vector>

#include <wingbeat/error.hpp>

#include "signal/gpu/convolution_layout.hpp"
#include "signal/gpu/planning.hpp"

namespace wingbeat::signal::on_gpu {
namespace {

constexpr double never = std::numeric_limits<double>::infinity();

/// Ways to cut a length into trips. The last factor is a row of a tile. The others are its columns,
/// which must be short enough to leave it several lines.
std::vector<std::vector<int>> factorizations(Extent length, const gpu::Limits& limits) {
  const std::vector<Extent> divisors = core::divisors(length);
  const auto nearest = [&](Extent rest, double wanted) {
    return static_cast<int>(std::ranges::min(divisors, {}, [&](Extent divisor) {
      return rest % divisor != 0 ? never : std::abs(std::log(divisor / wanted));
    }));
  };
  std::vector<std::vector<int>> found;
  for (int row = 256; row <= 8192 && 4 * row <= length; row *= 2) {
    std::vector<int> factors{nearest(length, row)};
    if (!found.empty() && found.back().back() == factors.back()) continue;
    Extent rest = length / factors.back();
    const double trips = std::log(rest) / std::log(limits.shared_bytes_per_block / 64);
    for (auto left = static_cast<int>(std::ceil(trips)); left > 0; --left) {
      factors.insert(factors.begin(), nearest(rest, std::pow(rest, 1.0 / left)));
      rest /= factors.front();
    }
    if (rest == 1) found.push_back(std::move(factors));
  }
  return found;
}

/// The single block that takes the least arithmetic.
Blocking cheapest_block(std::vector<Blocking> all) {
  std::erase_if(all, [](const Blocking& blocking) { return blocking.blocks > 1; });
  return std::ranges::min(all, {}, [](const Blocking& blocking) {
    return static_cast<double>(blocking.length) * (transform_cost(blocking.length) + 12);
  });
}

}  // namespace

ConvolutionLayout::ConvolutionLayout(const Convolution& convolution, bool filters_come_with_call,
                                     const gpu::Limits& limits, std::size_t most_bytes)
    : problem(convolution),
      precision(core::precision_of(convolution.type)),
      slowest(static_cast<std::size_t>(convolution.first_axis)),
      transforms_filters(filters_come_with_call),
      filters(convolution.filters),
      repeats(convolution.repeats()) {
  for (std::size_t a = slowest + 1; a < blockings.size(); ++a) {
    blockings[a] = cheapest_block(problem.blockings(static_cast<int>(a)));
  }
  choose_slowest(limits, most_bytes);
  choose_chunk(most_bytes);
}

void ConvolutionLayout::choose_slowest(const gpu::Limits& limits, std::size_t most_bytes) {
  gpu::ConfigSearch search(limits, precision);
  std::pair<Blocking, std::vector<int>> best;
  // Whether it takes too much workspace, and its time.
  std::pair least{true, never};
  const auto consider = [&](const std::vector<int>& given) {
    factors = given;
    std::vector<gpu::TripProblem> all = trips(signal);
    if (transforms_filters) std::ranges::move(trips(filter), std::back_inserter(all));
    std::pair cost{between_factors() * core::complex_bytes(precision) > most_bytes, 0.0};
    for (const gpu::TripProblem& trip : all) {
      if (cost < least) cost.second += search.rough_seconds(trip);
    }
    if (cost >= least || cost.second == never) return;
    least = cost;
    best = {blockings[slowest], factors};
  };
  const std::vector<Blocking> candidates = problem.blockings(problem.first_axis);
  for (const Blocking& each : candidates) {
    blockings[slowest] = each;
    if (each.length <= 2 * search.tile_capacity()) consider({static_cast<int>(points(slowest))});
  }
  for (const Blocking& each : candidates) {
    blockings[slowest] = each;
    // Each of three trips reads or writes all of the spectra.
    const Extent bins = lines(slowest, signal) * points(slowest) * inner(slowest);
    const auto bytes = static_cast<double>(bins * core::complex_bytes(precision));
    if (3 * gpu::floor_seconds(bytes, limits) > least.second) continue;
    std::ranges::for_each(factorizations(points(slowest), limits), consider);
  }
  if (least.second == never) {
    throw DeviceError(core::concat("no tile of this problem fits ", limits.name));
  }
  std::tie(blockings[slowest], factors) = best;
}

void ConvolutionLayout::choose_chunk(std::size_t most_bytes) {
  const auto room = static_cast<Extent>(std::min(most_bytes, 2 * ample_workspace) /
                                        core::complex_bytes(precision));
  const auto even_share = [](Extent all, Extent room_for_all, Extent each) {
    const Extent most = each == 0 ? all : std::max<Extent>(room_for_all / each, 1);
    return core::ceil_div(all, core::ceil_div(all, most));
  };
  // Two arrays, and one more for a faster axis that takes several trips.
  const auto for_results = [&](Extent results) {
    return 3 * between_axes(results) + results * between_factors();
  };
  const Extent for_filter = transforms_filters ? spectrum() : 0;
  repeats = even_share(repeats, room - for_filter, for_results(1));
  filters = even_share(filters, room, for_results(repeats) + for_filter);
}

}  // namespace wingbeat::signal::on_gpu

#include "gpu/planner/decompose/search.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <utility>

#include <wingbeat/error.hpp>

#include "core/factor.hpp"
#include "core/text.hpp"
#include "gpu/planner/configure/config_search.hpp"
#include "gpu/planner/cost/cost.hpp"

namespace wingbeat::gpu {
namespace {

constexpr double never = std::numeric_limits<double>::max();

/// Ranks the ways to cut a subproblem into trips, by a rough configuration of each.
class DecompositionSearch {
 public:
  DecompositionSearch(const Subproblem& subproblem, const Limits& limits, ConfigSearch& model,
                      std::size_t count, std::optional<std::string_view> only)
      : subproblem_(subproblem),
        geometry_(subproblem.geometry),
        limits_(limits),
        model_(model),
        count_(count),
        only_(only),
        capacity_(model.tile_capacity()) {
    // Fastest first, except that a convolution shares no tile, so its axis may as well come last.
    for (std::size_t axis = geometry_.axes.size(); axis-- > 0;) order_.push_back(axis);
    const auto movable = order_.begin() + (geometry_.kind == Kind::c2c ? 0 : 1);
    std::stable_partition(movable, order_.end(), [&](std::size_t axis) {
      return model_.hard_factor(geometry_.axes[axis].size) == 1;
    });
    for (const std::size_t axis : order_)
      divisors_.push_back(core::divisors(geometry_.axes[axis].size));
  }

  std::vector<Candidate> run(bool thorough) && {
    const Extent volume = core::volume(geometry_.axes);
    const double bytes = static_cast<double>(volume) *
                         static_cast<double>(core::volume(geometry_.loops)) *
                         static_cast<double>(core::complex_bytes(geometry_.precision)) *
                         (geometry_.kind == Kind::c2c ? 2 : 1);
    const double floor = floor_seconds(bytes, limits_) * (thorough ? 0.75 : 1.05);
    if (order_.empty()) consider(cooley_tukey(subproblem_, {}));
    const auto most_trips = static_cast<int>(order_.size()) + 6;
    for (trips_ = 1; trips_ <= most_trips && !order_.empty() && trips_ * floor < best(); ++trips_) {
      extend(0, geometry_.axes[order_[0]].size, 0, volume);
    }
    const bool is_hard = order_.size() == 1 && model_.hard_factor(volume) > 1;
    if (is_hard && 4 * floor < best()) add_long_convolutions();
    if (found_.empty() && !only_) fail();
    return std::move(found_);
  }

 private:
  /// The factors of one trip, and where they leave off.
  struct Cut {
    std::vector<Factor> factors;
    std::size_t position = 0;
    Extent left = 1;
    Extent points = 1;
  };

  double best() const { return found_.empty() ? never : found_.front().seconds; }

  /// What one trip could take, from where `left` remains of the axis at `position` in the order.
  std::vector<Cut> cuts(std::size_t position, Extent left, int trip) const {
    const bool real = geometry_.kind != Kind::c2c && trip == 0;
    const Extent room = real ? 2 * capacity_ : capacity_;
    std::vector<Cut> result;
    for (Cut cut; position < order_.size() && cut.factors.size() < max_axes;) {
      const Extent hard = model_.hard_factor(left);
      if (hard > 1 && !cut.factors.empty()) break;
      const bool indivisible = real && position == 0 && order_.size() > 1;
      for (const Extent length : divisors_[position]) {
        if (length > room / cut.points) break;
        const bool is_whole = length == left;
        if (left % length != 0 || length % hard != 0 ||
            (!is_whole && (length == 1 || indivisible))) {
          continue;
        }
        Cut next{cut.factors, position, left / length, cut.points * length};
        next.factors.push_back({order_[position], length, trip});
        if (is_whole && ++next.position < order_.size()) {
          next.left = geometry_.axes[order_[next.position]].size;
        }
        result.push_back(std::move(next));
      }
      if (hard > 1 || result.empty() || result.back().position != position + 1) break;
      cut = result.back();
      position = cut.position;
      left = cut.left;
    }
    return result;
  }

  /// Tries the cuts that come nearest to an even share of the `volume` that is left.
  void extend(std::size_t position, Extent left, int trip, Extent volume) {
    const int remaining = trips_ - trip;
    std::vector<Cut> options = cuts(position, left, trip);
    std::erase_if(options, [&](const Cut& cut) {
      const auto rest = static_cast<double>(volume) / static_cast<double>(cut.points);
      return (cut.position == order_.size()) != (remaining == 1) ||
             rest > std::pow(static_cast<double>(capacity_), remaining - 1);
    });
    // FullAxis rows need no neighbouring lines, so their trip has room for more.
    const double share = std::pow(static_cast<double>(volume), 1.0 / remaining) *
                         (trip == 0 && order_.size() > 1 ? 3 : 1);
    std::ranges::stable_sort(options, {}, [&](const Cut& cut) {
      const bool ends_an_axis =
          cut.position != position && cut.factors.back().axis == order_[cut.position - 1];
      return std::abs(std::log(static_cast<double>(cut.points) / share)) / (ends_an_axis ? 8 : 1);
    });
    const std::size_t fan = trips_ <= 2 ? 12 : trips_ == 3 ? 4 : trip < 4 ? 2 : 1;
    options.resize(std::min(options.size(), fan));
    for (const Cut& cut : options) {
      factors_.insert(factors_.end(), cut.factors.begin(), cut.factors.end());
      if (remaining == 1) {
        consider(cooley_tukey(subproblem_, factors_));
      } else {
        extend(cut.position, cut.left, trip + 1, volume / cut.points);
      }
      factors_.resize(factors_.size() - cut.factors.size());
    }
  }

  void add_long_convolutions() {
    const Extent length = geometry_.axes[0].size;
    const Extent least =
        length - 1 + (geometry_.kind == Kind::c2c ? length : core::half_spectrum(length));
    const Extent tallest = Extent{limits_.shared_bytes_per_block} / 64;
    for (int inner = 128; inner <= 8192 && inner < least; inner *= 2) {
      const Extent outer = core::ceil_div(least, inner);
      int count = 1;
      while (std::pow(static_cast<double>(tallest), count) < static_cast<double>(outer)) ++count;
      std::vector<int> factors;
      Extent rest = outer;
      for (int i = count; i > 1; --i) {
        factors.push_back(1 << static_cast<int>(std::log2(static_cast<double>(rest)) / i));
        rest = core::ceil_div(rest, factors.back());
      }
      std::vector<Extent> lasts = core::smooth_numbers(rest, 2 * rest, 13);
      lasts.resize(std::min<std::size_t>(lasts.size(), 3));
      for (const Extent last : lasts) {
        std::vector<int> all = factors;
        all.insert(all.end(), {static_cast<int>(last), inner});
        consider(long_bluestein(subproblem_, all));
      }
    }
  }

  void consider(Decomposition decomposition) {
    if (only_ && decomposition.name != only_) return;
    if (decomposition.workspace_bytes > subproblem_.workspace_limit) {
      least_workspace_ = std::min(least_workspace_, decomposition.workspace_bytes);
      return;
    }
    const double worst = found_.size() == count_ ? found_.back().seconds : never;
    const auto chunks =
        static_cast<double>(core::ceil_div(decomposition.items, decomposition.chunk));
    double seconds = 0;
    for (const TripProblem& trip : decomposition.trips) {
      seconds += chunks * model_.rough_seconds(trip);
      if (seconds >= worst) return;
    }
    if (found_.size() == count_) found_.pop_back();
    found_.insert(std::ranges::upper_bound(found_, seconds, {}, &Candidate::seconds),
                  {std::move(decomposition), {}, seconds});
  }

  [[noreturn]] void fail() const {
    if (least_workspace_ == std::numeric_limits<std::size_t>::max()) {
      throw DeviceError(core::concat("no tile of this problem fits ", limits_.name));
    }
    throw InvalidArgument(
        core::concat("max_workspace_bytes is too small for this problem on a GPU; allow ",
                     subproblem_.workspace_offset + least_workspace_, " bytes or more"));
  }

  const Subproblem& subproblem_;
  const core::Geometry& geometry_;
  const Limits& limits_;
  ConfigSearch& model_;
  std::size_t count_;
  std::optional<std::string_view> only_;
  Extent capacity_;
  std::vector<std::size_t> order_;
  std::vector<std::vector<Extent>> divisors_;
  int trips_ = 0;
  std::vector<Factor> factors_;
  std::vector<Candidate> found_;
  std::size_t least_workspace_ = std::numeric_limits<std::size_t>::max();
};

}  // namespace

Solution Candidate::best() const {
  Solution solution{decomposition, {}, fusion};
  for (const std::vector<KernelConfig>& each : configs) solution.configs.push_back(each.front());
  return solution;
}

std::vector<Candidate> search_decompositions(const Subproblem& subproblem, const Limits& limits,
                                             Breadth breadth) {
  ConfigSearch search(limits, subproblem.geometry.precision);
  const bool is_named = !breadth.only.empty();
  const std::vector<std::string_view> parts = core::split(breadth.only, ',');
  std::vector<Candidate> candidates =
      DecompositionSearch(subproblem, limits, search, breadth.decompositions + 2,
                          is_named ? std::optional(parts.front()) : std::nullopt)
          .run(breadth.decompositions > 1);
  if (candidates.empty()) return {};
  // A full configuration gains little on a rough one, so a decomposition that is far behind stays
  // there.
  const double hopeless = candidates.front().seconds * (breadth.decompositions > 1 ? 2 : 1.25);
  std::erase_if(candidates, [&](const Candidate& c) { return c.seconds > hopeless; });
  for (Candidate& candidate : candidates) {
    const Decomposition& decomposition = candidate.decomposition;
    candidate.seconds = 0;
    for (const TripProblem& trip : decomposition.trips) {
      auto& configs = candidate.configs.emplace_back(search.configs(trip, breadth.configs));
      const std::size_t part = candidate.configs.size();
      std::erase_if(configs, [&](const KernelConfig& config) {
        return is_named && (part >= parts.size() || name_of(config) != parts[part]);
      });
      if (configs.empty()) return {};
      candidate.seconds +=
          static_cast<double>(core::ceil_div(decomposition.items, decomposition.chunk)) *
          configs.front().seconds;
    }
  }
  std::ranges::stable_sort(candidates, {}, &Candidate::seconds);
  candidates.resize(std::min(candidates.size(), breadth.decompositions));
  return candidates;
}

}  // namespace wingbeat::gpu

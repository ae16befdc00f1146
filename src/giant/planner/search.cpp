// Chooses where to cut a pass into trips, and the shape of each trip's tile, by a model that counts
// bytes and requests. Between two trips of one axis come Cooley-Tukey's twiddle factors.

#include "giant/planner/search.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <utility>

#include <wingbeat/error.hpp>

#include "core/factor.hpp"
#include "core/text.hpp"
#include "giant/planner/tile.hpp"

namespace wingbeat::giant {
namespace {

constexpr int most_trips = 6;
/// Requests of this many elements are whole pages, for every element type.
constexpr Extent page_elements = 1024;

/// Round figures for a solid-state disk and for the link to a GPU, in seconds.
struct Medium {
  double per_byte;
  double per_request;
};
constexpr Medium disk_costs{1e-9, 2e-5};
constexpr Medium memory_costs{2e-11, 5e-9};
constexpr double per_tile = 2e-5;

/// A factor of an axis, and the trip that transforms it.
struct Factor {
  int axis;
  Extent size;
  int trip;
};

/// The end of a trip: it finishes the axes before `position`, and takes `factor` of that one.
struct Cut {
  std::size_t position;
  Extent factor;
  Extent elements;
};

class Search {
 public:
  Search(const Pass& pass, const Media& media, bool ordered)
      : pass_(pass), media_(media), ordered_(ordered), limit_(media.constraints.tile_elements) {
    for (const int axis : pass.axes) {
      if (pass.lengths[axis] == 1) continue;
      axes_.push_back(axis);
      divisors_.push_back(core::divisors(pass.lengths[axis]));
    }
  }

  std::vector<Trip> run() {
    // One trip more than the fewest can pay for itself with larger requests.
    for (trips_ = 1; trips_ <= most_trips; ++trips_) {
      const bool last_try = !best_.empty();
      extend({}, 0, length_at(0), 0);
      if (last_try) break;
    }
    if (best_.empty()) {
      throw OutOfMemory(core::concat("tiles of ", limit_, " elements are too small"));
    }
    return best_;
  }

  /// The trips that cut the axes where another search has.
  std::vector<Trip> follow(const Search& leader) {
    trips_ = static_cast<int>(leader.best_.size());
    consider(leader.best_factors_);
    return best_;
  }

 private:
  Extent length_at(std::size_t position) const {
    return position < axes_.size() ? pass_.lengths[axes_[position]] : 1;
  }

  /// Tries the ways to go on, where `left` remains of the axis at `position`.
  void extend(const std::vector<Factor>& factors, std::size_t position, Extent left, int trip) {
    Extent remaining = left;
    for (std::size_t i = position + 1; i < axes_.size(); ++i) remaining *= length_at(i);
    const double even_share = std::pow(static_cast<double>(remaining), 1.0 / (trips_ - trip));
    if (even_share > 1.001 * static_cast<double>(limit_)) return;

    const bool last = trip + 1 == trips_;
    if (last && remaining > limit_) return;
    // Without reordering, the last trip has one request for each tile, and so should do the most.
    const double share = ordered_ || last ? even_share
                                          : std::pow(static_cast<double>(remaining) / limit_,
                                                     1.0 / (trips_ - trip - 1));
    for (const Cut& cut : last ? std::vector<Cut>{{axes_.size(), 1, remaining}}
                               : promising_cuts(position, left, share)) {
      std::vector<Factor> more = factors;
      Extent rest = left;
      for (std::size_t i = position; i < cut.position; rest = length_at(++i)) {
        more.push_back({axes_[i], rest, trip});
      }
      if (cut.factor > 1) more.push_back({axes_[cut.position], cut.factor, trip});
      if (last) {
        consider(more);
      } else {
        extend(more, cut.position, rest / cut.factor, trip + 1);
      }
    }
  }

  /// The cuts nearest to a share of the work, those between axes, and the largest.
  std::vector<Cut> promising_cuts(std::size_t position, Extent left, double share) const {
    std::vector<Cut> cuts;
    Extent whole = 1;
    for (std::size_t i = position; i < axes_.size() && whole <= limit_; left = length_at(++i)) {
      for (const Extent factor : divisors_[i]) {
        if (factor >= left || whole * factor > limit_) break;
        if (left % factor == 0 && whole * factor > 1) cuts.push_back({i, factor, whole * factor});
      }
      whole *= left;
    }
    const auto reach = static_cast<std::ptrdiff_t>(trips_ <= 3 ? 6 : 1);
    const auto even = std::count_if(cuts.begin(), cuts.end(), [&](const Cut& cut) {
      return static_cast<double>(cut.elements) < share;
    });
    std::vector<Cut> kept;
    for (std::ptrdiff_t i = 0; i < std::ssize(cuts); ++i) {
      const bool near = i >= even - reach && i < even + reach;
      if (near || cuts[i].factor == 1 || i + 1 == std::ssize(cuts)) kept.push_back(cuts[i]);
    }
    return kept;
  }

  void consider(const std::vector<Factor>& factors) {
    std::vector<Trip> trips;
    double cost = 0;
    for (int index = 0; index < trips_ && cost < best_cost_; ++index) {
      Trip trip = lay_out(factors, index, index == 0 ? pass_.source : trips.back().target);
      grow_tile(trip);
      trip.cost = price(trip);
      cost += trip.cost;
      trips.push_back(std::move(trip));
    }
    if (cost >= best_cost_) return;
    best_cost_ = cost;
    best_factors_ = factors;
    best_ = std::move(trips);
  }

  /// Trip `index`, with the least tile.
  Trip lay_out(const std::vector<Factor>& factors, int index, const Operand& source) const {
    Trip trip;
    trip.source = source;
    trip.target = {output_store, pass_.lengths, false};
    trip.direction = pass_.direction;
    trip.norm = pass_.norm;
    for (int axis = 0; axis < std::ssize(pass_.lengths); ++axis) {
      const Extent length = pass_.lengths[axis];
      // Room that the target has to spare is there from the start, so that trips work in place.
      trip.target.shape[axis] = std::max(length, pass_.target.shape[axis]);
      Extent below = 1;
      for (const Factor& factor : factors) {
        if (factor.axis != axis) continue;
        const Extent above = length / below / factor.size;
        const bool now = factor.trip == index;
        trip.digits.push_back({axis, factor.size, now ? factor.size : 1, now,
                               index > 0 && ordered_ ? below : above, ordered_ ? below : above});
        if (now && above > 1) {
          trip.on_store.push_back({Operator::Type::phase, axis, length / below, pass_.direction});
        }
        // An axis is kept short where it can be: once finished, and until begun if it is not split.
        if (above == 1 && factor.trip <= index) {
          trip.target.shape[axis] = pass_.target.shape[axis];
        } else if (factor.size == length && ordered_) {
          trip.target.shape[axis] = pass_.source.shape[axis];
        }
        below *= factor.size;
      }
      if (below == 1 && trip.target.shape[axis] > 1) trip.digits.push_back({axis, length});
    }
    if (trip.digits.empty()) trip.digits.emplace_back();
    if (index + 1 == trips_) trip.target = pass_.target;
    return trip;
  }

  Medium medium_of(const Operand& operand) const {
    const Constraints& given = media_.constraints;
    if (operand.store < output_store) return given.input_is_file ? disk_costs : memory_costs;
    const bool is_scratch = bytes_of(operand, media_.precision) > media_.output_bytes;
    return given.output_is_file || (is_scratch && !given.scratch_in_memory) ? disk_costs
                                                                            : memory_costs;
  }

  double price(const Trip& trip, End end) const {
    const Operand& operand = operand_at(trip, end);
    if (operand.store == no_store) return 0;
    const Medium medium = medium_of(operand);
    const auto elements = static_cast<double>(product(operand.shape));
    const auto run = static_cast<double>(TileLayout(trip, end).run_elements());
    // Nothing overlaps the first tile's load, or the last one's store.
    const double exposed = 1 + 1 / static_cast<double>(trip.tile_count());
    return static_cast<double>(bytes_of(operand, media_.precision)) * medium.per_byte * exposed +
           elements / run * medium.per_request;
  }

  double price(const Trip& trip) const {
    return price(trip, End::load) + price(trip, End::store) +
           static_cast<double>(trip.tile_count()) * per_tile;
  }

  /// Doubles the run of the operand where that saves more, until the tile is full or nothing is
  /// saved.
  void grow_tile(Trip& trip) const {
    for (double cost = price(trip);;) {
      Digit* best = nullptr;
      Extent best_tile = 0;
      for (const End end : {End::load, End::store}) {
        const int index = TileLayout(trip, end).innermost_partial_digit();
        if (index < 0) continue;
        Digit& digit = trip.digits[index];
        const Extent room = limit_ / (trip.tile_elements() / digit.tile);
        const Extent before =
            std::exchange(digit.tile, std::min({2 * digit.tile, digit.size, room}));
        if (const double grown = price(trip); grown < cost) {
          cost = grown;
          best = &digit;
          best_tile = digit.tile;
        }
        digit.tile = before;
      }
      if (best == nullptr) break;
      best->tile = best_tile;
    }
    // Requests are kept aligned. A ragged tile costs as much arithmetic as a full one, so the same
    // number of tiles are made even.
    for (Digit& digit : trip.digits) {
      if (digit.tile == digit.size) continue;
      const auto power = static_cast<Extent>(std::bit_floor(static_cast<std::size_t>(digit.tile)));
      const Extent unit = std::clamp<Extent>(power / 2, 1, page_elements);
      const Extent tiles = core::ceil_div(digit.size, digit.tile / unit * unit);
      digit.tile = core::round_up(core::ceil_div(digit.size, tiles), unit);
    }
  }

  const Pass& pass_;
  const Media& media_;
  bool ordered_;
  Extent limit_;
  std::vector<int> axes_;
  std::vector<std::vector<Extent>> divisors_;
  int trips_ = 1;
  std::vector<Trip> best_;
  std::vector<Factor> best_factors_;
  double best_cost_ = std::numeric_limits<double>::infinity();
};

}  // namespace

std::vector<Trip> search_trips(const Pass& pass, const Media& media) {
  return Search(pass, media, true).run();
}

Spectra search_spectra(const Pass& data, const Pass& filter, const Media& media) {
  Search leader(data, media, false);
  std::vector<Trip> trips = leader.run();
  return {std::move(trips), Search(filter, media, false).follow(leader)};
}

}  // namespace wingbeat::giant

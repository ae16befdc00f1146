// Decomposes a problem into passes, and finds stores for what lies between their trips. A pass is a
// complex transform over smooth axes. An axis with a large prime factor is a convolution with a
// chirp (Bluestein 1970), and n reals are n / 2 complex numbers (Cooley, Lewis and Welch 1970).

#include "giant/planner/schedule.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <optional>
#include <span>
#include <utility>

#include <wingbeat/error.hpp>

#include "core/element.hpp"
#include "core/factor.hpp"
#include "core/resolve.hpp"
#include "giant/planner/search.hpp"

namespace wingbeat::giant {
namespace {

/// A plan pads a large prime and keeps tables for it, in several times the room of its data.
constexpr Extent room_for_a_prime = 8;
/// A prime that leaves less room than this makes short requests, and Bluestein may be cheaper.
constexpr Extent room_for_requests = 4096;

bool keeps_its_place(const Trip& trip) {
  return trip.loads_mirror() == trip.stores_mirror() && trip.source.shape == trip.target.shape &&
         trip.source.real == trip.target.real &&
         std::all_of(trip.digits.begin(), trip.digits.end(),
                     [](const Digit& digit) { return digit.load_weight == digit.store_weight; });
}

/// A smooth length that holds `length`. A long one has a large power of two, which keeps
/// requests aligned.
Extent padded_length(Extent length) {
  Extent unit = 1;
  while (unit * 64 <= length) unit *= 2;
  const Extent units = core::ceil_div(length, unit);
  return unit * core::smooth_numbers(units, 2 * units, 5).front();
}

/// The norm that scales one direction as `norm` does the other.
Norm opposite(Norm norm) {
  return norm == Norm::ortho ? norm : norm == Norm::forward ? Norm::backward : Norm::forward;
}

/// The trip that undoes a forward trip which reverses no digits.
Trip inverse_of(Trip trip) {
  std::swap(trip.source, trip.target);
  std::swap(trip.on_load, trip.on_store);
  trip.direction = Direction::inverse;
  for (Operator& phase : trip.on_load) phase.direction = Direction::inverse;
  return trip;
}

/// Joins passes in a sequence, and finds stores for what lies between their trips.
class Chain {
 public:
  Chain(Operand input, const Operand& output, Precision precision, const Constraints& constraints)
      : data_(std::move(input)), media_{constraints, precision, bytes_of(output, precision)} {}

  /// The data after the passes so far.
  Operand& data() { return data_; }
  std::vector<Trip>& trips() { return trips_; }

  void transform(Operand target, const std::vector<Extent>& lengths, const std::vector<int>& axes,
                 Direction direction, Norm norm) {
    producer_ =
        add(search_trips({data_, target, lengths, axes, direction, norm}, media_), producer_);
    data_ = std::move(target);
  }

  /// A circular convolution over `axes`, slowest first. The spectrum's last trip is also the first
  /// one back. Returns the first trip of the data, which follows those of the filter.
  std::size_t convolve(const Operand& filter, Operand target, const std::vector<Extent>& lengths,
                       const std::vector<int>& axes) {
    Operand spectrum{output_store, std::vector<Extent>(lengths.size(), 1)};
    for (const int axis : axes) spectrum.shape[axis] = lengths[axis];
    auto [trips, filter_trips] = search_spectra({data_, {output_store, lengths}, lengths, axes},
                                                {filter, spectrum, spectrum.shape, axes}, media_);
    const int filter_producer = add(filter_trips, -1);
    const std::size_t first = trips_.size();
    const std::size_t middle = trips.size() - 1;
    trips[middle].filter = spectrum;
    for (std::size_t i = middle; i-- > 0;) trips.push_back(inverse_of(trips[i]));
    trips.back().target = target;
    producer_ = add(trips, producer_);
    needs_[first + middle].filter = filter_producer;
    data_ = std::move(target);
    return first;
  }

  Schedule finish() {
    assign_stores();
    Schedule schedule = schedule_of(std::move(trips_), media_.precision);
    schedule.scratch_in_memory = media_.constraints.scratch_in_memory;
    return schedule;
  }

 private:
  /// The trips whose results a trip reads, or -1.
  struct Needs {
    int source;
    int filter = -1;
  };

  /// Appends trips that start from the result of trip `producer`, and returns the last.
  int add(const std::vector<Trip>& trips, int producer) {
    for (const Trip& trip : trips) {
      needs_.push_back({std::exchange(producer, static_cast<int>(trips_.size()))});
      trips_.push_back(trip);
    }
    return producer;
  }

  /// From the last trip back, gives each result the first store that is free until it is read. The
  /// output comes first, so scratch is used only where it must be.
  void assign_stores() {
    const int count = static_cast<int>(trips_.size());
    std::vector<int> next_written{0, 0, count - 1};
    for (int index = count - 2; index >= 0; --index) {
      int reader = index + 1;
      while (needs_[reader].source != index && needs_[reader].filter != index) ++reader;
      const bool as_source = needs_[reader].source == index;
      const bool may_share =
          as_source && !media_.constraints.output_is_file && keeps_its_place(trips_[reader]);
      const Extent bytes = bytes_of(trips_[index].target, media_.precision);

      int store = bytes <= media_.output_bytes ? output_store : first_scratch;
      while (store < std::ssize(next_written) &&
             next_written[store] < reader + (may_share ? 0 : 1)) {
        ++store;
      }
      if (store == std::ssize(next_written)) next_written.emplace_back();
      next_written[store] = index;
      trips_[index].target.store = store;
      (as_source ? trips_[reader].source.store : trips_[reader].filter.store) = store;
    }
  }

  Operand data_;
  /// The trip that stores `data_`.
  int producer_ = -1;
  Media media_;
  std::vector<Trip> trips_;
  std::vector<Needs> needs_;
};

/// Turns a problem into passes: one for all its smooth axes, and one for each of the others.
class Scheduler {
 public:
  Scheduler(const Problem& problem, bool real_input, const Constraints& constraints)
      : problem_(problem),
        lengths_(batched(problem, problem.shape())),
        output_{output_store, batched(problem, problem.output_shape()),
                problem.kind() == Kind::c2r},
        chain_({input_store, batched(problem, problem.input_shape()), real_input}, output_,
               problem.precision(), constraints) {}

  /// With `packed`, the last axis is the halved one, and is transformed in passes of its own as
  /// half as many complex numbers. Otherwise real data is widened as it is loaded.
  Schedule run(Extent largest_prime, bool packed) {
    if (problem_.output_size() == 0) return chain_.finish();
    std::vector<int> smooth;
    std::vector<int> awkward;
    for (const int axis : axis_order()) {
      if (packed && axis + 1 == std::ssize(lengths_)) continue;
      (core::largest_prime_factor(lengths_[axis]) <= largest_prime ? smooth : awkward)
          .push_back(axis);
    }
    if (packed && !output_.real) add_packed_input();
    if (!smooth.empty() || (awkward.empty() && !packed)) {
      add_smooth(smooth, awkward.empty() && !packed);
    }
    for (const int axis : awkward) add_bluestein(axis, axis == awkward.back() && !packed);
    if (output_.real) packed ? add_packed_output() : add_fold();
    return chain_.finish();
  }

 private:
  /// Fastest first, but the halved axis where it keeps the data smallest.
  std::vector<int> axis_order() const {
    std::vector<int> axes = problem_.axes();
    for (int& axis : axes) ++axis;
    std::sort(axes.begin(), axes.end() - (problem_.kind() == Kind::c2c ? 0 : 1), std::greater<>());
    if (problem_.kind() == Kind::r2c) std::rotate(axes.begin(), axes.end() - 1, axes.end());
    return axes;
  }

  void add_smooth(const std::vector<int>& axes, bool is_last) {
    Operand target{output_store, chain_.data().shape, is_last && output_.real};
    std::vector<Extent> lengths = target.shape;
    for (const int axis : axes) {
      lengths[axis] = lengths_[axis];
      target.shape[axis] = output_.shape[axis];
    }
    chain_.transform(target, lengths, axes, problem_.direction(), problem_.norm());
  }

  /// A convolution with a chirp, at a smooth length, between two products with its conjugate.
  void add_bluestein(int axis, bool is_last) {
    using Type = Operator::Type;
    const Extent n = lengths_[axis];
    const Direction direction = problem_.direction();
    std::vector<Extent> lengths = chain_.data().shape;
    lengths[axis] = padded_length(2 * n - 1);
    Operand chirp{no_store, std::vector<Extent>(lengths.size(), 1)};
    chirp.shape[axis] = lengths[axis];
    Operand target{output_store, lengths, is_last && output_.real};
    target.shape[axis] = output_.shape[axis];

    std::vector<Trip>& trips = chain_.trips();
    const std::size_t generator = trips.size();
    const std::size_t first = chain_.convolve(chirp, target, lengths, {axis});
    trips[generator].on_load.push_back({Type::chirp_filter, axis, n, direction});
    trips[first].on_load.push_back({Type::chirp, axis, n, direction});
    trips.back().on_store.push_back(
        {Type::chirp, axis, n, direction, scale_of(n) / scale_of(lengths[axis])});
    // To keep floats in range, the way there is unitary, and the way back is scaled as the problem
    // is. The trip that goes both ways has one norm, so the filter's last trip takes its share.
    const Norm back = direction == Direction::inverse ? problem_.norm() : opposite(problem_.norm());
    for (Trip& trip : std::span(trips).subspan(generator)) {
      trip.norm = trip.direction == Direction::forward ? Norm::ortho : back;
    }
    trips[first - 1].norm = opposite(back);
  }

  /// Transforms the last axis at half its length. The scale of the other factor, 2, goes with the
  /// pairs.
  void add_half_length(const Operand& target) {
    std::vector<Extent> lengths = target.shape;
    lengths.back() = lengths_.back() / 2;
    chain_.transform(target, lengths, {static_cast<int>(lengths.size()) - 1}, problem_.direction(),
                     problem_.norm());
  }

  void pair_bins(Trip& trip, Operator::Type type) const {
    const int axis = static_cast<int>(lengths_.size()) - 1;
    trip.on_load.push_back({type, axis, lengths_[axis], problem_.direction(), scale_of(2)});
  }

  void add_packed_input() {
    chain_.data().real = false;
    chain_.data().shape.back() /= 2;
    add_half_length(output_);
    std::vector<Extent> pairs = output_.shape;
    pairs.back() = lengths_.back() / 4 + 1;
    chain_.transform(output_, pairs, {}, Direction::forward, Norm::backward);
    pair_bins(chain_.trips().back(), Operator::Type::untangle);
  }

  void add_packed_output() {
    Operand target{output_store, output_.shape};
    target.shape.back() /= 2;
    const std::size_t first = chain_.trips().size();
    add_half_length(target);
    pair_bins(chain_.trips()[first], Operator::Type::tangle);
    chain_.trips()[first].cost *= 1.5;  // It loads twice, and stores once.
  }

  double scale_of(Extent length) const {
    const auto n = static_cast<long double>(length);
    if (problem_.norm() == Norm::ortho) return static_cast<double>(1 / std::sqrt(n));
    const bool divides =
        (problem_.norm() == Norm::forward) == (problem_.direction() == Direction::forward);
    return divides ? static_cast<double>(1 / n) : 1;
  }

  void add_fold() {
    const int axis = problem_.axes().back() + 1;
    auto& operators = std::ranges::find_if(chain_.trips(), [](const Trip& trip) {
                        return trip.source.store == input_store;
                      })->on_load;
    operators.insert(operators.begin(), {Operator::Type::fold, axis, lengths_[axis]});
    // With more axes, the imaginary parts of DC and Nyquist are data, and must stay.
    if (problem_.axes().size() == 1) {
      operators.insert(operators.begin(), {Operator::Type::real_ends, axis, lengths_[axis]});
    }
  }

  const Problem& problem_;
  std::vector<Extent> lengths_;
  Operand output_;
  Chain chain_;
};

}  // namespace

Extent Trip::tile_elements() const {
  Extent elements = 1;
  for (const Digit& digit : digits) elements *= digit.tile;
  return elements;
}

Extent Trip::tile_count() const {
  Extent count = 1;
  for (const Digit& digit : digits) count *= core::ceil_div(digit.size, digit.tile);
  return count;
}

double Schedule::cost() const {
  double sum = 0;
  for (const Trip& trip : trips) sum += trip.cost;
  return sum;
}

bool Schedule::has_partners() const { return std::ranges::any_of(trips, &Trip::has_partner); }

Extent Schedule::tile_bytes() const {
  Extent most = 0;
  for (const Trip& trip : trips) most = std::max(most, trip.tile_elements());
  return most * element_bytes(precision, false);
}

Extent Schedule::scratch_bytes() const {
  return std::reduce(store_bytes.begin() + first_scratch, store_bytes.end());
}

bool Schedule::needs_result(std::size_t index, std::size_t next) const {
  const int store = trips[index].target.store;
  for (std::size_t i = index + 1; i < trips.size(); ++i) {
    if (trips[i].source.store == store || trips[i].filter.store == store) return i >= next;
  }
  return true;
}

Schedule schedule_of(std::vector<Trip> trips, Precision precision) {
  std::vector<Extent> bytes(first_scratch);
  for (Trip& trip : trips) {
    const Extent stored = bytes_of(trip.target, precision);
    bytes.resize(std::max<std::size_t>(bytes.size(), trip.target.store + 1));
    bytes[trip.target.store] = std::max(bytes[trip.target.store], stored);
    if (trip.cost == 0) trip.cost = static_cast<double>(bytes_of(trip.source, precision) + stored);
  }
  return {precision, std::move(trips), std::move(bytes)};
}

std::vector<Extent> batched(const Problem& problem, std::vector<Extent> shape) {
  shape.insert(shape.begin(), problem.batch());
  return shape;
}

Extent product(const std::vector<Extent>& extents) {
  if (std::find(extents.begin(), extents.end(), 0) != extents.end()) return 0;
  return std::reduce(extents.begin(), extents.end(), Extent{1}, std::multiplies<>());
}

Extent element_bytes(Precision precision, bool real) {
  return core::bytes_of(core::element_type(precision, !real));
}

Extent bytes_of(const Operand& operand, Precision precision) {
  return product(operand.shape) * element_bytes(precision, operand.real);
}

void require_plain(const Problem& problem) {
  if (problem.kind() == Kind::r2r || problem.stored_type() != StoredType::native) {
    core::refuse(problem, "a giant transform is a c2c, r2c or c2r, stored as floats or doubles");
  }
  if (core::is_banded(problem)) {
    core::refuse(
        problem,
        "a giant transform has no padding, kept modes, centring or adjoint, and tells a real input "
        "by its array; leave those out");
  }
  if (std::max(problem.input_size(), problem.output_size()) > most_elements) {
    core::refuse(problem, "a giant transform takes at most 2^48 elements");
  }
  const Problem plain = Problem(problem.kind(), problem.precision(), problem.shape())
                            .batch(problem.batch())
                            .axes(problem.axes());
  if (problem.is_in_place()) {
    core::refuse(problem, "a giant transform never writes its input; leave out in_place");
  }
  if (problem.input_layout() != ComplexLayout::interleaved ||
      problem.output_layout() != ComplexLayout::interleaved ||
      problem.input_strides() != plain.input_strides() ||
      problem.output_strides() != plain.output_strides() ||
      problem.input_distance() != plain.input_distance() ||
      problem.output_distance() != plain.output_distance()) {
    core::refuse(problem,
                 "a giant transform takes interleaved, row-major arrays with no gaps; leave out "
                 "strides, distances and split layouts");
  }
}

Schedule schedule_transform(const Problem& problem, bool real_input,
                            const Constraints& constraints) {
  Extent prime = 1;
  for (const int axis : problem.axes()) {
    prime = std::max(prime, core::largest_prime_factor(problem.shape()[axis]));
  }
  constexpr Extent butterfly = 7;
  const Extent possible = std::max(butterfly, constraints.tile_elements / room_for_a_prime);
  const Extent easy = std::max(butterfly, constraints.tile_elements / room_for_requests);
  const Extent last = problem.shape().back();
  const bool may_pack = problem.kind() != Kind::c2c &&
                        real_input == (problem.kind() == Kind::r2c) &&
                        problem.axes().back() + 1 == std::ssize(problem.shape()) && last % 2 == 0 &&
                        last > 2 && core::largest_prime_factor(last) <= possible;
  std::optional<Schedule> best;
  for (const bool packed : {false, true}) {
    for (const bool pads : {true, false}) {
      if ((packed && !may_pack) || (!pads && prime <= easy)) continue;
      try {
        Schedule made =
            Scheduler(problem, real_input, constraints).run(pads ? easy : possible, packed);
        if (!best || made.cost() < best->cost()) best = std::move(made);
      } catch (const OutOfMemory&) {
        continue;
      }
    }
  }
  if (!best) throw OutOfMemory("the tiles are too small for any schedule");
  return *best;
}

Schedule schedule_convolution(const Operand& first, const Operand& second, const Operand& output,
                              Precision precision, const Constraints& constraints) {
  std::vector<Extent> lengths;
  std::vector<int> axes;
  for (const Extent extent : output.shape) {
    axes.push_back(static_cast<int>(lengths.size()));
    lengths.push_back(padded_length(extent));
  }
  Chain chain(first, output, precision, constraints);
  chain.convolve(second, output, lengths, axes);
  return chain.finish();
}

}  // namespace wingbeat::giant

#include "cuda/planner/route.hpp"

#include <algorithm>
#include <cstdlib>
#include <numeric>
#include <utility>

#include "core/factor.hpp"

namespace wingbeat::cuda {
namespace {

/// Below this, more launches would cost more than the memory that they save.
constexpr std::size_t small_workspace = std::size_t{16} << 20U;
constexpr int no_trip = -1;

/// A piece or a loop, with its strides in the three arrays of a route: the one on the time side,
/// the one that the trips hand on, and the one on the frequency side.
struct Index {
  Extent size = 1;
  /// Its size after the first trip, which is about half for the first piece of a real axis.
  Extent kept = 1;
  Extent time_stride = 0;
  Extent home_stride = 0;
  Extent frequency_stride = 0;
  int trip = no_trip;
  std::size_t axis = 0;
  Extent frequency_weight = 1;
};

Loop loop_of(Extent size, Extent input_stride, Extent output_stride) {
  Loop loop{.size = size};
  loop.weights[input_offset] = input_stride;
  loop.weights[output_offset] = output_stride;
  return loop;
}

/// Sets the chunk and the workspace, given what one value of the slowest loop needs.
void choose_chunk(Route& route, const Leg& leg, std::size_t item_bytes) {
  const core::Geometry& geometry = leg.geometry;
  route.items = geometry.loops.empty() ? 1 : geometry.loops.front().size;
  Extent elements = core::volume(geometry.axes) * core::volume(geometry.loops);
  if (geometry.kind != Kind::c2c) {
    elements =
        elements / geometry.axes.back().size * core::half_spectrum(geometry.axes.back().size);
  }
  const std::size_t one_copy =
      static_cast<std::size_t>(elements) * core::complex_bytes(geometry.precision);
  const std::size_t allowed = std::min(leg.workspace_limit, std::max(one_copy, small_workspace));
  const Extent most = std::clamp<Extent>(static_cast<Extent>(allowed / item_bytes), 1, route.items);
  route.chunk = core::ceil_div(route.items, core::ceil_div(route.items, most));
  route.workspace_bytes = static_cast<std::size_t>(route.chunk) * item_bytes;
}

/// The leg as a transform from its time side to its frequency side, which for a c2r is backwards.
Leg from_time_side(Leg leg) {
  if (leg.geometry.kind != Kind::c2r) return leg;
  std::swap(leg.source, leg.target);
  std::swap(leg.geometry.input, leg.geometry.output);
  for (auto* dimensions : {&leg.geometry.axes, &leg.geometry.loops}) {
    for (core::Dimension& d : *dimensions) std::swap(d.input_stride, d.output_stride);
  }
  return leg;
}

class CooleyTukey {
 public:
  CooleyTukey(const Leg& leg, const std::vector<Piece>& pieces)
      : leg_(from_time_side(leg)),
        geometry_(leg_.geometry),
        trips_(pieces.empty() ? 1 : pieces.back().trip + 1) {
    add_pieces(pieces);
    for (const core::Dimension& loop : geometry_.loops) {
      indices_.push_back(
          {loop.size, loop.size, loop.input_stride, loop.output_stride, loop.output_stride});
    }
    const bool backwards = geometry_.kind == Kind::c2r;
    const bool in_place = geometry_.placement == core::Placement::in_place;
    const bool permutes = pieces.size() > geometry_.axes.size();
    const bool writable = in_place ? !permutes : !backwards || leg.source_is_spare;
    if (trips_ > 1 && (long_real_ || !writable)) {
      move_home_to_workspace(pieces.size());
    } else {
      home_ = {leg_.target, format_of(geometry_.output)};
      route_.overwrites_source = trips_ > 1 && backwards && !in_place;
    }
  }

  Route route() && {
    for (int trip = 0; trip < trips_; ++trip) route_.jobs.push_back(job(trip));
    if (geometry_.kind == Kind::c2r) std::ranges::reverse(route_.jobs);
    route_.jobs.back().scale = geometry_.scale;
    return std::move(route_);
  }

 private:
  bool is_halved(std::size_t axis) const {
    return geometry_.kind != Kind::c2c && axis + 1 == geometry_.axes.size();
  }

  void add_pieces(const std::vector<Piece>& pieces) {
    Extent done = 1;
    for (std::size_t i = 0; i < pieces.size(); ++i) {
      const Piece& piece = pieces[i];
      const core::Dimension& axis = geometry_.axes[piece.axis];
      const bool first = i == 0 || pieces[i - 1].axis != piece.axis;
      if (first) done = 1;
      long_real_ = long_real_ || (is_halved(piece.axis) && !first);
      const Extent kept =
          is_halved(piece.axis) && first ? core::half_spectrum(piece.length) : piece.length;
      indices_.push_back({piece.length, kept, axis.size / done / piece.length * axis.input_stride,
                          done * axis.output_stride, done * axis.output_stride, piece.trip,
                          piece.axis, done});
      done *= piece.length;
      if (i > 0) route_.name += piece.trip == pieces[i - 1].trip ? "x" : "/";
      route_.name += std::to_string(piece.length);
    }
  }

  /// The array that the trips hand on is then dense, and in the order of the frequency side.
  void move_home_to_workspace(std::size_t piece_count) {
    if (!geometry_.loops.empty()) {
      slowest_ = indices_[piece_count];
      indices_.erase(indices_.begin() + static_cast<std::ptrdiff_t>(piece_count));
    }
    std::vector<std::size_t> order(indices_.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {},
                             [&](std::size_t i) { return std::abs(indices_[i].frequency_stride); });
    Extent elements = 1;
    for (const std::size_t i : order) {
      indices_[i].home_stride = elements;
      elements *= indices_[i].kept;
    }
    choose_chunk(route_, leg_,
                 static_cast<std::size_t>(elements) * core::complex_bytes(geometry_.precision));
    slowest_.home_stride = elements;
    slowest_.size = slowest_.kept = route_.chunk;
    home_ = {{core::Buffer::workspace, leg_.workspace_offset}, Format::interleaved};
  }

  Job job(int trip) const {
    const bool first = trip == 0;
    const bool last = trip + 1 == trips_;
    const auto source_stride = first ? &Index::time_stride : &Index::home_stride;
    const auto target_stride = last ? &Index::frequency_stride : &Index::home_stride;

    Job job;
    job.precision = geometry_.precision;
    job.sign = geometry_.sign;
    job.real = first && geometry_.kind != Kind::c2c;
    job.input = job.output = home_;
    if (first) job.input = {leg_.source, format_of(geometry_.input), {}, slowest_.time_stride};
    if (last) {
      job.output = {leg_.target, format_of(geometry_.output), {}, slowest_.frequency_stride};
    }

    const Index* members[max_axes] = {};
    for (const Index& index : indices_) {
      if (index.trip != trip) continue;
      members[job.axes.size()] = &index;
      job.axes.push_back({static_cast<int>(index.size), index.*source_stride, index.*target_stride,
                          index.frequency_weight});
    }
    if (job.axes.empty()) job.axes.emplace_back();
    const Extent length = job.axes[0].length;
    job.whole = {length, job.sign, length, length};

    const bool mirrors = last && long_real_;
    if (mirrors) {
      const core::Dimension& axis = geometry_.axes.back();
      job.whole = {axis.size, job.sign, axis.size, 0, 1, job.axes[0].carried, indices_[0].size};
      job.axes[0].output_stride = axis.output_stride;
    }
    if (job.real || mirrors) {
      job.output.op = Operator::half_spectrum;
      job.whole.outputs = core::half_spectrum(job.whole.length);
    }

    for (const Index& index : indices_) {
      if (index.trip == trip) continue;
      Loop loop = loop_of(index.kept, index.*source_stride, index.*target_stride);
      const bool is_done = index.trip != no_trip && index.trip < trip;
      for (std::size_t a = 0; a < job.axes.size() && is_done; ++a) {
        if (members[a]->axis == index.axis) {
          loop.weights[carried_frequency + a] = index.frequency_weight;
        }
      }
      if (mirrors && is_done) {
        loop.weights[output_offset] = 0;
        loop.weights[axis_position] = index.frequency_weight;
      }
      job.loops.push_back(loop);
    }

    Loop slowest = loop_of(slowest_.size, slowest_.*source_stride, slowest_.*target_stride);
    if (geometry_.kind == Kind::c2r) {
      job = transposed(std::move(job));
      std::swap(slowest.weights[input_offset], slowest.weights[output_offset]);
    }
    if (route_.chunk == route_.items) job.loops.push_back(std::exchange(slowest, Loop{}));
    order_loops(job, slowest);
    return job;
  }

  Leg leg_;
  const core::Geometry& geometry_;
  int trips_;
  bool long_real_ = false;
  std::vector<Index> indices_;
  /// The loop that is cut into chunks, if there is one.
  Index slowest_;
  JobSide home_;
  Route route_;
};

/// The forward trip over one piece of a convolution, in place on a dense array, with no loops yet
/// but those of the other pieces.
Job convolution_job(const Whole& whole, const std::vector<int>& pieces, std::size_t trip) {
  Job job;
  job.whole = whole;
  Extent done = 1;
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    const Extent stride = whole.padded / done / pieces[i];
    if (i == trip) {
      job.axes.push_back({pieces[i], stride, stride, done});
      job.whole.weight = stride;
    } else {
      Loop loop = loop_of(pieces[i], stride, stride);
      if (trip == 0 || trip + 1 == pieces.size()) loop.weights[axis_position] = stride;
      if (i < trip) loop.weights[carried_frequency] = done;
      job.loops.push_back(loop);
    }
    done *= pieces[i];
  }
  return job;
}

/// Makes the first forward trip of a convolution read the user's array through the chirp.
void read_through_chirp(Job& job, const JobSide& side, Extent stride) {
  job.input = side;
  job.axes[0].input_stride = stride;
  for (Loop& loop : job.loops) loop.weights[input_offset] = 0;
}

}  // namespace

Route cooley_tukey_route(const Leg& leg, const std::vector<Piece>& pieces) {
  return CooleyTukey(leg, pieces).route();
}

Route bluestein_route(const Leg& leg, const std::vector<int>& pieces) {
  const core::Geometry& geometry = leg.geometry;
  const core::Dimension& axis = geometry.axes[0];
  const Extent half = core::half_spectrum(axis.size);
  Whole whole{axis.size, geometry.sign, geometry.kind == Kind::c2r ? half : axis.size,
              geometry.kind == Kind::r2c ? half : axis.size};
  Route route;
  route.name = "bluestein";
  for (const int piece : pieces) {
    whole.padded *= piece;
    route.name.append("/").append(std::to_string(piece));
  }
  const Extent all_lines = core::volume(geometry.loops);
  const core::Dimension slowest = geometry.loops.empty() ? core::Dimension{} : geometry.loops[0];
  choose_chunk(route, leg,
               static_cast<std::size_t>(all_lines / slowest.size * whole.padded) *
                   core::complex_bytes(geometry.precision));

  // A trip on the way back is the transpose of one that reads the output.
  const auto add = [&](std::size_t trip, bool back) {
    Job job = convolution_job(whole, pieces, trip);
    job.precision = geometry.precision;
    job.input = job.output = {{core::Buffer::workspace, leg.workspace_offset}};
    const auto user_stride =
        back ? &core::Dimension::output_stride : &core::Dimension::input_stride;
    if (trip == 0) {
      read_through_chirp(
          job,
          {back ? leg.target : leg.source, format_of(back ? geometry.output : geometry.input),
           Operator::chirp, slowest.*user_stride},
          axis.*user_stride);
    }
    Extent stride = whole.padded;
    for (auto loop = geometry.loops.rbegin(); loop != geometry.loops.rend(); ++loop) {
      job.loops.push_back(loop_of(loop->size, trip == 0 ? *loop.*user_stride : stride, stride));
      stride *= loop->size;
    }
    if (back) {
      job = transposed(std::move(job));
      std::swap(job.whole.inputs, job.whole.outputs);
      job.sign = +1;
    } else if (trip + 1 == pieces.size()) {
      job.pass = Pass::convolve;
    }
    Loop outermost;
    if (!geometry.loops.empty()) {
      outermost = job.loops.back();
      outermost.size = route.chunk;
      job.loops.pop_back();
    }
    order_loops(job, outermost);
    route.jobs.push_back(std::move(job));
  };
  for (std::size_t trip = 0; trip < pieces.size(); ++trip) add(trip, false);
  for (std::size_t trip = pieces.size() - 1; trip-- > 0;) add(trip, true);
  route.jobs.back().scale = geometry.scale;

  for (std::size_t trip = 0; trip < pieces.size(); ++trip) {
    Job job = convolution_job(whole, pieces, trip);
    job.precision = geometry.precision;
    job.input = job.output = {{core::Buffer::output}};
    if (trip == 0) {
      read_through_chirp(job, {job.input.place, Format::interleaved, Operator::chirp_filter}, 1);
    }
    if (trip + 1 == pieces.size()) job.scale = 1.0L / static_cast<long double>(whole.padded);
    order_loops(job, {});
    route.filter_jobs.push_back(std::move(job));
  }
  return route;
}

}  // namespace wingbeat::cuda

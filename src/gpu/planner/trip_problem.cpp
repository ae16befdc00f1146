#include "gpu/planner/trip_problem.hpp"

#include <algorithm>
#include <cstdlib>
#include <limits>
#include <utility>

#include "core/engine.hpp"
#include "core/factor.hpp"
#include "gpu/planner/operators/operator_text.hpp"

namespace wingbeat::gpu {
namespace {

Extent loop_stride(const TripProblem& trip, const Loop& loop, bool on_output) {
  const Extent own = loop.weights[on_output ? output_offset : input_offset];
  if (!trip.is_partial(on_output)) return own;
  return own + loop.weights[axis_position] * trip.stride(0, on_output);
}

/// Whether some loop has nearer neighbours on the input than the tile's own axes have.
bool input_runs_across_lines(const TripProblem& trip) {
  Extent nearest = std::numeric_limits<Extent>::max();
  for (const TripAxis& axis : trip.axes) {
    if (axis.length > 1) nearest = std::min(nearest, std::abs(axis.input_stride));
  }
  if (trip.is_partial(false)) nearest *= trip.full_axis.weight;
  return std::ranges::any_of(trip.loops, [&](const Loop& loop) {
    const Extent stride = std::abs(loop_stride(trip, loop, false));
    return stride > 0 && stride < nearest;
  });
}

bool continues(const Loop& inner, const Loop& outer) {
  for (int form = 0; form < form_count; ++form) {
    if (outer.weights[form] != inner.weights[form] * inner.size) return false;
  }
  return true;
}

}  // namespace

NormShares::NormShares(long double scale, Extent points) : scale_(scale), points_(points) {}

int NormShares::halvings(Extent length) {
  done_ *= length;
  if (scale_ >= 1 || points_ == 1) return 0;
  const double power = std::min(-std::log2(static_cast<double>(scale_)) / std::log2(points_), 1.0);
  const int before = std::exchange(taken_, static_cast<int>(power * std::log2(done_) + 1e-6));
  return taken_ - before;
}

std::size_t aligned_bytes(Extent count, std::size_t bytes_each) {
  return static_cast<std::size_t>(
      core::round_up(count * static_cast<Extent>(bytes_each), core::workspace_alignment));
}

Extent TripProblem::lines() const {
  Extent product = 1;
  for (const Loop& loop : loops) product *= loop.size;
  return product;
}

Extent TripProblem::line_stride(bool on_output) const {
  return loops.empty() ? 0 : loop_stride(*this, loops.front(), on_output);
}

bool TripProblem::is_partial(bool on_output) const {
  return side(on_output).embedding != Embedding::none && full_axis.weight > 1;
}

int TripProblem::stored(std::size_t axis, bool on_output) const {
  const int length = axes[axis].length;
  if (axis > 0 || side(on_output).embedding == Embedding::none) return length;
  const Extent count = on_output ? full_axis.outputs : full_axis.inputs;
  return static_cast<int>((count + full_axis.weight - 1) / full_axis.weight);
}

int TripProblem::element_bytes(bool on_output) const {
  return static_cast<int>(side(on_output).format == Format::interleaved
                              ? core::complex_bytes(precision)
                              : core::real_bytes(precision));
}

Extent TripProblem::span(bool on_output) const {
  Extent elements = 1;
  Extent least_step = 0;
  const auto add = [&](Extent size, Extent step) {
    elements += (size - 1) * step;
    least_step = std::min(least_step, step);
  };
  const Extent whole = on_output ? full_axis.outputs : full_axis.inputs;
  for (std::size_t a = 0; a < axes.size(); ++a) {
    add(is_partial(on_output) && a == 0 ? whole : stored(a, on_output), stride(a, on_output));
  }
  for (const Loop& loop : loops)
    add(loop.size, loop.weights[on_output ? output_offset : input_offset]);
  return least_step < 0 ? 0 : elements;
}

double TripProblem::traffic(bool on_output) const {
  if (side(on_output).embedding == Embedding::chirp_filter) return 0;
  auto elements = static_cast<double>(lines());
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    // Every value of the last trip of a long real transform is one of the bins that are kept.
    const bool mirrored =
        is_partial(on_output) && side(on_output).embedding == Embedding::half_spectrum;
    elements *= mirrored ? axes[axis].length : stored(axis, on_output);
  }
  if (const auto& op = side(on_output).op) elements *= op->held;
  return elements * element_bytes(on_output) * (side(on_output).format == Format::split ? 2 : 1);
}

void order_loops(TripProblem& trip, const Loop& outermost) {
  std::erase_if(trip.loops, [](const Loop& loop) { return loop.size == 1; });
  const bool on_output = !input_runs_across_lines(trip);
  std::ranges::stable_sort(trip.loops, {}, [&](const Loop& loop) {
    const Extent stride = std::abs(loop_stride(trip, loop, on_output));
    return stride == 0 ? std::numeric_limits<Extent>::max() : stride;
  });
  if (outermost.size > 1) trip.loops.push_back(outermost);

  std::size_t count = 0;
  for (const Loop& loop : trip.loops) {
    if (count > 0 && continues(trip.loops[count - 1], loop)) {
      trip.loops[count - 1].size *= loop.size;
    } else {
      trip.loops[count++] = loop;
    }
  }
  trip.loops.resize(count);
}

TripProblem transposed(TripProblem trip) {
  trip.pass = Pass::backward;
  std::swap(trip.input, trip.output);
  std::swap(trip.full_axis.inputs, trip.full_axis.outputs);
  for (TripAxis& axis : trip.axes) std::swap(axis.input_stride, axis.output_stride);
  for (Loop& loop : trip.loops) std::swap(loop.weights[input_offset], loop.weights[output_offset]);
  return trip;
}

Format format_of(core::Storage storage) {
  if (storage == core::Storage::real) return Format::real;
  return storage == core::Storage::split ? Format::split : Format::interleaved;
}

}  // namespace wingbeat::gpu

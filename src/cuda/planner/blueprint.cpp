#include "cuda/planner/blueprint.hpp"

#include <algorithm>
#include <cstdlib>
#include <limits>
#include <numeric>

#include "core/factor.hpp"
#include "cuda/planner/demand.hpp"
#include "wingbeat/kernel/detail/tile_layout.hpp"

namespace wingbeat::cuda {
namespace {

namespace wk = kernel::detail;

constexpr int bank_row_bytes = 128;

wk::Spacing spacing_of(const Job& job, bool on_output) {
  wk::Spacing spacing;
  const Extent weight = job.is_partial(on_output) ? job.whole.weight : 1;
  for (std::size_t a = 0; a < job.axes.size(); ++a) {
    spacing.axes[a] = std::abs(job.stride(a, on_output)) * weight;
  }
  const Extent line_stride = std::abs(job.line_stride(on_output));
  if (line_stride > 0) spacing.lines = line_stride;
  return spacing;
}

Side side_of(const Job& job, const Design& design, bool on_output) {
  Side side;
  side.format = job.side(on_output).format;
  side.op = design.method == Method::direct  ? job.side(on_output).op
            : design.method == Method::rader ? Operator::rader
                                             : Operator::chirp;
  side.streams = job.side(on_output).streams;
  side.staged = design.is_staged(on_output);
  std::ranges::fill(side.sizes, 1);
  for (std::size_t a = 0; a < job.axes.size(); ++a) {
    side.strides[a] = job.stride(a, on_output);
    side.sizes[a] = job.stored(a, on_output);
  }
  side.sizes[line_axis] = design.tile.lines();
  const wk::Spacing spacing = spacing_of(job, on_output);
  std::iota(std::begin(side.order), std::end(side.order), 0);
  std::ranges::stable_sort(side.order, {}, [&](int axis) {
    if (side.sizes[axis] == 1) return std::numeric_limits<long long>::max();
    return axis == line_axis ? spacing.lines : spacing.axes[axis];
  });
  return side;
}

/// Sets the pitches of a staged side, padded so that the stage next to it meets few bank
/// conflicts, and returns its bytes.
int lay_out_stage(Side& side, const Trip& trip, bool time_side, int element_bytes, int room) {
  const wk::Tile& tile = trip.tile;
  const int banks = bank_row_bytes / element_bytes;
  int padding[max_axes + 1] = {};
  int bytes = 0;
  const auto nest = [&] {
    int size = 1;
    for (int i = 0; i <= max_axes; ++i) {
      const int axis = side.order[i];
      const bool whole = axis == 0 && side.op == Operator::rader;
      side.pitches[axis] = size + padding[i];
      size = side.pitches[axis] * (whole ? static_cast<int>(trip.whole.length) : side.sizes[axis]);
    }
    bytes = size * element_bytes;
    int pitches[wk::max_stages + 1] = {};
    pitches[wk::line_digit] = side.pitches[line_axis];
    for (int d = 0; d < tile.stages; ++d) {
      pitches[d] = side.pitches[tile.digits[d].axis] *
                   (time_side ? tile.time_weight(d) : tile.frequency_weight(d));
    }
    return wk::bank_conflicts(tile, time_side ? 0 : tile.stages - 1, pitches, banks);
  };
  // No padding helps a permutation.
  int fewest = nest();
  if (side.op == Operator::rader) return bytes;
  for (int i = max_axes; i > 0; --i) {
    if (side.sizes[side.order[i]] == 1) continue;
    int best = 0;
    for (padding[i] = 1; padding[i] < banks && fewest > 0; ++padding[i]) {
      const int conflicts = nest();
      if (bytes > room) break;
      if (conflicts < fewest) {
        fewest = conflicts;
        best = padding[i];
      }
    }
    padding[i] = best;
  }
  nest();
  return bytes;
}

}  // namespace

Blueprint draw_blueprint(const Job& job, const Design& design, const Limits& limits) {
  Blueprint blueprint{job.precision, {}, design.resident};
  blueprint.ports[0] = job.input.port;
  blueprint.ports[1] = job.output.port;
  Trip& trip = blueprint.trip;
  trip.tile = design.tile;
  std::fill(trip.tile.digits + trip.tile.stages, trip.tile.digits + wk::line_digit, wk::Digit{});
  trip.pass = design.method == Method::direct ? job.pass : Pass::convolve;
  trip.sign = job.sign;
  trip.input = side_of(job, design, false);
  trip.output = side_of(job, design, true);
  trip.whole = job.whole;
  if (design.method != Method::direct) trip.whole.padded = trip.tile.length(0);
  trip.scaled = job.scale != 1;
  trip.tabled = design.tabled;
  trip.wide = job.lines() >= std::numeric_limits<int>::max();
  trip.loop_count = static_cast<int>(job.loops.size());
  std::ranges::copy(job.loops, trip.loops);
  if (trip.loop_count > 0) trip.loops[trip.loop_count - 1].size = 1;

  const auto element = static_cast<int>(core::complex_bytes(job.precision));
  const int origins = design.method == Method::rader ? trip.tile.lines() * element : 0;
  // Shared memory is given out in rows.
  const int share =
      limits.shared_bytes_per_multiprocessor / design.resident / bank_row_bytes * bank_row_bytes;
  const int room = std::min(limits.shared_bytes_per_block, share - limits.reserved_shared_bytes) -
                   origins - element;
  const bool backward = trip.pass == Pass::backward;
  wk::lay_out_tile(trip.tile, spacing_of(job, backward), spacing_of(job, !backward),
                   bank_row_bytes / element, room / element);
  int bytes = trip.tile.shared_elements() * element;
  for (const bool on_output : {false, true}) {
    if (!design.is_staged(on_output)) continue;
    const bool time_side = trip.pass == Pass::convolve || on_output == backward;
    bytes = std::max(bytes, lay_out_stage(on_output ? trip.output : trip.input, trip, time_side,
                                          staged_element_bytes(job, design, on_output), room));
  }
  if (origins > 0) trip.origin_offset = bytes = wk::divide_up(bytes, element) * element;
  blueprint.shared_bytes = bytes + origins;
  return blueprint;
}

}  // namespace wingbeat::cuda

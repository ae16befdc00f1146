#include "gpu/planner/configure/kernel_layout.hpp"

#include <algorithm>
#include <cstdlib>
#include <limits>
#include <numeric>

#include "core/factor.hpp"
#include "gpu/planner/configure/bank_layout.hpp"
#include "gpu/planner/cost/resource_use.hpp"

namespace wingbeat::gpu {
namespace {

namespace wk = kernel::detail;

constexpr int bank_row_bytes = 128;

SideLayout side_of(const TripProblem& trip, const KernelConfig& config, bool on_output) {
  SideLayout side;
  side.format = trip.side(on_output).format;
  side.embedding = config.method == Method::direct  ? trip.side(on_output).embedding
                   : config.method == Method::rader ? Embedding::rader
                                                    : Embedding::chirp;
  side.streams = trip.side(on_output).streams;
  side.staged = config.is_staged(on_output);
  std::ranges::fill(side.sizes, 1);
  for (std::size_t a = 0; a < trip.axes.size(); ++a) {
    side.strides[a] = trip.stride(a, on_output);
    side.sizes[a] = trip.stored(a, on_output);
  }
  side.sizes[line_axis] = config.tile.lines();
  const wk::Spacing spacing = spacing_of(trip, on_output);
  std::iota(std::begin(side.order), std::end(side.order), 0);
  std::ranges::stable_sort(side.order, {}, [&](int axis) {
    if (side.sizes[axis] == 1) return std::numeric_limits<long long>::max();
    return axis == line_axis ? spacing.lines : spacing.axes[axis];
  });
  return side;
}

/// Sets the pitches of a staged side, padded so that the stage next to it meets few bank
/// conflicts, and returns its bytes.
int lay_out_stage(SideLayout& side, const TripConstants& constants, bool time_side,
                  int element_bytes, int room) {
  const wk::Tile& tile = constants.tile;
  const int banks = bank_row_bytes / element_bytes;
  int padding[max_axes + 1] = {};
  int bytes = 0;
  const auto nest = [&] {
    int size = 1;
    for (int i = 0; i <= max_axes; ++i) {
      const int axis = side.order[i];
      const bool whole = axis == 0 && side.embedding == Embedding::rader;
      side.pitches[axis] = size + padding[i];
      size = side.pitches[axis] *
             (whole ? static_cast<int>(constants.full_axis.length) : side.sizes[axis]);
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
  if (side.embedding == Embedding::rader) return bytes;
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

wk::Spacing spacing_of(const TripProblem& trip, bool on_output) {
  wk::Spacing spacing;
  const Extent weight = trip.is_partial(on_output) ? trip.full_axis.weight : 1;
  for (std::size_t a = 0; a < trip.axes.size(); ++a) {
    spacing.axes[a] = std::abs(trip.stride(a, on_output)) * weight;
  }
  const Extent line_stride = std::abs(trip.line_stride(on_output));
  if (line_stride > 0) spacing.lines = line_stride;
  return spacing;
}

KernelLayout outline_kernel(const TripProblem& trip, const KernelConfig& config) {
  KernelLayout layout{trip.precision, {}, config.resident};
  layout.operators[0] = trip.input.op;
  layout.operators[1] = trip.output.op;
  TripConstants& constants = layout.constants;
  constants.tile = config.tile;
  std::fill(constants.tile.digits + constants.tile.stages, constants.tile.digits + wk::line_digit,
            wk::Digit{});
  constants.pass = config.method == Method::direct ? trip.pass : Pass::convolve;
  constants.sign = trip.sign;
  constants.input = side_of(trip, config, false);
  constants.output = side_of(trip, config, true);
  constants.full_axis = trip.full_axis;
  if (config.method != Method::direct) constants.full_axis.padded = constants.tile.length(0);
  constants.scaled = trip.scale != 1;
  // Doubles have range to spare, and on most GPUs no arithmetic to spare.
  if (trip.precision == Precision::f32 && constants.pass != Pass::convolve) {
    const wk::Tile& tile = constants.tile;
    NormShares shares(trip.scale, Extent{tile.length(0)} * tile.length(1) * tile.length(2));
    for (int i = 0; i + 1 < tile.stages; ++i) {
      const int stage = constants.pass == Pass::backward ? tile.stages - 1 - i : i;
      constants.halvings[stage] = shares.halvings(tile.digits[stage].radix);
    }
  }
  constants.right_angle = trip.right_angle;
  constants.tabled = config.tabled;
  constants.wide = trip.lines() >= std::numeric_limits<int>::max();
  constants.loop_count = static_cast<int>(trip.loops.size());
  std::ranges::copy(trip.loops, constants.loops);
  if (constants.loop_count > 0) constants.loops[constants.loop_count - 1].size = 1;
  return layout;
}

KernelLayout lay_out_kernel(const TripProblem& trip, const KernelConfig& config,
                            const Limits& limits) {
  KernelLayout layout = outline_kernel(trip, config);
  TripConstants& constants = layout.constants;
  const auto element = static_cast<int>(core::complex_bytes(trip.precision));
  const int origins = config.method == Method::rader ? constants.tile.lines() * element : 0;
  // Shared memory is given out in rows.
  const int share =
      limits.shared_bytes_per_multiprocessor / config.resident / bank_row_bytes * bank_row_bytes;
  const int room = std::min(limits.shared_bytes_per_block, share - limits.reserved_shared_bytes) -
                   origins - element;
  const bool backward = constants.pass == Pass::backward;
  spread_over_banks(constants.tile, spacing_of(trip, backward), spacing_of(trip, !backward),
                    bank_row_bytes / element, room / element);
  int bytes = constants.tile.shared_elements() * element;
  for (const bool on_output : {false, true}) {
    if (!config.is_staged(on_output)) continue;
    const bool time_side = constants.pass == Pass::convolve || on_output == backward;
    bytes = std::max(
        bytes, lay_out_stage(on_output ? constants.output : constants.input, constants, time_side,
                             staged_element_bytes(trip, config, on_output), room));
  }
  if (origins > 0) constants.origin_offset = bytes = wk::divide_up(bytes, element) * element;
  layout.shared_bytes = bytes + origins;
  return layout;
}

}  // namespace wingbeat::gpu

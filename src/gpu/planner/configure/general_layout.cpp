#include "gpu/planner/configure/general_layout.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <limits>
#include <utility>

#include "core/factor.hpp"
#include "gpu/planner/configure/bank_layout.hpp"
#include "gpu/planner/configure/radices.hpp"
#include "gpu/planner/operators/operator_text.hpp"
#include "wingbeat/kernel/detail/tile_layout.hpp"

namespace wingbeat::gpu {
namespace {

namespace wk = kernel::detail;

/// Up to this extent of a digit, `Walk::reciprocals` are exact.
constexpr unsigned largest_extent = 4096;
/// The tiles in device memory should stay in L2.
constexpr Extent scratch_bytes = Extent{32} << 20;
constexpr int ample_tile_bytes = 32 << 10;
/// With an embedding, whose load and store cost more to start.
constexpr int ample_embedded_bytes = 52 << 10;
constexpr Extent int_limit = std::numeric_limits<int>::max();

Divisor divisor_of(Extent n) {
  const auto bits = static_cast<unsigned>(std::bit_width(static_cast<std::uint64_t>(n - 1)));
  return {static_cast<unsigned>(core::ceil_div(Extent{1} << (31 + bits), n)), 31 + bits};
}

/// Builds a `Walk`, from its fastest digit.
class WalkBuilder {
 public:
  void add(unsigned extent, const TilePlace& weights) {
    if (extent == 1) return;
    const TilePlace jump{weights.slot - extent_ * last_.slot,
                         weights.line_and_digit - extent_ * last_.line_and_digit,
                         weights.index - extent_ * last_.index,
                         weights.rest - extent_ * last_.rest};
    const bool goes_on = (jump.slot | jump.line_and_digit | jump.index | jump.rest) == 0;
    if (walk.digits > 0 && goes_on && extent_ * extent <= largest_extent) {
      extent_ *= extent;
    } else {
      walk.jumps[walk.digits++] = jump;
      last_ = weights;
      extent_ = extent;
    }
    walk.reciprocals[walk.digits - 1] = std::numeric_limits<unsigned>::max() / extent_ + 1;
    walk.count *= extent;
  }

  Walk walk;

 private:
  TilePlace last_;
  unsigned extent_ = 0;
};

/// A digit of the elements on one side of a tile.
struct ElementDigit {
  int extent;
  TilePlace weights;
};

/// Cuts the elements into runs along the upper part of one digit. The faster digits must still give
/// a warp whole sectors, and a run should fill the batches in which a thread takes it.
Runs runs_of(std::vector<ElementDigit> digits) {
  Runs best;
  std::size_t along = 0;
  double most = 0;
  int faster = 1;
  for (std::size_t i = 0; i < digits.size(); faster *= digits[i++].extent) {
    const auto& [extent, weights] = digits[i];
    for (int length = 1; length <= std::min(extent, 20); ++length) {
      // A run may pass the last line, as it does in the last tile.
      if (extent % length != 0 && weights.line() == 0) continue;
      const int below = wk::divide_up(extent, length);
      const double use = std::min(faster * below / 16.0, 1.0) * extent / below /
                         static_cast<double>(core::round_up(length, transfer_batch) + 2);
      if (use < most) continue;
      most = use;
      along = i;
      best.length = length;
    }
  }
  digits[along].extent = wk::divide_up(digits[along].extent, best.length);
  best.step.add(digits[along].weights, digits[along].extent);
  WalkBuilder builder;
  for (const auto& [extent, weights] : digits) builder.add(extent, weights);
  best.starts = builder.walk;
  return best;
}

class TileBuilder {
 public:
  TileBuilder(const TripProblem& trip, const KernelLayout& tuned, int lines, int most_elements)
      : trip_(trip),
        tuned_(tuned.constants),
        element_(static_cast<int>(core::complex_bytes(trip.precision))),
        backward_(tuned_.pass == Pass::backward),
        time_(spacing_of(trip, backward_)),
        frequency_(spacing_of(trip, !backward_)),
        tile_(tuned_.tile) {
    tile_.blocks = 1;
    tile_.digits[wk::line_digit].radix = lines;
    spread_over_banks(tile_, time_, frequency_, 128 / element_, most_elements);
    if (tile_.stages > 1) return;
    const bool columns = time_.lines < time_.axes[0];
    tile_.digits[0].pitch = columns ? lines | 1 : 1;
    tile_.digits[wk::line_digit].pitch = columns ? 1 : tile_.kept(0) | 1;
  }

  GeneralArguments arguments() const {
    GeneralArguments made;
    made.pass = tuned_.pass;
    made.sign = tuned_.sign;
    made.real = tile_.real;
    made.divisor = tuned_.divisor();
    made.stage_count = tile_.stages;
    if (tuned_.starts_right_angle()) made.right_angle_step = tile_.time_weight(0);
    for (int s = 0; s < tile_.stages; ++s) made.stages[s] = stage(s);
    made.input = side(false);
    made.output = side(true);
    if (tuned_.pass == Pass::convolve)
      made.bins = elements(frequency_, false,
                           !trip_.output.op || tuned_.input.embedding != Embedding::none, false);
    for (int a = 0; a < max_axes; ++a) made.lengths[a] = tile_.length(a);
    made.one_axis = tile_.length(1) * tile_.length(2) == 1;

    const FullAxis& whole = made.full_axis = tuned_.full_axis;
    made.partial = is_partial();
    if (!made.partial) made.full_axis.first_factor = tile_.digits[0].radix;
    made.by_first_factor = divisor_of(whole.first_factor);
    made.chirp = roots(2 * whole.length, 2 * whole.length);
    made.over_chirp_order = 0.5 / static_cast<double>(whole.length);

    made.run = made.lines = tile_.lines();
    made.line_pitch = tile_.digits[wk::line_digit].pitch;
    made.origins = 1 + (made.lines - 1) * made.line_pitch;
    for (int s = 0; s < tile_.stages; ++s)
      made.origins += (tile_.kept(s) - 1) * made.stages[s].pitch;
    const bool is_rader = tuned_.input.embedding == Embedding::rader;
    made.tile_bytes = (made.origins + (is_rader ? made.lines : 0)) * element_;
    return made;
  }

  /// `GeneralSide::places` of the input, and then of the output. Padding follows the elements.
  std::vector<int> rader_places() const {
    if (tuned_.input.embedding != Embedding::rader) return {};
    std::vector<int> in_order{0};
    for (int s = 0; s < tile_.stages; ++s) {
      const wk::Digit& digit = tile_.digits[s];
      const int in_slot = tile_.real && s == 0 ? 2 : 1;
      for (const int slower : std::exchange(in_order, {})) {
        for (int r = 0; r < digit.radix; ++r)
          in_order.push_back(slower + r / in_slot * 2 * digit.pitch + r % in_slot);
      }
    }
    const Extent prime = tuned_.full_axis.length;
    const Extent generator = core::primitive_root(prime);
    std::vector<int> places = in_order;
    places.resize(in_order.size() + static_cast<std::size_t>(prime - 1));
    const auto outputs = places.begin() + std::ssize(in_order);
    for (Extent j = 0, power = 1; j < prime - 1; ++j, power = power * generator % prime) {
      places.begin()[power - 1] = in_order.begin()[j];
      outputs[power - 1] = in_order.begin()[j == 0 ? 0 : prime - 1 - j];
    }
    return places;
  }

 private:
  bool is_partial() const {
    return std::max(tuned_.full_axis.padded, tuned_.full_axis.length) >= 2LL * tile_.length(0);
  }
  const SideLayout& tuned_side(bool on_output) const {
    return on_output ? tuned_.output : tuned_.input;
  }
  bool is_time_side(bool on_output) const {
    return tuned_.pass == Pass::convolve || on_output == backward_;
  }
  int end_stage(bool on_output) const { return is_time_side(on_output) ? 0 : tile_.stages - 1; }
  int weight(int d, bool time_side) const {
    return time_side ? tile_.time_weight(d) : tile_.frequency_weight(d);
  }
  /// In device memory, in elements.
  Extent stride(int d, bool on_output) const {
    if (d == wk::line_digit)
      return trip_.loops.empty() ? 0
                                 : trip_.loops[0].weights[on_output ? output_offset : input_offset];
    return weight(d, is_time_side(on_output)) * tuned_side(on_output).strides[tile_.digits[d].axis];
  }

  wk::RootSeries roots(Extent order, Extent limit) const {
    return trip_.precision == Precision::f32 ? wk::RootSeries::of<float>(order, limit)
                                             : wk::RootSeries::of<double>(order, limit);
  }

  GeneralStage stage(int s) const {
    const wk::Digit& own = tile_.digits[s];
    const bool on_output = s != end_stage(false);
    WalkBuilder builder;
    for (int i = 0; i < tile_.stages; ++i) {
      const int d = tile_.walked(s, i);
      TilePlace weights{static_cast<unsigned>(tile_.digits[d].pitch), d == wk::line_digit};
      if (d < s && tile_.digits[d].axis == own.axis) weights.index = tile_.frequency_weight(d);
      weights.rest = static_cast<unsigned>(stride(d, on_output));
      builder.add(tile_.kept(d), weights);
    }
    GeneralStage made{builder.walk, own.radix, own.axis, own.pitch,
                      std::ldexp(1.0F, -tuned_.halvings[s])};
    made.known = tile_.frequency_weight(s);
    made.first_frequency = own.axis == 0 && tuned_.right_angle ? 1 : 0;
    made.carried = tile_.carried[own.axis];
    const Extent points = made.known * made.carried;
    made.seeds =
        points > 1 && (s > 0 || !tuned_.starts_right_angle()) ? wk::seed_count(own.radix) : 0;
    if (tile_.has_table(s)) made.table_offset = tile_.table_offset(s);
    for (int j = 0; j < made.seeds; ++j) {
      const wk::RootSeries series = roots(points * own.radix, wk::seed_limit(points, j));
      made.order = series.order;
      made.step = series.step;
      made.terms[j] = series.terms;
    }
    return made;
  }

  Runs elements(const wk::Spacing& spacing, bool time_side, bool on_full_axis,
                bool is_permuted) const {
    on_full_axis = on_full_axis && is_partial();
    const wk::DigitOrder order = wk::order_digits(tile_, spacing, time_side);
    std::vector<ElementDigit> digits;
    for (int i = 0; i <= tile_.stages; ++i) {
      const int d = order.digits[i];
      const wk::Digit& digit = tile_.digits[d];
      const bool are_samples = d == 0 && tile_.real && time_side;
      TilePlace weights{static_cast<unsigned>(digit.pitch), d == wk::line_digit};
      if (d == wk::line_digit) {
        if (on_full_axis && !trip_.loops.empty())
          weights.index = static_cast<unsigned>(trip_.loops[0].weights[axis_position]);
      } else {
        if (are_samples || is_permuted) weights.slot = 0;
        if (d == 0 && tile_.real) weights.line_and_digit = 1U << 16U;
        const Extent unit = digit.axis == 2                   ? 1 << 16
                            : digit.axis == 0 && on_full_axis ? tuned_.full_axis.weight
                                                              : 1;
        (digit.axis == 0 ? weights.index : weights.rest) =
            static_cast<unsigned>(weight(d, time_side) * unit);
      }
      digits.push_back({are_samples ? digit.radix : tile_.kept(d), weights});
    }
    return runs_of(std::move(digits));
  }

  /// The bytes between the values of a butterfly, if the stage at this end can touch them itself.
  int direct_step(bool on_output) const {
    const SideLayout& given = tuned_side(on_output);
    const bool real = tile_.real && is_time_side(on_output);
    if (given.staged || given.embedding != Embedding::none || trip_.side(on_output).op ||
        given.format != (real ? Format::real : Format::interleaved)) {
      return 0;
    }
    const int s = end_stage(on_output);
    Extent reach = 0;
    for (int i = 0; i < tile_.stages; ++i) {
      const int d = tile_.walked(s, i);
      reach += std::abs(stride(d, on_output)) * (tile_.digits[d].radix - 1);
      // A stage that is at both ends has one offset.
      if (s == end_stage(false) && stride(d, on_output) != stride(d, false)) return 0;
    }
    const Extent step = stride(s, on_output) * element_ / (real ? 2 : 1);
    // With the positive sign, a run of bins is read or written from its far end.
    const int steps = tuned_.sign > 0 || tuned_.pass == Pass::convolve ? tile_.digits[s].radix : 1;
    return reach < int_limit && std::max(steps, 2) * std::abs(step) < int_limit
               ? static_cast<int>(step)
               : 0;
  }

  GeneralSide side(bool on_output) const {
    const SideLayout& given = tuned_side(on_output);
    GeneralSide made{
        elements(spacing_of(trip_, on_output), is_time_side(on_output),
                 given.embedding != Embedding::none, given.embedding == Embedding::rader),
        given.format, given.embedding};
    std::ranges::copy(given.strides, made.strides);
    Extent reach = std::abs(stride(wk::line_digit, on_output)) * (tile_.lines() - 1);
    for (int a = 0; a < max_axes; ++a) {
      const bool is_whole = a == 0 && given.embedding != Embedding::none;
      reach +=
          std::abs(given.strides[a]) * ((is_whole ? tuned_.full_axis.length : tile_.length(a)) - 1);
    }
    made.is_compact = reach <= int_limit;
    made.direct_step = direct_step(on_output);
    const auto& text = trip_.side(on_output).op;
    if (!text || given.embedding != Embedding::half_spectrum) return made;
    const GeneralOperator& op = *text->general;
    const bool is_r2r = op.kind == GeneralOperator::Kind::r2r;
    if (given.staged) {
      made.groups = is_r2r ? op.r2r.groups() : op.dct_tile.groups();
    } else if (is_r2r && op.r2r.takes_any_bin()) {
      made.takes_any_bin = true;
      made.span = tile_.frequency_weight(tile_.stages - 1) *
                  static_cast<int>(trip_.is_partial(on_output) ? tuned_.full_axis.weight : 1);
    }
    return made;
  }

  const TripProblem& trip_;
  const TripConstants& tuned_;
  int element_;
  bool backward_;
  wk::Spacing time_;
  wk::Spacing frequency_;
  wk::Tile tile_;
};

void add_loops(GeneralArguments& arguments, const std::vector<Loop>& loops) {
  arguments.loop_count = static_cast<int>(loops.size());
  if (loops.empty()) return;
  std::ranges::copy(loops.front().weights, arguments.line_weights);
  arguments.run = loops.front().size;
  arguments.tiles_in_run = static_cast<unsigned>(core::ceil_div(arguments.run, arguments.lines));
  Loop before{};
  for (std::size_t i = 0; i < loops.size(); ++i) {
    Loop loop = loops[i];
    if (i == 0) loop.size = arguments.tiles_in_run;
    for (int form = 0; form < form_count; ++form) {
      if (i == 0) loop.weights[form] *= arguments.lines;
      arguments.loops[i].jumps[form] = loop.weights[form] - before.size * before.weights[form];
    }
    if (i + 1 < loops.size()) arguments.loops[i].by_size = divisor_of(loop.size);
    before = loop;
  }
}

/// The threads that leave the fewest idle, in the block and on the multiprocessor.
int choose_threads(const GeneralArguments& arguments, int most, const Limits& limits) {
  const int fit = std::min(limits.blocks_per_multiprocessor,
                           limits.shared_bytes_per_multiprocessor /
                               (arguments.tile_bytes + limits.reserved_shared_bytes));
  int best = most;
  double least = std::numeric_limits<double>::infinity();
  for (int threads = limits.warp_lanes; threads <= most; threads += limits.warp_lanes) {
    double turns = 0;
    for (int s = 0; s < arguments.stage_count; ++s) {
      const GeneralStage& stage = arguments.stages[s];
      turns +=
          wk::divide_up(static_cast<int>(stage.butterflies.count), threads) * (stage.radix + 5) + 5;
    }
    // A block that is alone leaves memory idle while it computes.
    const int resident = std::min(fit, most / threads);
    const double cost = turns / resident * (1 + 0.4 / resident);
    if (cost < least) best = threads;
    least = std::min(least, cost);
  }
  return best;
}

}  // namespace

GeneralArguments general_tile(const TripProblem& trip, const KernelLayout& tuned) {
  const wk::Tile& tile = tuned.constants.tile;
  return TileBuilder(trip, tuned, tile.lines(), tile.shared_elements()).arguments();
}

std::optional<GeneralLayout> lay_out_general(const TripProblem& trip, const KernelLayout& tuned,
                                             const Limits& limits) {
  const auto is_users = [](const TripSide& side) { return side.op && !side.op->general; };
  const FullAxis& whole = tuned.constants.full_axis;
  const bool is_embedded = trip.is_partial(false) || trip.is_partial(true) || whole.padded > 1;
  if (is_users(trip.input) || is_users(trip.output) || trip.loops.size() > max_general_loops ||
      trip.lines() > int_limit ||
      (is_embedded && std::max(whole.length, whole.padded) > int_limit)) {
    return std::nullopt;
  }

  const wk::Tile& tile = tuned.constants.tile;
  int points = 1;
  int values = 1;
  for (int s = 0; s < tile.stages; ++s) {
    const bool real = tile.real && s == 0;
    if (!has_butterfly(tile.digits[s].radix, real)) return std::nullopt;
    points *= tile.kept(s);
    values = std::max(values, values_of(tile.digits[s].radix, real));
  }
  values = values <= narrow_values ? narrow_values : largest_direct_prime(trip.precision);
  const auto element = static_cast<int>(core::complex_bytes(trip.precision));
  const int room = limits.shared_bytes_per_block / element;
  // Columns keep a sector of memory in each row, even if that takes them out of shared memory.
  const bool columns =
      std::abs(trip.line_stride(false)) == 1 || std::abs(trip.line_stride(true)) == 1;
  // A tile pays for its start if its threads have several butterflies, and the GPU is full even so.
  const int ample_bytes = tuned.constants.input.embedding == Embedding::none &&
                                  tuned.constants.output.embedding == Embedding::none
                              ? ample_tile_bytes
                              : ample_embedded_bytes;
  const Extent ample =
      std::min<Extent>(ample_bytes / element / points, trip.lines() / (8 * limits.multiprocessors));
  auto lines = static_cast<int>(std::min<Extent>(
      {std::max(tile.lines(), static_cast<int>(std::bit_floor(static_cast<unsigned>(ample)))),
       trip.loops.empty() ? 1 : trip.loops.front().size, largest_extent}));
  const auto elements = [&] { return lines * (points + 2); };
  while (elements() > room && lines > (columns ? 32 / element : 1)) lines = (lines + 1) / 2;
  const int padded = elements() + elements() / 8;
  const int most_elements = elements() > room ? 0 : std::min(padded, room - lines);

  const TileBuilder builder(trip, tuned, lines, most_elements);
  GeneralLayout layout{
      general_source(core::concat("GeneralTrip<", listed(real_name(trip.precision), values), ">"),
                     limits),
      builder.arguments(), builder.rader_places()};
  add_loops(layout.arguments, trip.loops);
  const int most = general_threads(element / 2, values);
  const bool fits = layout.arguments.tile_bytes <= limits.shared_bytes_per_block;
  layout.shared_bytes = fits ? layout.arguments.tile_bytes : 0;
  layout.threads = fits ? choose_threads(layout.arguments, most, limits) : most / 2;
  return layout;
}

void cover_lines(GeneralArguments& arguments, Extent lines, bool in_scratch, const Limits& limits) {
  if (arguments.loop_count <= 1) {
    arguments.run = lines;
    arguments.tiles_in_run = static_cast<unsigned>(core::ceil_div(lines, arguments.lines));
  }
  arguments.clusters = arguments.tiles =
      static_cast<unsigned>(lines / arguments.run) * arguments.tiles_in_run;
  if (!in_scratch) return;
  // A multiprocessor holds two blocks.
  const Extent places = 2 * limits.multiprocessors;
  const Extent tiles = std::clamp<Extent>(scratch_bytes / arguments.tile_bytes, 1, arguments.tiles);
  const auto wanted =
      std::bit_ceil(static_cast<unsigned>(core::ceil_div(places, tiles + tiles / 4)));
  arguments.cluster_bits = std::countr_zero(std::min<unsigned>(wanted, limits.blocks_per_cluster));
  // Clusters do not reach across the parts of a GPU, and so leave a few places empty.
  arguments.clusters = static_cast<unsigned>(
      std::clamp<Extent>(places * 9 / 10 >> arguments.cluster_bits, 1, tiles));
}

KernelSource general_source(const std::string& type, const Limits& limits) {
  return {core::concat("#define WINGBEAT_KERNEL ", type, "\n", include_line("general/entry.hpp")),
          limits.shared_bytes_per_block, type};
}

}  // namespace wingbeat::gpu

// The constants of kernels/trip.cl and its parts, from the layout that every back end shares.

#include <algorithm>
#include <bit>
#include <cmath>

#include <wingbeat/error.hpp>

#include "gpu/opencl/opencl.hpp"
#include "gpu/opencl/text/butterflies.hpp"
#include "gpu/opencl/text/constants.hpp"
#include "kernel_files.hpp"
#include "wingbeat/kernel/detail/twiddle.hpp"

namespace wingbeat::gpu::opencl {
namespace {

namespace wk = kernel::detail;
using core::concat;

class TripText {
 public:
  TripText(const KernelLayout& layout, long double scale)
      : layout_(layout), trip_(layout.constants), tile_(trip_.tile) {
    set_tile();
    set_full_axis();
    set_side("INPUT", trip_.input, input_offset);
    set_side("OUTPUT", trip_.output, output_offset);
    constants_.set("SCALE", real(trip_.scaled ? scale * trip_.divisor() : 1));
    const int last = tile_.stages - 1;
    const bool convolves = trip_.pass == Pass::convolve;
    for (int s = 0; s <= last && trip_.pass != Pass::backward; ++s)
      add_stage(s, true, convolves && s == last, convolves ? -1 : trip_.sign);
    for (int s = convolves ? last - 1 : last; s >= 0 && trip_.pass != Pass::forward; --s)
      add_stage(s, false, true, convolves ? +1 : trip_.sign);
    constants_.set("STAGES", calls_);
  }

  std::string text() const {
    return concat(constants_.definitions(), tile_cl, sides_cl, embeddings_cl, stages_, trip_cl);
  }

 private:
  std::string real(long double value) const { return real_literal(value, layout_.precision); }

  std::string angle(long long order) const {
    return real(-std::acos(-1.0L) / 2 / static_cast<long double>(order));
  }

  /// As `series_tail`, in the variable `square`.
  std::string series(int power) const {
    constexpr double eighth_turn = 0.7854;
    const int degree = layout_.precision == Precision::f32
                           ? wk::series_degree<float>(eighth_turn, 2 + power % 2)
                           : wk::series_degree<double>(eighth_turn, 2 + power % 2);
    const std::string term = real(wk::series_coefficient(power));
    return power >= degree ? term : concat("fma(square, ", series(power + 2), ", ", term, ")");
  }

  /// No tile reaches from one run of the fastest loop into the next.
  bool is_evenly_spaced() const {
    return trip_.loop_count <= 1 || trip_.loops[0].size % tile_.lines() == 0;
  }

  void set_tile() {
    const auto element = static_cast<int>(core::complex_bytes(layout_.precision));
    long long order = std::max(2 * trip_.full_axis.length, trip_.full_axis.padded);
    for (int a = 0; a < max_axes; ++a) order = std::max(order, tile_.carried[a] * tile_.length(a));
    constants_.set("IS_WIDE", trip_.wide || 5 * order > 1LL << 31);
    constants_.set("THREAD_MASK", std::bit_ceil(static_cast<unsigned>(tile_.threads)) - 1);
    constants_.set("SHARED_PAIRS", std::max(wk::divide_up(layout_.shared_bytes, element), 1));
    constants_.set("ORIGINS_AT", trip_.origin_offset / element);
    constants_.set("TILE_IS_REAL", tile_.real);
    constants_.set("CONVOLVES", trip_.pass == Pass::convolve);
    constants_.set("FIRST_RADIX", tile_.digits[0].radix);
    constants_.set("LENGTH_1", tile_.length(1));
    constants_.set("LENGTH_2", tile_.length(2));
    constants_.set("COSINE_TAIL", series(2));
    constants_.set("SINE_TAIL", series(3));

    constants_.set("LINES", tile_.lines());
    constants_.set("EVENLY_SPACED", is_evenly_spaced());
    constants_.set("TILES_ARE_FULL",
                   tile_.lines() == 1 || (trip_.loop_count > 1 && is_evenly_spaced()));
    std::string loops;
    for (int i = 0; i < trip_.loop_count; ++i) {
      const Loop inner = i == 0 ? Loop{} : trip_.loops[i - 1];
      const auto jump = [&](int form) {
        return trip_.loops[i].weights[form] - inner.size * inner.weights[form];
      };
      loops +=
          entry("LOOP", inner.size, jump(input_offset), jump(output_offset), jump(axis_position),
                jump(carried_frequency), jump(carried_frequency + 1), jump(carried_frequency + 2));
    }
    constants_.set("LOOPS", loops);
  }

  void set_full_axis() {
    const FullAxis& whole = trip_.full_axis;
    constants_.set("IS_PARTIAL", std::max(whole.padded, whole.length) >= 2LL * tile_.length(0));
    constants_.set("FULL_LENGTH", whole.length);
    constants_.set("FULL_SIGN", whole.sign);
    constants_.set("FULL_INPUTS", whole.inputs);
    constants_.set("FULL_OUTPUTS", whole.outputs);
    constants_.set("FULL_PADDED", whole.padded);
    constants_.set("FULL_WEIGHT", whole.weight);
    constants_.set("FIRST_FACTOR", whole.first_factor);
    constants_.set("CHIRP_ANGLE", angle(2 * whole.length));
  }

  void set_side(const std::string& name, const SideLayout& side, Form offset) {
    const auto& pitches = side.pitches;
    constants_.set(name + "_FORMAT", side.format);
    constants_.set(name + "_EMBEDDING", side.embedding);
    constants_.set(name + "_STRIDES", side.strides[0], side.strides[1], side.strides[2]);
    constants_.set(name + "_IS_STAGED", side.staged);
    constants_.set(name + "_PITCH", pitches[0]);
    constants_.set(name + "_PITCHES", pitches[0], pitches[1], pitches[2], pitches[line_axis]);

    const long long line_stride = is_evenly_spaced() ? trip_.loops[0].weights[offset] : 0;
    std::string box;
    int inside = 1;
    // Where the axis before would go on to, in global and in local memory.
    long long end = 0;
    int slot_end = 0;
    for (const int axis : side.order) {
      const int size = side.sizes[axis];
      if (!side.staged || size == 1) continue;
      const long long stride = axis == line_axis ? line_stride : side.strides[axis];
      box += entry("BOX_AXIS", axis, inside, size, stride - end, pitches[axis] - slot_end);
      inside *= size;
      end = stride * size;
      slot_end = pitches[axis] * size;
    }
    constants_.set(name + "_BOX", box);
    constants_.set(name + "_COUNT", inside);
  }

  /// The other digits, in the order in which the threads of stage `s` count them.
  std::string walk(int s) const {
    std::string digits;
    int left = tile_.butterflies(s);
    for (int i = 0; i < tile_.stages; ++i) {
      const int d = tile_.walked(s, i);
      if (tile_.held(d) == 1) continue;
      left /= tile_.held(d);
      const bool is_line = d == wk::line_digit;
      const wk::Digit& digit = tile_.digits[d];
      digits += entry("DIGIT", left == 1 ? 0 : tile_.held(d), is_line ? line_axis : digit.axis,
                      digit.pitch, is_line ? 1 : tile_.time_weight(d),
                      is_line ? 1 : tile_.frequency_weight(d),
                      d < s && digit.axis == tile_.digits[s].axis, d == 0);
    }
    return digits;
  }

  void add_stage(int s, bool there, bool back, int sign) {
    const wk::Digit& digit = tile_.digits[s];
    const std::string suffix = concat(there ? "_" : "_back_", s);
    const bool loads = s == (there ? 0 : tile_.stages - 1);
    const bool stores = s == (back ? 0 : tile_.stages - 1);
    const long long carried = tile_.carried[digit.axis];
    Constants own;
    own.set("OWN(name)", "name##" + suffix);
    own.set("THERE", there);
    own.set("BACK", back);
    own.set("SIGN", sign);
    own.set("LOADS", loads);
    own.set("STORES", stores);
    own.set("IS_FIRST", s == 0);
    own.set("RADIX", digit.radix);
    own.set("KEPT", tile_.kept(s));
    own.set("AXIS", digit.axis);
    own.set("PITCH", digit.pitch);
    own.set("BUTTERFLIES", tile_.butterflies(s));
    own.set("ROUNDS", tile_.rounds(s));
    // Rounds of a large radix stay a loop where they can, to spare the instruction cache.
    own.set("IS_ROLLED", digit.radix > 8 && !loads && !(stores && trip_.output.staged));
    own.set("WALK", walk(s));
    own.set("SPAN", tile_.length(0) / (digit.axis == 0 ? digit.radix : 1));
    own.set("TIME_STEP", tile_.time_weight(s));
    own.set("KNOWN", tile_.frequency_weight(s));
    own.set("CARRIED", carried);
    own.set("TABLE_AT", trip_.tabled && tile_.has_table(s) ? tile_.table_offset(s) : -1);
    own.set("ANGLE", angle(carried * tile_.frequency_weight(s) * digit.radix));
    own.set("NORM_SHARE", real(std::ldexp(1.0L, -trip_.halvings[s])));
    stages_ += own.definitions();

    const auto add_butterfly = [&](const char* way, ButterflyKind of_reals, int its_sign) {
      const ButterflyKind kind = tile_.real && s == 0 ? of_reals : ButterflyKind::complex;
      stages_ += concat("INLINE void OWN(butterfly_", way, ")(pair* v) {\n",
                        butterfly_text(kind, digit.radix, its_sign, layout_.precision), "}\n");
    };
    if (there) add_butterfly("there", ButterflyKind::real, sign);
    if (back) add_butterfly("back", ButterflyKind::hermitian, there ? -sign : sign);
    stages_ += stage_cl + own.removals();
    calls_ += entry("STAGE", "stage" + suffix, !there && trip_.pass == Pass::convolve);
  }

  const KernelLayout& layout_;
  const TripConstants& trip_;
  const wk::Tile& tile_;
  Constants constants_;
  std::string stages_;
  std::string calls_;
};

}  // namespace

KernelSource trip_source(const KernelLayout& layout, long double scale, const Limits& limits) {
  if (layout.operators[0] || layout.operators[1])
    throw Unsupported("OpenCL's kernels have no load or store operators; use CUDA, HIP or the CPU");
  return {kernel_start(limits, layout.precision, layout.constants.tile.threads) +
              TripText(layout, scale).text(),
          layout.shared_bytes};
}

}  // namespace wingbeat::gpu::opencl

#include "cuda/instant/cost.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <numeric>

#include "cuda/planner/radices.hpp"

namespace wingbeat::cuda::instant {
namespace {

constexpr double warp = 32;

/// Near the larger of two times that overlap, but not perfectly.
double overlapped(double a, double b) {
  return std::sqrt(std::sqrt(a * a * a * a + b * b * b * b));
}

}  // namespace

double stage_instructions(const Digit& digit, bool twiddled) {
  constexpr double each_butterfly = 30;
  // Two accesses with their addresses, and as much again for the time that shared memory is busy.
  constexpr double each_slot = 8;
  const double arithmetic = butterfly_instructions(digit.radix) * (digit.real ? 0.5 : 1);
  return each_butterfly + each_slot * digit.kept() + arithmetic +
         (twiddled ? 8 * (digit.radix - 1) : 0);
}

CostModel::Side CostModel::side_of(const Job& job, const Sketch& sketch, bool on_output) {
  const Extent element = job.element_bytes(on_output);
  const bool bundled = sketch.bundle > 1;
  const Form offset = on_output ? output_offset : input_offset;
  const Extent line_stride =
      std::abs(bundled ? job.loops[1].weights[offset] : job.line_stride(on_output));
  const Extent weight = job.is_partial(on_output) ? job.whole.weight : 1;

  Side side;
  side.bytes_per_line = job.traffic(on_output) / static_cast<double>(job.lines()) * sketch.bundle;
  Extent together = bundled && std::abs(job.line_stride(on_output)) == 1 ? sketch.bundle : 1;
  for (std::size_t pass = 0; pass < job.axes.size(); ++pass) {
    for (std::size_t a = 0; a < job.axes.size(); ++a) {
      if (std::abs(job.stride(a, on_output)) * weight == together)
        together *= job.stored(a, on_output);
    }
  }
  side.together = static_cast<double>(together * element);
  side.is_continued = line_stride == together;
  for (std::size_t a = 0; a < job.axes.size(); ++a) {
    const Extent stride = std::abs(job.stride(a, on_output)) * weight;
    if (stride <= together) continue;
    side.is_columns = side.is_continued;
    side.alignment = std::gcd(side.alignment, stride * element);
  }
  return side;
}

CostModel::CostModel(const Job& job, const Sketch& sketch, const Limits& limits)
    : limits_(limits),
      most_threads_(std::min(sketch.variant.most_threads(), limits.threads_per_multiprocessor)),
      sides_{side_of(job, sketch, false), side_of(job, sketch, true)} {
  const std::size_t first_loop = sketch.bundle > 1 ? 1 : 0;
  if (first_loop < job.loops.size()) run_ = job.loops[first_loop].size;
  runs_ = static_cast<double>(job.lines()) / static_cast<double>(run_ * sketch.bundle);
  if (job.precision == Precision::f64) slowdown_ = std::max(1.7, limits.double_slowdown * 0.6);
  if (sketch.variant.pass == Pass::convolve) slowdown_ *= 1.4;

  Extent points = sketch.bundle;
  for (const Digit& digit : sketch.digits) points *= digit.kept();
  slots_per_line_ = points + (sketch.method == Method::rader ? 1 : 0);
  int axis = -1;
  for (const Digit& digit : sketch.digits) {
    const bool carries = job.axes.begin()[digit.axis].carried > 1;
    if (carries) slots_per_line_ += kernel::detail::seed_count(digit.radix);
    const double repeats = sketch.variant.pass == Pass::convolve ? 2 : 1;
    stages_[stage_count_++] = {
        static_cast<double>(points) / digit.kept(),
        repeats * (stage_instructions(digit, carries || digit.axis == axis) + (carries ? 30 : 0))};
    axis = digit.axis;
  }
  shared_bytes_per_line_ = static_cast<double>(slots_per_line_) *
                           static_cast<double>(core::complex_bytes(job.precision));
  for (const bool on_output : {false, true}) {
    const double elements = sides_[on_output].bytes_per_line / job.element_bytes(on_output);
    const bool is_touched = sketch.method == Method::bluestein || job.is_partial(on_output);
    copies_per_line_ += elements * copy_instructions * (is_touched ? 2.5 : 1);
  }
}

double CostModel::bytes(int lines, double mean_lines, double crowding) const {
  double total = 0;
  for (const bool on_output : {false, true}) {
    const Side& side = sides_[on_output];
    const double run = side.together * (side.is_continued ? mean_lines : 1);
    const bool is_aligned =
        std::gcd(side.alignment, static_cast<Extent>(side.together) * lines) >= 32;
    const double waste =
        on_output ? (is_aligned ? 20 : 25) : (is_aligned ? 9 : 23) * (1 + 1.8 * crowding);
    const bool is_dense = side.is_continued && !side.is_columns && run >= side.bytes_per_line;
    total +=
        side.bytes_per_line * mean_lines * (is_dense ? 1 : std::max(1.0, 32 / run) + waste / run);
  }
  return total;
}

// The weights were fitted to 4,455 timings on an H100.
double CostModel::seconds(int lines, int threads) const {
  const double tiles_in_run = std::ceil(static_cast<double>(run_) / lines);
  const double tiles = runs_ * tiles_in_run;
  const double each = std::max(1.0, tiles / limits_.multiprocessors);
  const double share = (1.03 * shared_bytes_per_line_ * lines + limits_.reserved_shared_bytes) /
                       limits_.shared_bytes_per_multiprocessor;
  const int resident = std::max(1, std::min(most_threads_ / threads, static_cast<int>(1 / share)));
  const double together = std::min<double>(resident, std::ceil(each));
  // Shared memory is taken from L1, which holds the tables and the loads in flight.
  const double excess = std::clamp((resident * share - 0.55) / 0.45, 0.0, 1.0);
  const double crowding = excess * excess;

  const double moved = bytes(lines, static_cast<double>(run_) / tiles_in_run, crowding);
  const double bytes_per_cycle = 0.84 * limits_.bytes_per_second / limits_.cycles_per_second /
                                 std::min<double>(limits_.multiprocessors, tiles);
  const double memory = moved / bytes_per_cycle * (1 + 0.1 * crowding);

  // The instructions that a multiprocessor issues for a tile, and the cycles that one warp takes.
  double issued = (0.84 * copies_per_line_ * lines + 133 * threads) / warp;
  double serial = 930 + 21 * copies_per_line_ * lines / threads;
  for (int s = 0; s < stage_count_; ++s) {
    const double butterflies = stages_[s].butterflies_per_line * lines;
    const double instructions = stages_[s].instructions * slowdown_;
    issued += std::ceil(butterflies / warp) * instructions;
    serial += std::ceil(butterflies / threads) * (750 + 1.7 * instructions);
  }
  constexpr double instructions_per_cycle = 3.2;
  const double busy = issued / instructions_per_cycle * (1 + 0.11 * crowding);
  const double alone =
      overlapped(serial * (1 + 0.24 * crowding), busy) + std::min(memory, moved / 20);
  const double wave = overlapped(together * overlapped(memory, busy), alone);
  return 2e-6 + wave * std::max(1.0, each / together) / limits_.cycles_per_second;
}

}  // namespace wingbeat::cuda::instant

// No fixed place for a norm's factor serves all data. Early, it makes small values subnormal before
// they are summed; late, it lets sums overflow where the result fits. The convolutions of Rader and
// Bluestein have such a factor too. So a transform near either end of the range is scaled by a
// power of two before the step, and back after it. The step is the same, so the other transforms of
// a batch keep their bits.

#include "cpu/steps/range_guard.hpp"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <new>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "core/overlap.hpp"
#include "core/real_scheme.hpp"
#include "cpu/memory.hpp"
#include "cpu/range.hpp"
#include "cpu/reserve.hpp"
#include "cpu/steps/sweeps.hpp"

namespace wingbeat::cpu {
namespace {

using core::Storage;

thread_local int exact_range_checks = 0;

/// The real numbers of one transform's input or output.
template <class T>
class Reals {
 public:
  Reals(const core::Geometry& geometry, bool output) {
    const Storage storage = output ? geometry.output : geometry.input;
    is_split_ = storage == Storage::split;
    width_ = storage == Storage::interleaved ? 2 : 1;
    for (std::size_t i = 0; const core::Dimension& axis : geometry.axes) {
      axes_.push_back({core::band_of(geometry, output, i++).size,
                       (output ? axis.output_stride : axis.input_stride) * width_});
    }
    std::ranges::sort(axes_, std::ranges::greater{}, [](Axis a) { return std::abs(a.stride); });
    if (width_ == 2 && axes_.back().stride == 2) {
      axes_.back() = {2 * axes_.back().size, 1};
    } else if (width_ == 2) {
      axes_.insert(axes_.begin(), {2, 1});
    }
    while (axes_.size() > 1 && axes_.end()[-2].stride == axes_.back().size * axes_.back().stride) {
      axes_.end()[-2] = {axes_.end()[-2].size * axes_.back().size, axes_.back().stride};
      axes_.pop_back();
    }
  }

  Index element_bytes() const { return width_ * Index{sizeof(T)}; }
  bool is_split() const { return is_split_; }

  /// The offsets of about `count` real parts, spread over the transform.
  std::vector<Extent> spread(Extent count) const {
    std::vector<Extent> offsets;
    for (Extent i = 0; i < count; ++i) {
      Extent offset = 0;
      for (const Axis& axis : axes_) offset += axis.size * i / (count + 1) * axis.stride;
      offsets.push_back(offset & -width_);
    }
    return offsets;
  }

  /// The largest magnitude, or else some magnitude of at least `enough`.
  T peak(Place place, T enough) const {
    T peak = 0;
    for_each_run(place, place, [&](const T* run, T* /*same*/, Extent count, Extent stride) {
      peak = std::max(peak, peak_of(run, count, stride));
      return peak < enough;
    });
    return peak;
  }

  /// Overflow if a magnitude is above `high`, and underflow if one but 0 is below `low`.
  RangeWatch::Flags outside(Place place, T low, T high, Team team) const {
    std::atomic<RangeWatch::Flags> flags{0};
    team.share(axes_.front().size, nullptr, 0, [&](Extent first, Extent last, Byte* /*scratch*/) {
      const auto visit = [&](const T* run, T* /*same*/, Extent count, Extent stride) {
        T most = 0;
        T least = low;
#pragma omp simd reduction(max : most) reduction(min : least)
        for (Extent i = 0; i < count; ++i) {
          const T magnitude = std::abs(run[i * stride]);
          const T nonzero = magnitude > 0 ? magnitude : low;
          most = magnitude > most ? magnitude : most;
          least = nonzero < least ? nonzero : least;
        }
        if (most > high) flags |= RangeWatch::overflow;
        if (least < low) flags |= RangeWatch::underflow;
        return true;
      };
      for_each_run(place, place, visit, first, last);
    });
    return flags;
  }

  void scale(Place from, Place to, T factor) const {
    for_each_run(from, to, [&](const T* source, T* target, Extent count, Extent stride) {
      for (Extent i = 0; i < count; ++i) target[i * stride] = source[i * stride] * factor;
      return true;
    });
  }

 private:
  static constexpr Extent all = std::numeric_limits<Extent>::max();

  struct Axis {
    Extent size;
    Extent stride;
  };

  /// Calls `visit(from, to, count, stride)` on short runs, for as long as it returns true. They
  /// come from the part of the outermost axis between `first` and `last`.
  template <class Visit>
  void for_each_run(Place from, Place to, const Visit& visit, Extent first = 0,
                    Extent last = all) const {
    const auto walk_from = [&](const Byte* source, Byte* target) {
      return walk(0, reinterpret_cast<const T*>(source), reinterpret_cast<T*>(target), visit, first,
                  last);
    };
    if (walk_from(from.re, to.re) && is_split_) walk_from(from.im, to.im);
  }

  template <class Visit>
  bool walk(std::size_t depth, const T* from, T* to, const Visit& visit, Extent first = 0,
            Extent last = all) const {
    const Extent size = std::min(axes_[depth].size, last);
    const Extent stride = axes_[depth].stride;
    const bool is_last = depth + 1 == axes_.size();
    const Extent run = is_last ? 1024 : 1;
    for (Extent i = first; i < size; i += run) {
      const bool more =
          is_last ? visit(from + i * stride, to + i * stride, std::min(run, size - i), stride)
                  : walk(depth + 1, from + i * stride, to + i * stride, visit);
      if (!more) return false;
    }
    return true;
  }

  std::vector<Axis> axes_;
  Extent width_;
  bool is_split_;
};

core::Geometry as_one_transform(core::Geometry geometry) {
  geometry.axes.insert(geometry.axes.begin(), geometry.loops.begin(), geometry.loops.end());
  geometry.loops.clear();
  return geometry;
}

/// Transforms that share input elements cannot be scaled apart, so they count as one.
core::Geometry with_separate_inputs(const core::Geometry& geometry) {
  core::Lattice inputs;
  for (const core::Dimension& loop : geometry.loops) inputs.add(loop.size, loop.input_stride);
  for (std::size_t i = 0; const core::Dimension& axis : geometry.axes) {
    inputs.add(core::band_of(geometry, false, i++).size, axis.input_stride);
  }
  return inputs.self_overlap() == core::Overlap::no ? geometry : as_one_transform(geometry);
}

template <class T>
class RangeGuard final : public Step {
 public:
  RangeGuard(StepPointer step, const core::Geometry& geometry, bool watches, bool keeps_input,
             Team team, bool real_time)
      : step_(std::move(step)),
        to_step_(step_->shortcut()),
        watches_(watches),
        keeps_input_(keeps_input),
        team_(team),
        input_(geometry, false),
        output_(geometry, true),
        footprint_(core::footprint_of(geometry, false)),
        loops_(in_bytes(geometry, geometry.loops)),
        count_(core::volume(geometry.loops)),
        samples_(input_.spread(std::clamp<Extent>(core::volume(geometry.axes) / 128, 2, 32))),
        faint_(static_cast<T>(std::numeric_limits<T>::min() / geometry.scale *
                              static_cast<long double>(core::volume(geometry.axes)))) {
    if (!watches && exact_range_checks > 0) scanned_.emplace(as_one_transform(geometry), false);
    const auto room = static_cast<std::size_t>(room_bytes());
    if (real_time && room > stack_bytes && room < bridge::Reserve::shared_from) {
      room_ = bridge::Reserve(room);
    }
    set_bytes(step_->scratch_bytes(), step_->table_bytes());
  }

  void run(Place in, Place out, Byte* scratch) const override {
    RangeWatch::Flags raised = 0;
    if (watches_) {
      const RangeWatch watch;
      step_->run(in, out, scratch);
      raised = watch.raised();
      if (raised == 0) return;
    } else if (scanned_) {
      raised = scanned_->outside(in, faint_, gain, team_);
      if (raised == 0) return step_->run(in, out, scratch);
    }
    const bool overflowed = (raised & RangeWatch::overflow) != 0;
    const bool done =
        needs_scaling(in, out, overflowed) && run_scaled(in, out, scratch, overflowed);
    if (!done && !watches_) step_->run(in, out, scratch);
  }

  void run_alone(Byte* in, Byte* out) const {
    const T level = sampled_level(in);
    level >= faint_&& level <= gain ? to_step_(in, out) : run_on_stack(in, out);
  }
  Shortcut shortcut() const override {
    return to_step_ && !watches_ && !scanned_ ? shortcut_to(this) : Shortcut{};
  }

  Trips trips() const override { return step_->trips(); }

 private:
  static constexpr T infinity = std::numeric_limits<T>::infinity();
  static constexpr T gain = sizeof(T) == sizeof(float) ? 0x1p64 : 0x1p512;

  T sampled_level(const Byte* transform) const {
    const T* first = reinterpret_cast<const T*>(transform);
    T level = 0;
    for (const Extent offset : samples_) level = std::max(level, std::abs(first[offset]));
    return level;
  }

  /// The factor on one transform's input, which depends on no other's.
  ///
  /// One element above `faint_` proves that underflow is negligible, and a sample nearly always
  /// finds it. Overflow shows in the result of a watched run. Where there was none, the samples
  /// stand for the size of the whole, unless a scan has found that it may overflow.
  T factor_of(Place in, Place out, Extent index, bool overflowed) const {
    const Loop at = offset_at(loops_, index);
    if (overflowed && watches_ && output_.peak(out + at.out, infinity) == infinity) return 1 / gain;
    T level = sampled_level(in.re + at.in);
    if (level < faint_ || overflowed) [[unlikely]] {
      level = input_.peak(in + at.in, overflowed && !watches_ ? infinity : faint_);
      if (level > 0 && level < faint_) return gain;
    }
    return !watches_ && level > gain && level < infinity ? 1 / gain : 1;
  }

  bool needs_scaling(Place in, Place out, bool overflowed) const {
    if (count_ == 1) return factor_of(in, out, 0, overflowed) != 1;
    std::atomic<bool> found{false};
    team_.share(count_, nullptr, 0, [&](Extent first, Extent last, Byte* /*scratch*/) {
      while (first < last && factor_of(in, out, first, overflowed) == 1) ++first;
      if (first < last) found = true;
    });
    return found;
  }

  Index factor_bytes() const { return core::round_up(count_ * Index{sizeof(T)}, cache_line); }
  Index part_bytes() const { return keeps_input_ ? footprint_.span * input_.element_bytes() : 0; }
  /// For the transforms' factors, and for a scaled copy of an input that must be kept.
  Index room_bytes() const { return factor_bytes() + (input_.is_split() ? 2 : 1) * part_bytes(); }

  /// A plan that was made has to run, so with no room this does nothing, and returns false.
  [[gnu::noinline]] bool run_scaled(Place in, Place out, Byte* scratch, bool overflowed) const {
    const bridge::Reserve::Loan loan = room_.borrow();
    Byte* room = loan.bytes().data();
    if (room_bytes() <= stack_bytes) room = static_cast<Byte*>(__builtin_alloca(room_bytes()));
    Memory allocated;
    try {
      if (room == nullptr) room = (allocated = Memory(room_bytes())).data();
    } catch (const std::bad_alloc&) {
      return false;
    }
    const std::span factors(reinterpret_cast<T*>(room), static_cast<std::size_t>(count_));
    Place scaled = in;
    if (keeps_input_) {
      Byte* const copy = room + factor_bytes();
      scaled = Place(copy, copy + (input_.is_split() ? part_bytes() : 0)) +
               footprint_.origin * input_.element_bytes();
    }
    for (Extent index = 0; T & factor : factors) {
      const Index at = offset_at(loops_, index).in;
      factor = factor_of(in, out, index++, overflowed);
      if (keeps_input_ || factor != 1) input_.scale(in + at, scaled + at, factor);
    }
    step_->run(scaled, out, scratch);
    for (Extent index = 0; const T factor : factors) {
      const Place result = out + offset_at(loops_, index++).out;
      if (factor != 1) output_.scale(result, result, 1 / factor);
    }
    return true;
  }

  StepPointer step_;
  Shortcut to_step_;
  /// The step runs first, under a watch on the flags. Otherwise its input is sampled first.
  bool watches_;
  bool keeps_input_;
  Team team_;
  Reals<T> input_;
  Reals<T> output_;
  /// The input of the whole batch, where all of it is read before the step.
  std::optional<Reals<T>> scanned_;
  core::Footprint footprint_;
  std::vector<Loop> loops_;
  Extent count_;
  std::vector<Extent> samples_;
  /// With an element this large, underflow costs less than one rounding.
  T faint_;
  bridge::Reserve room_;
};

}  // namespace

ExactRangeChecks::ExactRangeChecks() { ++exact_range_checks; }
ExactRangeChecks::~ExactRangeChecks() { --exact_range_checks; }

StepPointer guard_range(StepPointer step, const core::Geometry& geometry, bool overwrites_input,
                        Team team, bool real_time) {
  if (geometry.axes.empty()) return step;
  bool has_factor = geometry.scale != 1;
  for (std::size_t i = 0; i < geometry.axes.size(); ++i) {
    Extent period = geometry.axes[i].size;
    if (geometry.kind == Kind::r2r) period = core::period_of(geometry.real_kinds[i], period);
    has_factor = has_factor || core::largest_prime_factor(period) > max_radix;
  }
  // Reading the flags twice takes about 30 cycles. With no factor, sums only grow towards the
  // result, so all that a watch adds is subnormal inputs and the last octave below overflow.
  const Extent points = core::volume(geometry.axes) * core::volume(geometry.loops);
  const bool keeps_input = geometry.placement == core::Placement::out_of_place && !overwrites_input;
  const bool exact = exact_range_checks > 0;
  const bool watches = keeps_input && (exact || points >= (has_factor ? 512 : 4096));
  if (!watches && !has_factor && !exact) return step;
  const core::Geometry separate = keeps_input ? with_separate_inputs(geometry) : geometry;
  if (geometry.precision == Precision::f32) {
    return std::make_unique<RangeGuard<float>>(std::move(step), separate, watches, keeps_input,
                                               team, real_time);
  }
  return std::make_unique<RangeGuard<double>>(std::move(step), separate, watches, keeps_input, team,
                                              real_time);
}

}  // namespace wingbeat::cpu

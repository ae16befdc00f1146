#pragma once

#include <algorithm>
#include <complex>
#include <cstddef>
#include <optional>

#include <wingbeat/cache.hpp>

#include "signal/checked_program.hpp"
#include "signal/cpu/resources.hpp"

namespace wingbeat::signal {

/// Transforms a few lines at a time between two buffers that stay in the first-level cache. Its
/// callers fuse their own loads and stores around it, so that those cost no trip to memory.
template <class T>
class LineBatch {
 public:
  /// `lines` is the most that a caller will ever have.
  LineBatch(Kind kind, Direction direction, Extent length, Extent lines, const PlanOptions& options)
      : on_cpu_(options.device == Device::cpu()),
        capacity_(std::clamp<Extent>(on_cpu_ ? capacity_for(length, kind == Kind::c2c)
                                             : device_batch_bytes / (length * Extent{sizeof(T)}),
                                     1, lines)),
        input_pitch_(pitch_of(kind, length, kind == Kind::r2c)),
        output_pitch_(pitch_of(kind, length, kind == Kind::c2r)),
        one_(plan(kind, direction, length, on_cpu_ ? 1 : capacity_, options)),
        all_(plan(kind, direction, length, capacity_, options)) {
    scratch_.add<T>(capacity_ * input_pitch_);
    output_at_ = scratch_.add<T>(capacity_ * output_pitch_);
    workspace_at_ = scratch_.add<std::byte>(
        static_cast<Extent>(std::max(host_workspace_bytes(one_), host_workspace_bytes(all_))));
  }

  /// At least 1.
  static Extent capacity_for(Extent length, bool complex) {
    constexpr Extent buffer_bytes = 12 << 10;
    const Extent fit = buffer_bytes / (length * Extent{sizeof(T)} * (complex ? 2 : 1));
    // Short lines are transformed a vector of them at a time.
    return length <= 256 ? std::max<Extent>(fit / 16 * 16, 16) : std::max<Extent>(fit, 1);
  }

  Extent capacity() const { return capacity_; }
  Extent scratch_bytes() const { return scratch_.bytes(); }

  /// Complex numbers are pairs of `T`.
  T* input(std::byte* scratch, Extent line) const {
    return at<T>(scratch, 0) + line * input_pitch_;
  }
  T* output(std::byte* scratch, Extent line) const {
    return at<T>(scratch, output_at_) + line * output_pitch_;
  }

  /// Transforms the first `lines`, with no scale. It may overwrite their inputs.
  void run(std::byte* scratch, Extent lines) const {
    core::check_interrupt();
    // A device takes the stale lines along, rather than each fresh one alone.
    const bool full = lines == capacity_ || !on_cpu_;
    const Plan& chosen = full ? all_ : one_;
    const ExecuteOptions options{
        .workspace = {scratch + workspace_at_,
                      static_cast<std::size_t>(scratch_.bytes() - workspace_at_)}};
    const auto view = [&](T* data, ElementType type, Extent pitch) {
      const Extent reals = (full ? capacity_ : 1) * pitch;
      return View(data, type, core::is_complex(type) ? reals / 2 : reals, MemorySpace::host);
    };
    for (Extent line = 0; line < (full ? 1 : lines); ++line) {
      chosen.execute(view(input(scratch, line), chosen.problem().input_type(), input_pitch_),
                     view(output(scratch, line), chosen.problem().output_type(), output_pitch_),
                     options);
    }
  }

 private:
  /// In real numbers. Long lines start on a cache line.
  static Extent pitch_of(Kind kind, Extent length, bool real_side) {
    const Extent reals = real_side ? length : 2 * (kind == Kind::c2c ? length : length / 2 + 1);
    return length <= 64 ? reals : core::round_up(reals, 64 / sizeof(T));
  }

  Plan plan(Kind kind, Direction direction, Extent length, Extent lines,
            const PlanOptions& options) const {
    return cached_plan(Problem(kind, core::precision_of(element_type_of<T>), {length})
                           .batch(lines)
                           .direction(direction)
                           .norm(direction == Direction::forward ? Norm::backward : Norm::forward)
                           .input_distance(input_pitch_ / (kind == Kind::r2c ? 1 : 2))
                           .output_distance(output_pitch_ / (kind == Kind::c2r ? 1 : 2)),
                       options);
  }

  bool on_cpu_;
  Extent capacity_;
  Extent input_pitch_;
  Extent output_pitch_;
  Plan one_;
  Plan all_;
  Extent output_at_ = 0;
  Extent workspace_at_ = 0;
  Arena scratch_;
};

}  // namespace wingbeat::signal

#include <algorithm>
#include <vector>

#include "cpu/range.hpp"
#include "signal/cpu/line_batch.hpp"
#include "signal/cpu/programs.hpp"

namespace wingbeat::signal {
namespace {

/// Overlap-add, divided by the sum of the squared windows: the least-squares inverse
/// (Griffin and Lim 1984).
///
/// A task is a stretch of one channel, which it sums in the cache and writes once. The segments
/// that straddle two stretches are transformed for both, so that tasks share nothing.
template <class T>
class InverseStft final : public FixedProgram {
 public:
  InverseStft(const Framing& framing, const PlanOptions& options)
      : framing_(framing),
        width_(framing.is_complex() ? 2 : 1),
        stretch_(std::min(std::max<Extent>(16 * framing.segment, 1 << 14), framing.signal.length)),
        stretches_(core::ceil_div(framing.signal.length, stretch_)),
        threads_(options, framing.signal.channels * stretches_,
                 static_cast<double>(framing.input().size),
                 0x1p18 + 32.0 * stretch_ + 100.0 * framing.fft_length),
        batch_(framing.one_sided ? Kind::c2r : Kind::c2c, Direction::inverse, framing.fft_length,
               framing.segments, threads_.inner_options(options)) {
    const std::vector<double> weights = framing.unit_window();
    const double factor = 1 / (framing.amplitude(weights) * framing.fft_length);
    for (const double weight : weights) {
      window_.push_back(static_cast<T>(weight * factor));
      squares_.push_back(static_cast<T>(weight * weight));
    }
    scratch_.add<std::byte>(batch_.scratch_bytes());
    sums_at_ = scratch_.add<T>((width_ + 1) * stretch_);
    recipe_ = threads_.recipe({.work = framing.describe(),
                               .method = core::concat("overlap-add in stretches of ", stretch_),
                               .bytes_read = framing.input().bytes(),
                               .bytes_written = framing.output().bytes()},
                              threads_.scratch_bytes(scratch_.bytes()));
  }

  void run(const core::Operand& input, const core::Operand& output, std::byte* workspace,
           Stream /*stream*/) const override {
    const auto run_tasks = [&](Extent begin, Extent end, std::byte* scratch) {
      for (Extent task = begin; task < end; ++task) {
        const Extent channel = task / stretches_;
        const Extent start = task % stretches_ * stretch_;
        invert(
            static_cast<const T*>(input.data) + 2 * channel * framing_.segments * framing_.bins(),
            start + framing_.lead(), std::min(stretch_, framing_.signal.length - start),
            static_cast<T*>(output.data) +
                (channel * framing_.distance() + start * framing_.stride()) * width_,
            scratch);
      }
    };
    threads_.share(framing_.signal.channels * stretches_, workspace, scratch_.bytes(), run_tasks);
  }

 private:
  /// A stretch that leaves the range is done again on scaled spectra.
  void invert(const T* spectra, Extent start, Extent count, T* out, std::byte* scratch) const {
    T* rows = at<T>(scratch, sums_at_);
    const cpu::RangeWatch watch;
    sum(spectra, start, count, 0, scratch);
    if (const auto raised = watch.raised(); raised != 0) {
      const Extent reals = 2 * framing_.bins();
      const Extent first = framing_.segments_in(start);
      const int exponent = cpu::exponent_to_remove(
          cpu::peak_of(spectra + first * reals, (end_of(start + count) - first) * reals),
          (raised & cpu::RangeWatch::overflow) != 0);
      if (exponent != 0) {
        sum(spectra, start, count, exponent, scratch);
        return divide(rows, count, std::ldexp(T{1}, exponent), out);
      }
    }
    divide(rows, count, 1, out);
  }

  /// Of the segments that start before this sample.
  Extent end_of(Extent sample) const {
    return std::min((sample - 1) / framing_.hop + 1, framing_.segments);
  }

  /// Fills a row for each part of a sample, and then one for the squared windows. It takes
  /// 2^exponent out of the spectra.
  void sum(const T* spectra, Extent start, Extent count, int exponent, std::byte* scratch) const {
    T* rows = at<T>(scratch, sums_at_);
    std::fill_n(rows, (width_ + 1) * stretch_, T{0});
    const Extent reals = 2 * framing_.bins();
    const Extent end = end_of(start + count);
    for (Extent first = framing_.segments_in(start); first < end; first += batch_.capacity()) {
      const Extent lines = std::min(batch_.capacity(), end - first);
      for (Extent line = 0; line < lines; ++line) {
        std::copy_n(spectra + (first + line) * reals, reals, batch_.input(scratch, line));
        cpu::scale_by(-exponent, batch_.input(scratch, line), reals);
      }
      batch_.run(scratch, lines);
      for (Extent line = 0; line < lines; ++line) {
        add(batch_.output(scratch, line), (first + line) * framing_.hop - start, count, rows);
      }
    }
  }

  void add(const T* __restrict frame, Extent offset, Extent count, T* __restrict rows) const {
    const Extent begin = std::max<Extent>(-offset, 0);
    const Extent end = std::min(framing_.segment, count - offset);
    const Extent step = framing_.one_sided ? 1 : 2;
    const T* window = window_.data();
    const T* squares = squares_.data();
    for (Extent part = 0; part < width_; ++part) {
      T* row = rows + part * stretch_;
      for (Extent i = begin; i < end; ++i) row[offset + i] += frame[i * step + part] * window[i];
    }
    for (Extent i = begin; i < end; ++i) rows[width_ * stretch_ + offset + i] += squares[i];
  }

  /// Where the windows leave a gap the spectra say nothing of the sample, and the sum stays as it
  /// is.
  void divide(const T* __restrict rows, Extent count, T gain, T* __restrict out) const {
    const T* squares = rows + width_ * stretch_;
    const Extent step = framing_.stride() * width_;
    for (Extent part = 0; part < width_; ++part) {
      for (Extent i = 0; i < count; ++i) {
        out[i * step + part] =
            rows[part * stretch_ + i] / (squares[i] > T(1e-10) ? squares[i] : 1) * gain;
      }
    }
  }

  Framing framing_;
  Extent width_;
  Extent stretch_;
  Extent stretches_;
  Threads threads_;
  LineBatch<T> batch_;
  std::vector<T> window_;
  std::vector<T> squares_;
  Extent sums_at_ = 0;
  Arena scratch_;
};

}  // namespace

ProgramPointer plan_inverse_stft(const Framing& framing, const PlanOptions& options) {
  return make_program<InverseStft>(framing.precision, framing, options);
}

}  // namespace wingbeat::signal

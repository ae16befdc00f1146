#include <algorithm>
#include <numeric>

#include "signal/cpu/averager.hpp"
#include "signal/cpu/programs.hpp"

namespace wingbeat::signal {
namespace {

Crew crew_for(const Framing& framing, const PlanOptions& options) {
  const bool median = framing.average == Average::median;
  const auto channels = static_cast<double>(framing.signal.channels);
  const double points = static_cast<double>(framing.segments) * framing.fft_length;
  // The tables of a cross spectrum in double take the most: about 200 bytes a point.
  const double bytes = 0x1p18 + 200.0 * framing.fft_length + (median ? 16 * points : 0);
  const Extent tasks =
      framing.signal.channels * (median ? 1 : std::min<Extent>(framing.segments, 256));
  return {options, tasks, channels * points, bytes};
}

core::Recipe recipe_of(const Framing& framing, const Crew& crew, Extent workspace_bytes) {
  return {.engine = crew.engine_name(),
          .trips = {{.work = framing.describe(),
                     .method = "detrend, window, transform and product, a few segments at a time",
                     .bytes_read = framing.input().bytes() * (framing.has_two_signals() ? 2 : 1),
                     .bytes_written = framing.output().bytes()}},
          .workspace_bytes = static_cast<std::size_t>(workspace_bytes),
          .choice = {}};
}

/// Welch's estimate and its relatives. Where there are too few channels to go round the workers,
/// each is summed in parts, which are then merged in order.
template <class T>
class AverageProgram final : public FixedProgram {
 public:
  AverageProgram(const Framing& framing, const PlanOptions& options)
      : framing_(framing),
        crew_(crew_for(framing, options)),
        averager_(framing_, framing.segments, crew_.inner_options(options)) {
    const Extent channels = framing.signal.channels;
    const Extent workers = crew_.size();
    if (framing.average == Average::mean && channels < 4 * workers) {
      parts_ = std::min(workers / std::gcd(channels, workers), framing.segments);
      if (channels * parts_ > 4 * workers) parts_ = core::ceil_div(4 * workers, channels);
    }
    Arena arena;
    arena.add<std::byte>(workers * averager_.scratch_bytes());
    sums_at_ =
        arena.add<double>((parts_ > 1 ? channels * parts_ : workers) * averager_.sums_size());
    recipe_ = recipe_of(framing, crew_, arena.bytes());
  }

  void run(const core::Operand& input, const core::Operand& output, std::byte* workspace,
           Stream /*stream*/) const override {
    const Extent channels = framing_.signal.channels;
    const bool median = framing_.average == Average::median;
    const auto sums_of = [&](Extent slot) {
      return at<double>(workspace, sums_at_) + slot * averager_.sums_size();
    };
    const auto finish = [&](const double* sums, Extent channel) {
      const Extent reals = framing_.bins() * (core::is_complex(framing_.output().type) ? 2 : 1);
      averager_.finish(sums, median ? 1 : framing_.segments,
                       static_cast<T*>(output.data) + channel * reals);
    };
    crew_.share(channels * parts_, [&](int worker, Extent begin, Extent end) {
      std::byte* scratch = workspace + worker * averager_.scratch_bytes();
      for (Extent task = begin; task < end; ++task) {
        const Channel x = channel_of(framing_, input.data, task / parts_);
        const Channel y = channel_of(framing_, input.imaginary, task / parts_);
        const Extent first = Crew::start_of(task % parts_, parts_, framing_.segments);
        const Extent last = Crew::start_of(task % parts_ + 1, parts_, framing_.segments);
        double* sums = sums_of(parts_ > 1 ? task : worker);
        std::fill_n(sums, averager_.sums_size(), 0.0);
        median ? averager_.find_median(x, y, sums, scratch)
               : averager_.add(x, y, first, last - first, sums, scratch);
        if (parts_ == 1) finish(sums, task);
      }
    });
    for (Extent channel = 0; channel < channels && parts_ > 1; ++channel) {
      double* sums = sums_of(channel * parts_);
      for (Extent part = 1; part < parts_; ++part) {
        averager_.merge(sums_of(channel * parts_ + part), sums);
      }
      finish(sums, channel);
    }
  }

 private:
  Framing framing_;
  Crew crew_;
  Averager<T> averager_;
  Extent parts_ = 1;
  Extent sums_at_ = 0;
};

/// A spectrogram or an STFT.
template <class T>
class ShortTimeProgram final : public FixedProgram {
 public:
  ShortTimeProgram(const Framing& framing, const PlanOptions& options)
      : framing_(framing),
        crew_(crew_for(framing, options)),
        segments_(framing_, framing.segments, crew_.inner_options(options)) {
    recipe_ = recipe_of(framing, crew_, crew_.size() * segments_.scratch_bytes());
  }

  void run(const core::Operand& input, const core::Operand& output, std::byte* workspace,
           Stream /*stream*/) const override {
    const Extent each = framing_.segments;
    const Extent reals = framing_.bins() * (framing_.estimate == Estimate::stft ? 2 : 1);
    crew_.share(framing_.signal.channels * each, [&](int worker, Extent row, Extent end) {
      while (row < end) {
        const Extent count = std::min(each - row % each, end - row);
        segments_.write(channel_of(framing_, input.data, row / each), row % each, count,
                        static_cast<T*>(output.data) + row * reals,
                        workspace + worker * segments_.scratch_bytes());
        row += count;
      }
    });
  }

 private:
  Framing framing_;
  Crew crew_;
  Segments<T> segments_;
};

template <class T>
ProgramPointer plan_in(const Framing& framing, const PlanOptions& options) {
  if (framing.is_average()) return std::make_shared<AverageProgram<T>>(framing, options);
  return std::make_shared<ShortTimeProgram<T>>(framing, options);
}

}  // namespace

ProgramPointer plan_spectral_on_cpu(const Framing& framing, const PlanOptions& options) {
  if (framing.estimate == Estimate::inverse_stft) return plan_inverse_stft(framing, options);
  return framing.precision == Precision::f32 ? plan_in<float>(framing, options)
                                             : plan_in<double>(framing, options);
}

}  // namespace wingbeat::signal

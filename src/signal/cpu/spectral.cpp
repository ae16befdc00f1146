// Shares the channels and segments of a spectral estimate among threads.

#include <algorithm>
#include <numeric>
#include <utility>

#include "signal/cpu/averager.hpp"
#include "signal/cpu/programs.hpp"

namespace wingbeat::signal {
namespace {

Threads threads_for(const Framing& framing, const PlanOptions& options) {
  const bool median = framing.average == Average::median;
  const auto channels = static_cast<double>(framing.signal.channels);
  const double points = static_cast<double>(framing.segments) * framing.fft_length;
  // The tables of a cross spectrum in double take the most: about 200 bytes a point.
  const double bytes = 0x1p18 + 200.0 * framing.fft_length + (median ? 16 * points : 0);
  const Extent tasks =
      framing.signal.channels * (median ? 1 : std::min<Extent>(framing.segments, 256));
  return {options, tasks, channels * points, bytes};
}

core::Trip trip_of(const Framing& framing) {
  return {.work = framing.describe(),
          .method = "detrend, window, transform and product, a few segments at a time",
          .bytes_read = framing.input().bytes() * (framing.has_two_signals() ? 2 : 1),
          .bytes_written = framing.output().bytes()};
}

/// Where one of `parts` even shares of `count` starts.
Extent start_of(Extent part, Extent parts, Extent count) {
  return part * (count / parts) + std::min(part, count % parts);
}

/// Welch's estimate and its relatives. Where there are too few channels to go round the threads,
/// each is summed in parts, which are then merged in order.
template <class T>
class AverageProgram final : public FixedProgram {
 public:
  AverageProgram(const Framing& framing, const PlanOptions& options)
      : framing_(framing),
        threads_(threads_for(framing, options)),
        averager_(framing_, framing.segments, threads_.inner_options(options)) {
    const Extent channels = framing.signal.channels;
    const Extent threads = threads_.threads;
    if (framing.average == Average::mean && channels < 4 * threads) {
      parts_ = std::min(threads / std::gcd(channels, threads), framing.segments);
      if (channels * parts_ > 4 * threads) parts_ = core::ceil_div(4 * threads, channels);
    }
    // The sums of whole channels are in each thread's scratch, and those of parts follow it all.
    const Extent sums_bytes = Extent{sizeof(double)} * averager_.sums_size();
    scratch_bytes_ = averager_.scratch_bytes() + (parts_ == 1 ? sums_bytes : 0);
    parts_at_ = threads_.scratch_bytes(scratch_bytes_);
    recipe_ = threads_.recipe(trip_of(framing),
                              parts_at_ + (parts_ > 1 ? channels * parts_ * sums_bytes : 0));
  }

  void run(const core::Operand& input, const core::Operand& output, std::byte* workspace,
           Stream /*stream*/) const override {
    const Extent channels = framing_.signal.channels;
    const bool median = framing_.average == Average::median;
    const auto sums_of_part = [&](Extent part) {
      return at<double>(workspace, parts_at_) + part * averager_.sums_size();
    };
    LostChannels lost;
    const auto finish = [&](const double* sums, Extent channel) {
      const Extent reals = framing_.bins() * (core::is_complex(framing_.output().type) ? 2 : 1);
      lost.add(averager_.finish(sums, median ? 1 : framing_.segments,
                                static_cast<T*>(output.data) + channel * reals));
    };
    const auto run_tasks = [&](Extent begin, Extent end, std::byte* scratch) {
      for (Extent task = begin; task < end; ++task) {
        const Channel x = channel_of(framing_, input.data, task / parts_);
        const Channel y = channel_of(framing_, extra_input(input, 0), task / parts_);
        const Extent first = start_of(task % parts_, parts_, framing_.segments);
        const Extent last = start_of(task % parts_ + 1, parts_, framing_.segments);
        double* sums =
            parts_ > 1 ? sums_of_part(task) : at<double>(scratch, averager_.scratch_bytes());
        std::fill_n(sums, averager_.sums_size(), 0.0);
        median ? averager_.find_median(x, y, sums, scratch)
               : averager_.add(x, y, first, last - first, sums, scratch);
        if (parts_ == 1) finish(sums, task);
      }
    };
    threads_.share(channels * parts_, workspace, scratch_bytes_, run_tasks);
    for (Extent channel = 0; channel < channels && parts_ > 1; ++channel) {
      double* sums = sums_of_part(channel * parts_);
      for (Extent part = 1; part < parts_; ++part) {
        averager_.merge(sums_of_part(channel * parts_ + part), sums);
      }
      finish(sums, channel);
    }
    lost.check(framing_.precision);
  }

 private:
  Framing framing_;
  Threads threads_;
  Averager<T> averager_;
  Extent parts_ = 1;
  Extent scratch_bytes_ = 0;
  Extent parts_at_ = 0;
};

/// A spectrogram or an STFT. Its rows are cut into a fixed part for each thread, since a row's bits
/// depend on the batch that it is transformed in.
template <class T>
class ShortTimeProgram final : public FixedProgram {
 public:
  ShortTimeProgram(const Framing& framing, const PlanOptions& options)
      : framing_(framing),
        threads_(threads_for(framing, options)),
        segments_(framing_, framing.segments, threads_.inner_options(options)) {
    ranges_at_ = threads_.scratch_bytes(segments_.scratch_bytes());
    const Extent pieces = framing.signal.channels + threads_.threads;
    recipe_ = threads_.recipe(trip_of(framing), ranges_at_ + pieces * Extent{sizeof(PowerRange)});
  }

  void run(const core::Operand& input, const core::Operand& output, std::byte* workspace,
           Stream /*stream*/) const override {
    const Extent each = framing_.segments;
    const Extent rows = framing_.signal.channels * each;
    const Extent reals = framing_.bins() * (framing_.estimate == Estimate::stft ? 2 : 1);
    // A piece is what one part has of one channel. No two have the same part + channel.
    auto* ranges = at<PowerRange>(workspace, ranges_at_);
    const auto for_each_piece = [&](Extent first_part, Extent last_part, const auto& body) {
      for (Extent part = first_part; part < last_part; ++part) {
        const Extent end = start_of(part + 1, threads_.threads, rows);
        for (Extent row = start_of(part, threads_.threads, rows); row < end;) {
          const Extent count = std::min(each - row % each, end - row);
          body(row, count, ranges[part + row / each]);
          row += count;
        }
      }
    };
    const auto run_parts = [&](Extent first, Extent last, std::byte* scratch) {
      for_each_piece(first, last, [&](Extent row, Extent count, PowerRange& range) {
        range = segments_.write(channel_of(framing_, input.data, row / each), row % each, count,
                                static_cast<T*>(output.data) + row * reals, scratch);
      });
    };
    threads_.share(threads_.threads, workspace, segments_.scratch_bytes(), run_parts);
    LostChannels lost;
    PowerRange channel;
    for_each_piece(0, threads_.threads, [&](Extent row, Extent count, const PowerRange& range) {
      channel.add(range);
      if ((row + count) % each == 0) lost.add(std::exchange(channel, {}));
    });
    lost.check(framing_.precision);
  }

 private:
  Framing framing_;
  Threads threads_;
  Segments<T> segments_;
  Extent ranges_at_ = 0;
};

}  // namespace

ProgramPointer plan_spectral_on_cpu(const Framing& framing, const PlanOptions& options) {
  if (framing.estimate == Estimate::inverse_stft) return plan_inverse_stft(framing, options);
  if (framing.is_average())
    return make_program<AverageProgram>(framing.precision, framing, options);
  return make_program<ShortTimeProgram>(framing.precision, framing, options);
}

}  // namespace wingbeat::signal

// Shares an STFT among threads: by groups of frames, or by stretches of the samples that it writes.

#include <algorithm>
#include <optional>
#include <vector>

#include "signal/stft/cpu_frames.hpp"

namespace wingbeat::signal {
namespace {

template <class T>
class CpuStft final : public FixedProgram {
 public:
  CpuStft(const StftProblem& problem, const StftOptions& tables, const PlanOptions& options)
      : problem_(problem),
        grid_(problem_.grid),
        written_(grid_.length + grid_.margins()),
        stretch_(std::min(std::max<Extent>(Extent{32} * grid_.window, 1 << 14), written_)),
        parts_(problem.synthesises() ? core::ceil_div(written_, stretch_)
                                     : core::ceil_div(grid_.frames, frames_in_group)),
        threads_(options, grid_.channels * parts_,
                 static_cast<double>(grid_.channels * grid_.frames) * grid_.fft_length,
                 0x1p18 + 1000.0 * grid_.fft_length + 128.0 * grid_.filters),
        filters_(tables.filters.begin(), tables.filters.begin() + grid_.filters * grid_.bins()),
        bands_(static_cast<std::size_t>(grid_.filters > 0 ? grid_.filters + grid_.bins() : 0)) {
    const std::vector<double> window = tables.window.weights(grid_.window);
    window_.assign(window.begin(), window.end());
    if (grid_.filters > 0)
      bank_of(filters_.data()).find_bands(bands_.data(), problem.synthesises());
    const PlanOptions inner = threads_.inner_options(options);
    if (problem.analyses()) forward_.emplace(problem_, Direction::forward, inner);
    if (problem.synthesises()) backward_.emplace(problem_, Direction::inverse, inner);
    recipe_ = threads_.recipe(
        {.work = problem.describe(),
         .method = core::concat("all the work on ", frames_in_group, " frames at a time"),
         .bytes_read = problem.input().bytes(),
         .bytes_written = problem.output().bytes()},
        lay_out_workspace());
  }

  void run(const core::Operand& input, const core::Operand& output, std::byte* workspace,
           Stream /*stream*/) const override {
    const auto given = [&](StftExtra which, const T* own) {
      const auto* found = static_cast<const T*>(extra_input(input, which));
      return found != nullptr ? found : own;
    };
    Call call{input.data,
              static_cast<T*>(output.data),
              {given(window_input, window_.data()), at<T>(workspace, gains_at_)},
              bank_of(given(filters_input, filters_.data())),
              given(gradient_input, nullptr),
              at<T>(workspace, margins_at_)};
    problem_.find_gains(call.tables.window, at<T>(workspace, gains_at_));
    if (call.bank.weights != filters_.data()) {
      auto* bands = at<gpu::FilterBand>(workspace, bands_at_);
      call.bank.find_bands(bands, problem_.synthesises());
      call.bank.bands = bands;
    }
    const auto run_tasks = [&](Extent begin, Extent end, std::byte* scratch) {
      for (Extent task = begin; task < end; ++task) {
        backward_ ? write_stretch(call, task / parts_, task % parts_ * stretch_, scratch)
                  : write_group(call, task / parts_, task % parts_ * frames_in_group, scratch);
      }
    };
    threads_.share(grid_.channels * parts_, workspace, scratch_bytes_, run_tasks);
    if (backward_ && grid_.margins() > 0) fold(call);
  }

 private:
  struct Call {
    const void* input;
    T* output;
    typename GroupTransform<T>::Tables tables;
    GroupFilters<T> bank;
    const T* gradient;
    T* margins;
  };

  /// Each thread has the transforms' scratch, and a few arrays after it. The rest is shared.
  /// Returns the bytes of it all.
  Extent lay_out_workspace() {
    const bool is_mel = grid_.filters > 0;
    const Extent bins = Extent{frames_in_group} * grid_.bins();
    Arena own;
    own.add<std::byte>(std::max(forward_ ? forward_->scratch_bytes() : 0,
                                backward_ ? backward_->scratch_bytes() : 0));
    powers_at_ = own.add<T>(is_mel ? bins : 0);
    filter_sums_at_ = own.add<T>(Extent{frames_in_group} * grid_.filters);
    spectra_at_ = own.add<T>(is_mel && backward_ ? 2 * bins : 0);
    sums_at_ = own.add<T>(backward_ ? stretch_ * grid_.width() : 0);
    scratch_bytes_ = own.bytes();
    Arena all;
    all.add<std::byte>(threads_.scratch_bytes(scratch_bytes_));
    gains_at_ = all.add<T>(grid_.gain_count());
    bands_at_ = all.add<gpu::FilterBand>(std::ssize(bands_));
    margins_at_ = all.add<T>(backward_ ? grid_.channels * grid_.margins() * grid_.width() : 0);
    return all.bytes();
  }

  GroupFilters<T> bank_of(const T* weights) const {
    return {grid_, problem_.numbers, weights, bands_.data()};
  }

  Channel samples_of(const Call& call, Extent channel) const {
    const Extent offset = channel * grid_.distance * core::bytes_of(problem_.signal.type);
    return {static_cast<const std::byte*>(call.input) + offset, grid_.length, grid_.stride};
  }
  Extent spectrum_of(Extent channel, Extent frame) const {
    return 2 * (channel * grid_.frames + frame) * grid_.bins();
  }
  Extent filter_sum_of(Extent channel, Extent frame) const {
    return channel * grid_.filters * grid_.frames + frame;
  }

  void write_group(const Call& call, Extent channel, Extent first, std::byte* scratch) const {
    const auto count = static_cast<int>(std::min<Extent>(frames_in_group, grid_.frames - first));
    if (grid_.filters > 0) {
      return call.bank.write(filter(call, channel, first, count, scratch), count,
                             call.output + filter_sum_of(channel, first));
    }
    forward_->analyse(samples_of(call, channel), call.tables, first, count, scratch,
                      [&](int i, const T* spectrum) {
                        forward_->scale(spectrum, call.output + spectrum_of(channel, first + i));
                      });
  }

  /// Returns the filters' sums for a group. For a gradient, it also keeps the spectra.
  T* filter(const Call& call, Extent channel, Extent first, int count, std::byte* scratch) const {
    const Extent bins = grid_.bins();
    T* powers = at<T>(scratch, powers_at_);
    forward_->analyse(samples_of(call, channel), call.tables, first, count, scratch,
                      [&](int i, T* spectrum) {
                        T* kept = backward_ ? at<T>(scratch, spectra_at_) + 2 * i * bins : spectrum;
                        if (backward_ || grid_.scaled) forward_->scale(spectrum, kept);
                        call.bank.raise(kept, powers + i * bins);
                      });
    std::fill(powers + count * bins, powers + frames_in_group * bins, T{1});
    T* sums = at<T>(scratch, filter_sums_at_);
    call.bank.sum(powers, sums);
    return sums;
  }

  /// The spectra whose frames are to be added.
  const T* spectra_of(const Call& call, Extent channel, Extent first, int count,
                      std::byte* scratch) const {
    if (!forward_) return static_cast<const T*>(call.input) + spectrum_of(channel, first);
    T* slopes = filter(call, channel, first, count, scratch);
    T* spectra = at<T>(scratch, spectra_at_);
    call.bank.find_slopes(slopes, count, call.gradient + filter_sum_of(channel, first));
    call.bank.differentiate(slopes, at<T>(scratch, powers_at_), count, spectra);
    return spectra;
  }

  /// Sums a stretch in the cache, and writes it once. The frames that straddle two stretches are
  /// transformed for both, so that tasks share nothing.
  void write_stretch(const Call& call, Extent channel, Extent done, std::byte* scratch) const {
    const Extent width = grid_.width();
    const Extent start = done - grid_.left();
    const Extent size = std::min(stretch_, written_ - done);
    const auto frames_before = [&](Extent index) {
      return std::clamp<Extent>(-StftProblem::floor_div(grid_.start - index, grid_.hop), 0,
                                grid_.frames);
    };
    T* sums = at<T>(scratch, sums_at_);
    std::fill_n(sums, size * width, T{0});
    const Extent end = frames_before(start + size);
    for (Extent first = frames_before(start - grid_.window + 1); first < end;
         first += frames_in_group) {
      const auto count = static_cast<int>(std::min<Extent>(frames_in_group, end - first));
      backward_->synthesise(spectra_of(call, channel, first, count, scratch), call.tables, count,
                            grid_.start_of(first) - start, sums, size, scratch);
    }
    backward_->apply_gains(call.tables, start, size, sums);
    for (Extent i = 0; i < size;) {
      const Extent index = start + i;
      const bool inside = grid_.is_inside(index);
      const Extent run =
          inside && grid_.stride == 1 ? std::min<Extent>(size - i, grid_.length - index) : 1;
      std::copy_n(sums + i * width, run * width,
                  inside ? sample_of(call, channel, index)
                         : margins_of(call, channel) + grid_.margin_of(index) * width);
      i += run;
    }
  }

  void fold(const Call& call) const {
    for (Extent channel = 0; channel < grid_.channels; ++channel) {
      for (Extent i = 0; i < grid_.folded_count(); ++i) {
        const Extent sample = grid_.folded_sample(i);
        for (int part = 0; part < grid_.width(); ++part) {
          sample_of(call, channel, sample)[part] +=
              grid_.fold(margins_of(call, channel) + part, sample);
        }
      }
    }
  }

  T* sample_of(const Call& call, Extent channel, Extent index) const {
    return call.output + (channel * grid_.distance + index * grid_.stride) * grid_.width();
  }
  T* margins_of(const Call& call, Extent channel) const {
    return call.margins + channel * grid_.margins() * grid_.width();
  }

  StftProblem problem_;
  const gpu::FrameGrid& grid_;
  /// The samples of a channel with its margins, and those in a task.
  Extent written_;
  Extent stretch_;
  /// The tasks of a channel.
  Extent parts_;
  Threads threads_;
  std::vector<T> window_;
  std::vector<T> filters_;
  std::vector<gpu::FilterBand> bands_;
  std::optional<GroupTransform<T>> forward_;
  std::optional<GroupTransform<T>> backward_;
  Extent powers_at_ = 0;
  Extent filter_sums_at_ = 0;
  Extent spectra_at_ = 0;
  Extent sums_at_ = 0;
  Extent scratch_bytes_ = 0;
  Extent gains_at_ = 0;
  Extent bands_at_ = 0;
  Extent margins_at_ = 0;
};

}  // namespace

ProgramPointer plan_stft_on_cpu(const StftProblem& problem, const StftOptions& tables,
                                const PlanOptions& options) {
  return make_program<CpuStft>(problem.precision, problem, tables, options);
}

}  // namespace wingbeat::signal

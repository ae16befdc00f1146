#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>

#include "signal/cpu/line_batch.hpp"
#include "signal/cpu/segments.hpp"
#include "signal/stft/cpu_filters.hpp"

namespace wingbeat::signal {

/// Goes one way between the samples and the spectra of a group of frames, in the cache.
template <class T>
class GroupTransform {
 public:
  /// What one call has for the whole signal.
  struct Tables {
    const T* window;
    const T* gains;
  };

  /// The problem must outlive this.
  GroupTransform(const StftProblem& problem, Direction direction, const PlanOptions& options)
      : grid_(problem.grid),
        scale_(direction == Direction::forward ? problem.numbers.forward
                                               : problem.numbers.backward),
        step_(std::min(grid_.hop, grid_.window)),
        batch_(grid_.complex                     ? Kind::c2c
               : direction == Direction::forward ? Kind::r2c
                                                 : Kind::c2r,
               direction, grid_.fft_length, batch_lines(), options) {
    scratch_.add<std::byte>(batch_.scratch_bytes());
    const Extent span = (std::min(grid_.frames, frames_in_group) - 1) * step_ + grid_.window;
    samples_at_ = scratch_.add<T>(direction == Direction::forward ? span * grid_.width() : 0);
  }

  Extent scratch_bytes() const { return scratch_.bytes(); }

  /// Calls `use(i, spectrum)` for each of `count` frames from `first`, without its scale.
  template <class Use>
  void analyse(const Channel& channel, const Tables& tables, Extent first, int count,
               std::byte* scratch, const Use& use) const {
    const int width = grid_.width();
    const Extent start = grid_.start_of(first);
    const Extent span = Extent{count - 1} * grid_.hop + grid_.window;
    const bool in_place = grid_.type <= static_cast<int>(ElementType::complex128) &&
                          channel.stride == 1 && !grid_.has_gains && start >= 0 &&
                          start + span <= channel.length;
    T* copy = at<T>(scratch, samples_at_);
    if (!in_place && step_ == grid_.hop) read(channel, tables, start, span, copy);
    for (int i = 0; i < count && !in_place && step_ < grid_.hop; ++i) {
      read(channel, tables, grid_.start_of(first + i), step_, copy + i * step_ * width);
    }
    const T* samples = in_place ? static_cast<const T*>(channel.data) + start * width : copy;
    const Extent pitch = (in_place ? grid_.hop : step_) * width;
    in_batches(
        count, scratch, [&](int i, T* line) { taper(samples + i * pitch, tables.window, line); },
        use);
  }

  /// Adds the frames of `count` spectra to the `size` sums, in which the first starts at `place`.
  void synthesise(const T* spectra, const Tables& tables, int count, Extent place, T* sums,
                  Extent size, std::byte* scratch) const {
    const auto load = [&](int i, T* line) { scale(spectra + Extent{2} * i * grid_.bins(), line); };
    in_batches(count, scratch, load, [&](int i, const T* line) {
      const Extent start = place + Extent{i} * grid_.hop;
      const Extent end = std::min<Extent>(grid_.window, size - start);
      for_each_run(std::max<Extent>(-start, 0), end, [&](Extent j, Extent point, Extent run) {
        weigh<true>(line + point * grid_.width(), tables.window + j, run,
                    sums + (start + j) * grid_.width());
      });
    });
  }

  /// The two may be the same.
  void scale(const T* spectrum, T* scaled) const {
    const Extent reals = Extent{2} * grid_.bins();
    const auto unpaired = static_cast<T>(scale_.unpaired);
    const auto paired = static_cast<T>(scale_.paired);
    const Extent end = grid_.is_paired(grid_.bins() - 1) ? reals : std::max<Extent>(reals - 2, 2);
    for (Extent i = 0; i < 2; ++i) scaled[i] = spectrum[i] * unpaired;
#pragma omp simd
    for (Extent i = 2; i < end; ++i) scaled[i] = spectrum[i] * paired;
    for (Extent i = end; i < reals; ++i) scaled[i] = spectrum[i] * unpaired;
  }

  /// On `count` samples from `index`.
  void apply_gains(const Tables& tables, Extent index, Extent count, T* samples) const {
    if (!grid_.has_gains) return;
    const Extent end = std::min<Extent>(index + count, grid_.end());
    for (Extent row = std::max<Extent>(index - grid_.start, 0) / grid_.hop;
         grid_.start_of(row) < end; ++row) {
      const Extent start = grid_.start_of(row);
      const Extent first = std::max(start, index);
      const T* gains = tables.gains + grid_.gain_row(static_cast<int>(row)) * step_;
      T* run = samples + (first - index) * grid_.width();
      weigh<false>(run, gains + (first - start), std::min(start + step_, end) - first, run);
    }
  }

 private:
  /// A divisor of a group.
  Extent batch_lines() const {
    const auto fit =
        static_cast<unsigned>(LineBatch<T>::capacity_for(grid_.fft_length, grid_.complex));
    return std::min<Extent>({std::bit_floor(fit), frames_in_group, grid_.frames});
  }

  template <class Load, class Store>
  void in_batches(int count, std::byte* scratch, const Load& load, const Store& store) const {
    for (int done = 0; done < count;) {
      const auto lines = static_cast<int>(std::min<Extent>(batch_.capacity(), count - done));
      for (int line = 0; line < lines; ++line) load(done + line, batch_.input(scratch, line));
      batch_.run(scratch, lines);
      for (int line = 0; line < lines; ++line) store(done++, batch_.output(scratch, line));
    }
  }

  /// Calls `use(j, point, count)` for the weights in [begin, end): those before the end of the
  /// transform, and those that come round to its start.
  template <class Use>
  void for_each_run(Extent begin, Extent end, const Use& use) const {
    const Extent turn = grid_.fft_length - grid_.offset;
    if (begin < turn) use(begin, begin + grid_.offset, std::min(end, turn) - begin);
    begin = std::max(begin, turn);
    if (begin < end) use(begin, begin - turn, end - begin);
  }

  /// The samples and the products may be the same.
  template <bool Adds>
  void weigh(const T* samples, const T* weights, Extent count, T* products) const {
    const auto put = [&](Extent i, T weight) {
      products[i] = Adds ? products[i] + samples[i] * weight : samples[i] * weight;
    };
    if (grid_.complex) {
#pragma omp simd
      for (Extent i = 0; i < count; ++i) {
        put(2 * i, weights[i]);
        put(2 * i + 1, weights[i]);
      }
    } else {
#pragma omp simd
      for (Extent i = 0; i < count; ++i) put(i, weights[i]);
    }
  }

  void taper(const T* samples, const T* window, T* line) const {
    const Extent width = grid_.width();
    if (grid_.window < grid_.fft_length) std::fill_n(line, grid_.fft_length * width, T{0});
    for_each_run(0, grid_.window, [&](Extent j, Extent point, Extent count) {
      weigh<false>(samples + j * width, window + j, count, line + point * width);
    });
  }

  /// Writes `count` samples of the padded signal, with their gains.
  void read(const Channel& channel, const Tables& tables, Extent start, Extent count,
            T* out) const {
    const auto type = static_cast<ElementType>(grid_.type);
    const Extent width = grid_.width();
    const Extent begin = std::clamp<Extent>(-start, 0, count);
    const Extent end = std::clamp(channel.length - start, begin, count);
    if (end > begin) {
      read_samples(type, channel, start + begin, end - begin, out + begin * width);
      apply_gains(tables, start + begin, end - begin, out + begin * width);
    }
    for (const auto& [from, to] : {std::pair<Extent, Extent>{0, begin}, {end, count}}) {
      std::fill(out + from * width, out + to * width, T{0});
      for (Extent i = from; i < to && grid_.pad != gpu::Pad::zeros; ++i) {
        grid_.for_each_term(start + i, [&](Extent source, int times) {
          T sample[2];
          read_samples(type, channel, source, 1, sample);
          for (Extent part = 0; part < width; ++part) out[i * width + part] += sample[part] * times;
        });
      }
    }
  }

  const gpu::FrameGrid& grid_;
  gpu::BinScale scale_;
  /// From frame to frame in a copy of the samples, which leaves out any gaps.
  Extent step_;
  LineBatch<T> batch_;
  Extent samples_at_ = 0;
  Arena scratch_;
};

}  // namespace wingbeat::signal

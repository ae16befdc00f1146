#include "signal/cpu/segments.hpp"

#include <algorithm>
#include <cstdint>
#include <utility>

#include "cpu/range.hpp"
#include "cpu/stored.hpp"

namespace wingbeat::signal {
namespace {

template <class Stored, class T>
void convert(const Channel& channel, Extent width, Extent first, Extent count, T* __restrict out) {
  const Extent step = channel.stride * width;
  const Stored* in = static_cast<const Stored*>(channel.data) + first * step;
  if (channel.stride == 1) {
    for (Extent i = 0; i < count * width; ++i) out[i] = static_cast<T>(in[i]);
    return;
  }
  for (Extent part = 0; part < width; ++part) {
    for (Extent i = 0; i < count; ++i) out[i * width + part] = static_cast<T>(in[i * step + part]);
  }
}

/// Writes the sample at an index before or after the channel.
template <class T>
void extend(const Framing& framing, const Channel& channel, Extent index, T gain, T* out) {
  const Extent edge = index < 0 ? 0 : channel.length - 1;
  T mirrored[2] = {};
  T last[2] = {};
  if (std::abs(index - edge) <= framing.lead() && framing.boundary != Boundary::zeros) {
    const Extent source = framing.boundary == Boundary::constant ? edge : 2 * edge - index;
    read_samples(framing.signal.type, channel, source, 1, mirrored);
    read_samples(framing.signal.type, channel, edge, 1, last);
  }
  for (int part = 0; part < (framing.is_complex() ? 2 : 1); ++part) {
    const T image = mirrored[part] * gain;
    out[part] = framing.boundary == Boundary::odd ? 2 * (last[part] * gain) - image : image;
  }
}

/// A multiple of the parts of a sample, and enough sums to hide the latency of an addition.
constexpr int lanes = 16;

/// The mean of each part, repeated over the lanes, as a rounded value and the rest. So a large
/// offset costs no digits.
template <class T>
struct Means {
  T high[lanes] = {};
  T low[lanes] = {};
};

template <class T>
Means<T> find_means(const T* samples, Extent reals, Extent width) {
  constexpr Extent run = 16 * lanes;
  T first[lanes];
  for (int lane = 0; lane < lanes; ++lane) first[lane] = samples[lane & (width - 1)];
  double totals[lanes] = {};
  Extent i = 0;
  while (i + lanes <= reals) {
    T sums[lanes] = {};
    for (const Extent end = std::min(i + run, reals); i + lanes <= end; i += lanes) {
#pragma omp simd
      for (int lane = 0; lane < lanes; ++lane) sums[lane] += samples[i + lane] - first[lane];
    }
    for (int lane = 0; lane < lanes; ++lane) totals[lane] += sums[lane];
  }
  for (; i < reals; ++i) totals[i % lanes] += samples[i] - first[i % lanes];
  double parts[2] = {};
  for (int lane = 0; lane < lanes; ++lane) parts[lane % 2] += totals[lane];
  if (width == 1) parts[0] = parts[1] = parts[0] + parts[1];
  Means<T> means;
  for (int part = 0; part < 2; ++part) {
    const double rest = parts[part] * static_cast<double>(width) / static_cast<double>(reals);
    const auto high = static_cast<T>(first[part] + rest);
    const auto low = static_cast<T>(double{first[part]} - high + rest);
    for (int lane = part; lane < lanes; lane += 2) {
      means.high[lane] = high;
      means.low[lane] = low;
    }
  }
  return means;
}

template <class T>
void remove_line(const T* samples, Extent length, Extent width, T* out) {
  const double middle = static_cast<double>(length - 1) / 2;
  const double spread = middle * (middle + 1) * static_cast<double>(length) / 3;
  for (Extent part = 0; part < width; ++part) {
    const double first = samples[part];
    double sum = 0;
    double moment = 0;
    for (Extent i = 0; i < length; ++i) {
      sum += samples[i * width + part] - first;
      moment += (samples[i * width + part] - first) * (i - middle);
    }
    const double mean = sum / length;
    const double slope = length > 1 ? moment / spread : 0;
    for (Extent i = 0; i < length; ++i) {
      out[i * width + part] =
          static_cast<T>(samples[i * width + part] - first - (mean + slope * (i - middle)));
    }
  }
}

}  // namespace

template <class T>
void read_samples(ElementType type, const Channel& channel, Extent first, Extent count, T* out) {
  if constexpr (std::is_same_v<T, float>) {
    if (type == ElementType::int8) return convert<std::int8_t>(channel, 1, first, count, out);
    if (type == ElementType::uint8) return convert<std::uint8_t>(channel, 1, first, count, out);
    if (type == ElementType::int16) return convert<std::int16_t>(channel, 1, first, count, out);
    if (type == ElementType::uint16) return convert<std::uint16_t>(channel, 1, first, count, out);
    if (type == ElementType::float16 || type == ElementType::bfloat16) {
      const StoredType stored = type == ElementType::float16 ? StoredType::f16 : StoredType::bf16;
      return cpu::load_run(
          {const_cast<void*>(channel.data), stored, first * channel.stride, count, channel.stride},
          out);
    }
  }
  convert<T>(channel, core::is_complex(type) ? 2 : 1, first, count, out);
}

template void read_samples(ElementType, const Channel&, Extent, Extent, float*);
template void read_samples(ElementType, const Channel&, Extent, Extent, double*);

Channel channel_of(const Framing& framing, const void* signal, Extent index) {
  if (signal == nullptr) return {};
  const Extent offset = index * framing.distance() * core::bytes_of(framing.signal.type);
  return {static_cast<const std::byte*>(signal) + offset, framing.signal.length, framing.stride()};
}

template <class T>
Segments<T>::Segments(const Framing& framing, Extent most, const PlanOptions& options)
    : framing_(framing),
      width_(framing.is_complex() ? 2 : 1),
      batch_(framing.is_complex() ? Kind::c2c : Kind::r2c, Direction::forward, framing.fft_length,
             most, options) {
  window_.reserve(static_cast<std::size_t>(framing.segment * width_));
  for (const double weight : framing.scaled_window()) {
    for (Extent part = 0; part < width_; ++part) window_.push_back(static_cast<T>(weight));
  }
  window_exponent_ = cpu::exponent_of(cpu::peak_of(window_.data(), std::ssize(window_)));
  scratch_.add<std::byte>(batch_.scratch_bytes());
  exponents_at_ = scratch_.add<int>(capacity());
}

template <class T>
void Segments<T>::transform(const Channel& channel, Extent first, Extent count, bool normalise,
                            std::byte* scratch) const {
  const bool plain = channel.stride == 1 && !core::is_integer(framing_.signal.type) && !normalise;
  int* exponents = at<int>(scratch, exponents_at_);
  for (Extent line = 0; line < count; ++line) {
    const Extent start = (first + line) * framing_.hop - framing_.lead();
    T* frame = batch_.input(scratch, line);
    const T* samples = frame;
    exponents[line] = 0;
    if (plain && start >= 0 && start + framing_.segment <= channel.length) {
      samples = static_cast<const T*>(channel.data) + start * width_;
    } else if (normalise) {
      exponents[line] = load_normalised(channel, start, frame);
    } else {
      load(channel, start, 1, frame);
    }
    taper(samples, frame);
    std::fill(frame + framing_.segment * width_, frame + framing_.fft_length * width_, T{0});
  }
  batch_.run(scratch, count);
}

template <class T>
void Segments<T>::load(const Channel& channel, Extent start, T gain, T* frame) const {
  const Extent begin = std::clamp<Extent>(-start, 0, framing_.segment);
  const Extent end = std::clamp(channel.length - start, begin, framing_.segment);
  for (Extent i = 0; i < begin; ++i) extend(framing_, channel, start + i, gain, frame + i * width_);
  if (end > begin) {
    read_samples(framing_.signal.type, channel, start + begin, end - begin, frame + begin * width_);
  }
  if (gain != 1) {
    for (Extent i = begin * width_; i < end * width_; ++i) frame[i] *= gain;
  }
  for (Extent i = end; i < framing_.segment; ++i) {
    extend(framing_, channel, start + i, gain, frame + i * width_);
  }
}

/// Returns the exponent that it took out. That goes in coarse steps, so that neighbouring segments
/// mostly share one, and ordinary ones have none.
template <class T>
int Segments<T>::load_normalised(const Channel& channel, Extent start, T* frame) const {
  constexpr int step = cpu::half_range<T> / 2;
  load(channel, start, 1, frame);
  // An odd extension may have overflowed.
  const T peak =
      std::min(cpu::peak_of(frame, framing_.segment * width_), std::numeric_limits<T>::max());
  if (peak == 0) return 0;
  const double steps = std::round(static_cast<double>(std::ilogb(peak) + window_exponent_) / step);
  const int exponent = std::clamp(step * static_cast<int>(steps), 2 - 4 * step, 4 * step - 2);
  if (exponent != 0) load(channel, start, std::ldexp(T{1}, -exponent), frame);
  return exponent;
}

template <class T>
void Segments<T>::taper(const T* samples, T* frame) const {
  const Extent reals = framing_.segment * width_;
  const T* weights = window_.data();
  Means<T> means;
  if (framing_.detrend == Detrend::constant) means = find_means(samples, reals, width_);
  if (framing_.detrend == Detrend::linear) {
    remove_line(samples, framing_.segment, width_, frame);
    samples = frame;
  }
  Extent i = 0;
  for (; i + lanes <= reals; i += lanes) {
#pragma omp simd
    for (int lane = 0; lane < lanes; ++lane) {
      frame[i + lane] =
          (samples[i + lane] - means.high[lane] - means.low[lane]) * weights[i + lane];
    }
  }
  for (; i < reals; ++i) {
    frame[i] = (samples[i] - means.high[i % lanes] - means.low[i % lanes]) * weights[i];
  }
}

template <class T>
void Segments<T>::write_row(const T* __restrict spectrum, T* __restrict row) const {
  const Extent computed = framing_.computed_bins();
  const Extent bins = framing_.bins();
  const Extent length = framing_.fft_length;
  if (framing_.estimate == Estimate::stft) {
    std::copy_n(spectrum, 2 * computed, row);
    for (Extent k = computed; k < bins; ++k) {
      row[2 * k] = spectrum[2 * (length - k)];
      row[2 * k + 1] = -spectrum[2 * (length - k) + 1];
    }
    return;
  }
  const auto power = [&](Extent k) {
    return spectrum[2 * k] * spectrum[2 * k] + spectrum[2 * k + 1] * spectrum[2 * k + 1];
  };
  const T sides = framing_.one_sided ? 2 : 1;
  for (Extent k = 0; k < computed; ++k) row[k] = sides * power(k);
  row[0] = power(0);
  if (length % 2 == 0) row[length / 2] = power(length / 2);
  for (Extent k = computed; k < bins; ++k) row[k] = row[length - k];
}

template <class T>
PowerRange Segments<T>::write(const Channel& channel, Extent first, Extent count, T* output,
                              std::byte* scratch) const {
  const bool squares = framing_.gives_powers();
  const Extent reals = framing_.bins() * (squares ? 1 : 2);
  PowerRange range;
  // A batch that leaves the range is done again with normalised segments, as are all that follow.
  bool normalise = false;
  for (Extent done = 0; done < count;) {
    const cpu::RangeWatch watch;
    const Extent lines = std::min(capacity(), count - done);
    transform(channel, first + done, lines, normalise, scratch);
    T* row = output + done * reals;
    for (Extent line = 0; line < lines; ++line) {
      write_row(spectrum(scratch, line), row + line * reals);
    }
    if (watch.raised() != 0 && !std::exchange(normalise, true)) continue;
    for (Extent line = 0; line < lines; ++line, row += reals) {
      const int removed = exponent(scratch, line) * (squares ? 2 : 1);
      if (squares && removed == 0) {
        range.held = range.held || cpu::peak_of(row, reals) > 0;
      } else if (squares && (removed > 0 || !range.held)) {
        const long double unit = std::ldexp(1.0L, removed);
        range.add(range_of<T>(reals, [&](Extent k) { return row[k] * unit; }));
      }
      cpu::scale_by(removed, row, reals);
    }
    done += lines;
  }
  return range;
}

template class Segments<float>;
template class Segments<double>;

}  // namespace wingbeat::signal

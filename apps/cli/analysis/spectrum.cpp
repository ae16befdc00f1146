#include "cli/analysis/spectrum.hpp"
#include "cli/report/units.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <memory>
#include <numbers>

namespace wingbeat::cli {
namespace {

Extent stride_of(const std::vector<Extent>& shape, int axis) {
  Extent stride = 1;
  for (auto i = std::ssize(shape) - 1; i > axis; --i) stride *= shape[i];
  return stride;
}

}  // namespace

const char* level_name(Level level) {
  return level == Level::amplitude ? "amplitude" : level == Level::power ? "power" : "density";
}

std::string level_unit(Level level, const std::string& unit, const formats::Sampling& sampling) {
  if (level == Level::amplitude) return unit;
  std::string square = formats::words(unit).size() > 1 ? "(" + unit + ")" : unit;
  if (!unit.empty()) square += "^2";
  if (level == Level::power) return square;
  return square + (sampling.in_hertz() ? "/Hz" : text("/({})", frequency_unit(sampling)));
}

Spectrum::Spectrum(const Transformed& result)
    : result_(result), axes_(result.problem.axes()), channels_(result.named_lines()) {
  const auto samples = result.input.array_shape();
  for (const int axis : axes_) {
    const Extent length = result.problem.shape()[axis];
    if (result.problem.norm() == Norm::ortho) scale_ *= std::sqrt(static_cast<double>(length));
    if (result.problem.norm() == Norm::forward) scale_ *= static_cast<double>(length);
    scale_ /= static_cast<double>(std::min(length, samples[axis]));
  }
}

double Spectrum::step(int axis) const {
  return result_.input.rate_along(axis) / static_cast<double>(result_.problem.shape()[axis]);
}

double Spectrum::amplitude(Extent element) const {
  const auto& shape = result_.array.shape();
  const auto is_own_mirror = [&](int axis) {
    const Extent index = element / stride_of(shape, axis) % shape[axis];
    return index == 0 || 2 * index == result_.problem.shape()[axis];
  };
  const bool doubled = is_one_sided() && !std::ranges::all_of(axes_, is_own_mirror);
  return result_.array.magnitude(element) * scale_ * (doubled ? 2 : 1);
}

formats::Array Spectrum::amplitudes() const {
  formats::Array all(result_.array.shape(), result_.array.precision(), false);
  for (Extent i = 0; i < all.size(); ++i) all.set_scalar(i, amplitude(i));
  return all;
}

Extent Spectrum::line_count() const {
  Extent count = result_.array.size();
  for (const int axis : axes_) count /= result_.array.shape()[axis];
  return count;
}

Dft Spectrum::line(Extent index) const {
  const auto& shape = result_.array.shape();
  Dft dft{.array = result_.array, .is_real = is_one_sided()};
  for (const int axis : axes_) {
    dft.lengths.push_back(result_.problem.shape()[axis]);
    dft.strides.push_back(stride_of(shape, axis));
  }
  for (int axis = static_cast<int>(shape.size()) - 1; axis >= 0; --axis) {
    if (std::ranges::count(axes_, axis) > 0) continue;
    dft.first += index % shape[axis] * stride_of(shape, axis);
    index /= shape[axis];
  }
  return dft;
}

formats::Channel Spectrum::name_of(Extent index) const {
  if (!channels_.empty()) return channels_[index];
  return {line_count() == 1 ? "signal" : text("line {}", index)};
}

std::vector<Trace> Spectrum::traces() const {
  if (axes_.size() > 1) return {mean_of_rings()};
  const int axis = axes_.front();
  const Extent length = result_.problem.shape()[axis];
  const Extent lowest = is_one_sided() ? 0 : -(length / 2);
  std::vector<Trace> all;
  const auto add = [&](const formats::Channel& channel, const auto& magnitude) {
    all.push_back({channel, static_cast<double>(lowest) * step(axis), step(axis),
                   is_one_sided() ? (length / 2) + 1 : length, [=, this](Extent i) {
                     const Extent k = lowest + i;
                     const bool doubled = is_one_sided() && k != 0 && 2 * k != length;
                     return magnitude(k < 0 ? k + length : k) * scale_ * (doubled ? 2 : 1);
                   }});
  };
  if (is_batch()) {
    add({text("root mean square of {} lines", line_count())}, mean_of_lines(Taper::none));
    return all;
  }
  for (Extent index = 0; index < line_count(); ++index) {
    add(name_of(index), [dft = line(index)](Extent k) {
      return dft.array.magnitude(dft.first + (k * dft.strides[0]));
    });
  }
  return all;
}

bool Spectrum::is_batch() const { return channels_.empty() && line_count() > most_unnamed_lines; }

std::vector<Peak> Spectrum::peaks_of(Extent index, const PeakChoice& choice) const {
  std::vector<Peak> peaks = find_peaks(line(index), choice);
  for (Peak& peak : peaks) peak.amplitude *= scale_;
  return peaks;
}

/// Colours and frames share their peaks, so the liveliest few stand for all.
std::vector<Peak> Spectrum::shared_peaks(const PeakChoice& choice) const {
  std::multimap<double, Extent, std::greater<>> liveliest;
  for (Extent index = 0; index < line_count(); ++index) {
    liveliest.emplace(line(index).largest(), index);
    if (std::ssize(liveliest) > most_unnamed_lines) liveliest.erase(--liveliest.end());
  }
  std::vector<Peak> all;
  for (const auto& entry : liveliest)
    std::ranges::copy(peaks_of(entry.second, choice), back_inserter(all));
  keep_strongest(all, all.size());
  std::vector<Peak> distinct;
  for (const Peak& peak : all) {
    const auto repeats = [&](const Peak& p) {
      return line(0).separation(p.frequency, peak.frequency) < 0.5;
    };
    if (distinct.size() < choice.count && std::ranges::none_of(distinct, repeats))
      distinct.push_back(peak);
  }
  return distinct;
}

std::vector<Peak> Spectrum::peaks_of_mean(const PeakChoice& choice) const {
  const Extent length = choice.lengths[0];
  const auto mean = mean_of_lines(Taper::hann);
  // As the root of a one-sided power.
  const auto level = [&](Extent k) {
    return mean(k) * scale_ * (is_one_sided() && 2 * k % length != 0 ? std::numbers::sqrt2 : 1);
  };
  const WindowShape window(Window(line(0).interpolates(0) ? "hann" : "boxcar"), length, true);
  auto peaks = find_power_peaks(level, is_one_sided(), window,
                                noise_floor(result_.array.precision()), choice);
  for (Peak& peak : peaks) {
    if (is_one_sided() && 2 * peak.frequency[0] != length) peak.amplitude *= std::numbers::sqrt2;
  }
  return peaks;
}

Answers Spectrum::answers(const Questions& questions) const {
  Answers answers{{questions, result_.input, axes_, line(0).lengths}};
  const PeakChoice& choice = answers.choice;
  if (axes_.size() > 1) {
    answers.channels.push_back({{"signal"}, shared_peaks(choice)});
    return answers;
  }
  const auto bands = questions.bands(result_.input.sampling, choice.whole);
  for (const Trace& trace : traces()) {
    const Extent index = std::ssize(answers.channels);
    ChannelAnswers& found = answers.channels.emplace_back(ChannelAnswers{
        trace.channel, is_batch() ? peaks_of_mean(choice) : peaks_of(index, choice)});
    Trace powers = trace;
    powers.at = [&, length = choice.lengths[0]](Extent i) {
      const Extent k = is_one_sided() ? i : i - (length / 2);
      const double amplitude = k == 0 ? 0 : trace.at(i);
      return amplitude * amplitude * (is_one_sided() && 2 * k != length ? 0.5 : 1);
    };
    found.bands = band_powers(powers, bands);
    if (questions.distortion && !found.peaks.empty()) {
      found.distortion = measure_distortion(line(index), found.peaks[0].frequency[0], choice);
    }
  }
  return answers;
}

std::function<double(Extent)> Spectrum::mean_of_lines(Taper taper) const {
  std::vector<double> mean(result_.array.shape()[axes_.front()]);
  const double weight = 1 / std::sqrt(line_count());
  for (Extent index = 0; index < line_count(); ++index) {
    const Dft dft = line(index);
    for (Bin bin{0}; bin[0] < std::ssize(mean); ++bin[0]) {
      const double value = taper == Taper::hann
                               ? std::abs(dft.at(bin, taper))
                               : dft.array.magnitude(dft.first + (bin[0] * dft.strides[0]));
      mean[bin[0]] = std::hypot(mean[bin[0]], weight * value);
    }
  }
  return [shared = std::make_shared<std::vector<double>>(std::move(mean))](Extent k) {
    return (*shared)[k];
  };
}

Trace Spectrum::mean_of_rings() const {
  const auto& shape = result_.array.shape();
  const Dft dft = line(0);
  // Rings are as wide as the narrowest bin, and end with the last one that is whole.
  double width = INFINITY;
  double nyquist = INFINITY;
  std::vector<double> steps;
  for (const int axis : axes_) {
    width = std::min(width, steps.emplace_back(step(axis)));
    nyquist = std::min(nyquist, result_.input.rate_along(axis) / 2);
  }
  const Extent rings = static_cast<Extent>((nyquist / width) + 1e-9) + 1;
  const bool is_halved = result_.problem.kind() == Kind::r2c;
  const auto sums = std::make_shared<std::vector<std::pair<double, double>>>(rings);
  for (Extent element = 0; element < result_.array.size(); ++element) {
    double square = 0;
    Extent index = 0;
    for (std::size_t i = 0; i < axes_.size(); ++i) {
      index = element / dft.strides[i] % shape[axes_[i]];
      const double radius = std::min(index, dft.lengths[i] - index) * steps[i] / width;
      square += radius * radius;
    }
    if (const Extent ring = std::lround(std::sqrt(square)); ring < rings) {
      const bool has_mirror = is_halved && 2 * index % dft.lengths.back() != 0;
      auto& [norm, count] = (*sums)[ring];
      norm = std::hypot(norm, amplitude(element) * (has_mirror ? std::numbers::sqrt2 : 1));
      count += has_mirror ? 2 : 1;
    }
  }
  return {{"root mean square over all directions"}, 0, width, rings, [sums](Extent i) {
            return (*sums)[i].first / std::sqrt(std::max((*sums)[i].second, 1.0));
          }};
}

Trace Spectrum::waveform(Extent index) const {
  return {
      name_of(index), 0, 1 / result_.input.sampling.rate, result_.array.shape()[axes_.front()],
      [dft = line(index)](Extent i) { return dft.array.real(dft.first + (i * dft.strides[0])); }};
}

}  // namespace wingbeat::cli

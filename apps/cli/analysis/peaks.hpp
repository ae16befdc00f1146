#pragma once

#include <cmath>
#include <functional>
#include <vector>

#include <wingbeat/window.hpp>

#include "cli/analysis/sinusoids.hpp"
#include "cli/arguments/questions.hpp"

namespace wingbeat::cli {

struct Peak {
  /// In bins, from -length / 2 to length / 2.
  Frequency frequency;
  double amplitude = 0;
  /// The ratio of the amplitude to the median of the bins around it, if that was asked for.
  double prominence = 0;
};

/// Which peaks of a DFT to list.
struct PeakChoice {
  PeakChoice(const Questions& questions, const formats::Description& input,
             const std::vector<int>& axes, std::vector<Extent> dft_lengths);

  /// In cycles for each unit of the sampling.
  double cycles(const Frequency& frequency, std::size_t axis) const {
    return frequency[axis] * rates[axis] / static_cast<double>(lengths[axis]);
  }
  /// Whether a frequency lies in the range, or within `margin` bins of it. Over several axes, the
  /// range is one of distances from 0.
  bool admits(const Frequency& frequency, double margin = 1e-6) const;

  /// A tone this many bins outside the range is still measured, for what it leaks into it.
  static constexpr double leaking_margin = 32;

  std::size_t count;
  double prominence;
  std::vector<Extent> lengths;
  std::vector<double> rates;
  /// Negative frequencies are told from positive ones.
  bool is_signed;
  /// All the frequencies of the DFT, and those that were asked for.
  Range whole;
  Range range;
};

/// The bins from which a peak's median is taken: 32 on each side, spread over a quarter of its
/// frequency where that is more, since a broad peak grows with the record.
std::vector<Extent> neighbours_of(Extent bin, Extent length);

/// The share of the largest bin under which a bin holds only rounding error.
inline double noise_floor(Precision precision) {
  return precision == Precision::f32 ? 1e-6 : 1e-13;
}

/// Whether a maximum is a peak, and no ripple, as seen on one side: the mean power from it outwards
/// must fall to `share` of its own before anything higher comes. `level(distance)` is a magnitude.
/// Sidelobes have a mean of about half their peaks, wherever the signal starts and stops.
template <class Profile>
bool stands_clear(const Profile& level, Extent reach, double share) {
  const double peak = level(0);
  double power = 1;
  for (Extent distance = 1, step = 1; distance <= reach; step = 1 + (distance / 32)) {
    const double ratio = level(distance) / peak;
    if (!(ratio <= 1 + 1e-9)) return false;
    power += step * ratio * ratio;
    if (power < share * (distance + 1)) return true;
    distance += step;
  }
  return true;
}

/// Puts the strongest first, and keeps `count`.
void keep_strongest(std::vector<Peak>& peaks, std::size_t count);

/// The strongest sinusoids of an unwindowed DFT, in the units of its array. Frequency 0 and drift
/// are left out.
std::vector<Peak> find_peaks(Dft dft, const PeakChoice& choice);

/// What a window makes of a tone and of a trend, in segments of `length` samples.
class WindowShape {
 public:
  WindowShape(const Window& window, Extent length, bool removes_mean);

  Extent length() const { return length_; }
  /// The share of a phasor's amplitude that shows in a bin.
  double tone(double frequency, Extent bin) const;
  /// The magnitude of a straight line in a bin, on a scale of its own.
  double ramp(Extent bin) const;

 private:
  /// The window's DFT, taken about its middle so that it is real.
  double kernel(double distance) const;

  Extent length_;
  bool removes_mean_;
  std::vector<double> weights_;
  std::vector<double> table_;
  double tail_ = 0;
};

/// The peaks of a mean of powers, where the phases are lost. `level(bin)` is the root of a power,
/// and `floor` a `noise_floor`.
std::vector<Peak> find_power_peaks(const std::function<double(Extent bin)>& level, bool is_real,
                                   const WindowShape& window, double floor,
                                   const PeakChoice& choice);

}  // namespace wingbeat::cli

#pragma once

// What is read from a spectrum: its peaks, the power in bands, and the purity of a tone.

#include <functional>
#include <optional>
#include <vector>

#include "cli/analysis/peaks.hpp"

namespace wingbeat::cli {

/// A line to draw: values at evenly spaced places. They are read where they lie, not copied.
struct Trace {
  formats::Channel channel;
  double start = 0;
  double step = 1;
  Extent size = 0;
  std::function<double(Extent index)> at = {};

  double place(Extent index) const { return start + (static_cast<double>(index) * step); }
  /// The points in a range, and at least one.
  Trace within(Range range) const;
};

/// What a spectrum measures. `density` is power for each unit of frequency.
enum class Level { amplitude, power, density };

struct BandPower {
  Band band;
  /// A mean square, and its share of that of all frequencies.
  double power = 0;
  double share = 0;
};

/// `powers` has the mean square in each bin. A bin on a band's edge is shared out by its width.
std::vector<BandPower> band_powers(const Trace& powers, const std::vector<Band>& bands);

/// Ratios of powers, in decibels.
struct Distortion {
  double thd = 0;
  double snr = 0;
  double sinad = 0;
};

/// Fits the real tone near `frequency` with its harmonics, and takes what is left for noise, as
/// IEEE Std 1241 does. Only what `choice` admits counts. Nothing for a tone of under two cycles.
std::optional<Distortion> measure_distortion(Dft dft, double frequency, const PeakChoice& choice);

struct ChannelAnswers {
  formats::Channel channel;
  std::vector<Peak> peaks;
  std::vector<BandPower> bands = {};
  /// Of the first peak.
  std::optional<Distortion> distortion = {};
};

struct Answers {
  /// Its lengths are those of the DFT whose bins the peaks count.
  PeakChoice choice;
  /// For a power or a density, the peaks' amplitudes are its square root.
  Level level = Level::amplitude;
  std::vector<ChannelAnswers> channels = {};
  /// The radial average.
  std::optional<Trace> rings = {};
};

}  // namespace wingbeat::cli

// Peaks of a mean power. The three bins at a maximum are matched with the window's own response,
// which gives a tone's place between them, what it lost by not lying on one, and what it leaks.

#include <algorithm>
#include <map>
#include <numbers>

#include <wingbeat/plan.hpp>

#include "cli/analysis/peaks.hpp"

namespace wingbeat::cli {
namespace {

/// The search in one line of powers.
class PowerSearch {
 public:
  PowerSearch(const std::function<double(Extent)>& level, bool is_real, const WindowShape& window,
              const PeakChoice& choice)
      : level_(level),
        is_real_(is_real),
        window_(window),
        choice_(choice),
        length_(window.length()) {}

  std::vector<Peak> run(double floor) {
    constexpr std::size_t most_candidates = 512;
    const Extent bins = is_real_ ? (length_ / 2) + 1 : length_;
    double least = 0;
    for (Extent bin = 0; bin < bins; ++bin) least = std::max(least, floor * level_(bin));
    rounding_ = least / 100;
    std::multimap<double, Extent, std::greater<>> maxima;
    for (Extent bin = 1; bin < bins; ++bin) {
      const double top = at(bin);
      if (top <= least || top <= at(bin - 1) || top < at(bin + 1)) continue;
      if (choice_.prominence > 0 && 2 * top < choice_.prominence * median_around(bin)) continue;
      if (!choice_.admits({static_cast<double>(bin)}, PeakChoice::leaking_margin)) continue;
      maxima.emplace(top, bin);
      if (maxima.size() > most_candidates) least = maxima.extract(--maxima.end()).key();
    }
    std::vector<Peak> peaks;
    for (const auto& [top, bin] : maxima) {
      if (peaks.size() == choice_.count && top < 0.4 * peaks.back().amplitude) break;
      // Between two bins, the leakage of others can decide which is the higher.
      const Extent centre =
          std::ranges::max({bin, bin - 1, bin + 1}, {}, [&](Extent k) { return unexplained(k); });
      const auto is_clear = [&](int side) {
        const auto along = [&](Extent distance) { return unexplained(centre + (side * distance)); };
        return stands_clear(along, length_ / 2, 0.35);
      };
      if (unexplained(bin) > 0.1 * top && at(centre) > 0.8 * top && is_clear(-1) && is_clear(1))
        measure(bin, peaks);
      keep_strongest(peaks, choice_.count);
    }
    return peaks;
  }

 private:
  /// A one-sided power has the negative frequencies added in.
  double sides(double bin) const {
    return is_real_ && std::fmod(2 * bin, length_) != 0 ? std::numbers::sqrt2 : 1;
  }

  double at(Extent bin) const {
    bin = (bin + length_) % length_;
    return level_(is_real_ ? std::min(bin, length_ - bin) : bin) / sides(bin);
  }

  double median_around(Extent bin) const {
    std::vector<double> levels;
    for (const Extent k : neighbours_of(bin, length_)) levels.push_back(at(k));
    return std::max(formats::median_of(std::move(levels)), rounding_);
  }

  /// Of a unit tone. Over many segments, the power of its mirror image adds to its own.
  double response(double frequency, Extent bin) const {
    return std::hypot(window_.tone(frequency, bin),
                      sides(frequency) > 1 ? window_.tone(-frequency, bin) : 0);
  }

  /// What exceeds the most that the known tones could leak into a bin.
  double unexplained(Extent bin) const {
    double rest = at(bin);
    for (const auto& [frequency, amplitude, prominence] : tones_) {
      const double f = frequency[0];
      rest -= amplitude * (std::max(window_.tone(f - 0.02, bin), window_.tone(f + 0.02, bin)) +
                           (sides(f) > 1 ? window_.tone(-f, bin) : 0));
    }
    return std::max(rest, 0.0);
  }

  void measure(Extent bin, std::vector<Peak>& peaks) {
    const auto own = [&](Extent k) {
      double share = 1;
      for (const Peak& tone : tones_) {
        share -= std::pow(tone.amplitude * response(tone.frequency[0], k) / at(k), 2);
      }
      return share > 0 ? at(k) * std::sqrt(share) : 0;
    };
    const double top = own(bin);
    const double below = own(bin - 1) / top;
    const double above = own(bin + 1) / top;
    const auto misfit_of = [&](const auto& shape) {
      return std::hypot(below - (shape(bin - 1) / shape(bin)),
                        above - (shape(bin + 1) / shape(bin)));
    };
    const auto misfit = [&](double f) {
      return misfit_of([&](Extent k) { return response(f, k); });
    };
    double frequency = bin;
    for (const double step : {0.1, 0.01, 0.001}) {
      const double centre = frequency;
      for (int i = -6; i <= 6 && length_ > 3; ++i) {
        if (misfit(centre + (i * step)) < misfit(frequency)) frequency = centre + (i * step);
      }
    }
    const bool is_tone = misfit(frequency) < 0.25;
    if (misfit(bin) < ((is_tone ? 1.5 : 1) * misfit(frequency)) + 0.003) frequency = bin;
    // A trend has a maximum beside bin 0, and so has any drift.
    const Extent cycles = std::min(bin, length_ - bin);
    if (cycles < 4 && length_ > 8) {
      const double as_trend = misfit_of([&](Extent k) { return window_.ramp(k); });
      if (as_trend < std::min(misfit(frequency) + 0.02, 0.25) || (cycles == 1 && !is_tone)) return;
    }
    const double amplitude = is_tone ? top / response(frequency, bin) : top;
    if (misfit(frequency) < 0.03) tones_.push_back({{frequency}, amplitude});
    if (2 * frequency >= length_) frequency = is_real_ ? length_ - frequency : frequency - length_;
    const Peak peak{{frequency}, amplitude * sides(frequency), amplitude / median_around(bin)};
    if (choice_.admits(peak.frequency) && peak.prominence >= choice_.prominence) {
      peaks.push_back(peak);
    }
  }

  const std::function<double(Extent)>& level_;
  bool is_real_;
  const WindowShape& window_;
  const PeakChoice& choice_;
  Extent length_;
  /// The level of rounding errors.
  double rounding_ = 0;
  /// The peaks that have a steady tone's shape, with the amplitude of one side.
  std::vector<Peak> tones_;
};

/// In bins, a window's shape hardly depends on its length.
constexpr Extent most_weights = 256;
constexpr int steps_in_bin = 64;

}  // namespace

WindowShape::WindowShape(const Window& window, Extent length, bool removes_mean)
    : length_(length),
      removes_mean_(removes_mean),
      weights_(window.weights(std::min(length, most_weights))) {
  std::vector<double> padded = weights_;
  padded.resize(weights_.size() * steps_in_bin);
  std::vector<Complex> bins((padded.size() / 2) + 1);
  Plan(Problem::r2c<double>({std::ssize(padded)})).execute(padded, bins);
  for (std::size_t i = 0; i < bins.size(); ++i) {
    const Complex value = bins[i] / bins[0] * std::polar(1.0, std::numbers::pi * i / steps_in_bin);
    table_.push_back(std::copysign(std::abs(value), value.real()));
    if (8 * i > 7 * bins.size()) tail_ = std::max(tail_, std::abs(value));
  }
}

double WindowShape::tone(double frequency, Extent bin) const {
  const double angle = std::numbers::pi * std::remainder(frequency, length_);
  const double mean = removes_mean_ && angle != 0 ? std::sin(angle) / angle : 0;
  return std::abs(kernel(bin - frequency) - (mean * kernel(bin)));
}

double WindowShape::kernel(double distance) const {
  const double place = std::abs(std::remainder(distance, length_)) * steps_in_bin;
  const auto end = static_cast<double>(table_.size() - 1);
  if (place > end) return tail_ * end / place;
  const double before = std::min(std::floor(place), end - 1);
  const auto i = static_cast<std::size_t>(before);
  return std::lerp(table_[i], table_[i + 1], place - before);
}

double WindowShape::ramp(Extent bin) const {
  const auto count = static_cast<double>(weights_.size());
  const double angle = 2 * std::numbers::pi * std::remainder(bin, length_) / count;
  Complex sum = 0;
  for (std::size_t i = 0; i < weights_.size(); ++i) {
    sum += weights_[i] * (i - ((count - 1) / 2)) * std::polar(1.0, angle * i);
  }
  return std::abs(sum);
}

std::vector<Peak> find_power_peaks(const std::function<double(Extent bin)>& level, bool is_real,
                                   const WindowShape& window, double floor,
                                   const PeakChoice& choice) {
  return PowerSearch(level, is_real, window, choice).run(floor);
}

}  // namespace wingbeat::cli

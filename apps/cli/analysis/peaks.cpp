// Takes the strongest maximum, fits a sinusoid to it under a Hann window, subtracts that, and looks
// again: CLEAN (Hogbom 1974), with neighbours fitted together as in RELAX (Li and Stoica 1996). A
// maximum that no steady sinusoid explains stays in the spectrum, and is measured at its top.

#include "cli/analysis/peaks.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <unordered_map>
#include <utility>

#include "cli/analysis/steady_tones.hpp"

namespace wingbeat::cli {
namespace {

class PeakSearch {
 public:
  PeakSearch(const Dft& dft, const PeakChoice& choice)
      : dft_(dft),
        choice_(choice),
        most_candidates_(std::max<std::size_t>(64, 3 * choice.count)),
        zero_(dft.lengths.size()),
        floor_(noise_floor(dft.array.precision())) {}

  std::vector<Peak> run() {
    dft_.for_each_bin([&](Bin& bin) { consider(bin); });
    if (candidates_.size() == most_candidates_) noise_ = candidates_.begin()->first;
    look_again(zero_);
    // A tone that lies between two bins reads 0.64 of its amplitude in each.
    const double scalloping = std::pow(0.6, std::min<Extent>(std::ssize(zero_), 3));
    for (std::size_t tries = 0; tries < most_candidates_ && !candidates_.empty(); ++tries) {
      const auto strongest = candidates_.extract(std::prev(candidates_.end()));
      std::vector<Peak> settled = peaks();
      std::erase_if(settled, [&](const Peak& peak) {
        return scalloping * peak.amplitude <= (dft_.is_real ? 2 : 1) * strongest.key();
      });
      if (settled.size() >= choice_.count && chosen(settled).size() >= choice_.count) break;
      examine(strongest.mapped());
    }
    std::vector<Peak> found = chosen(peaks(true));
    for (Peak& peak : found) {
      peak.amplitude *= dft_.unit;
      fold(peak.frequency);
    }
    keep_strongest(found, choice_.count);
    return found;
  }

 private:
  /// The most tones that are added in one fit, and the most such fits that may come to nothing.
  static constexpr int most_added = 6;
  static constexpr int most_failures = 4;

  double level(Bin& bin, Taper taper) const {
    if (model_.empty()) return std::sqrt(std::norm(dft_.at(bin, taper)));
    const auto [known, is_new] =
        levels_.try_emplace((2 * dft_.index_of(bin)) + (taper == Taper::hann ? 1 : 0));
    if (is_new) known->second = std::sqrt(std::norm(residual(dft_, model_, bin, taper)));
    return known->second;
  }

  /// Of the windowed bins along each axis, less the known tones.
  double median_around(Bin bin) const {
    std::vector<double> levels;
    for (std::size_t axis = 0; axis < bin.size(); ++axis) {
      const Extent centre = bin[axis];
      for (const Extent neighbour : neighbours_of(centre, dft_.lengths[axis])) {
        bin[axis] = neighbour;
        levels.push_back(level(bin, Taper::hann));
      }
      bin[axis] = centre;
    }
    return std::max(formats::median_of(std::move(levels)), floor_ / 100);
  }

  /// Those that the user asked for, with their prominence.
  std::vector<Peak> chosen(std::vector<Peak> peaks) const {
    std::erase_if(peaks, [&](const Peak& peak) { return !choice_.admits(peak.frequency); });
    if (choice_.prominence == 0) return peaks;
    for (Peak& peak : peaks) {
      peak.prominence =
          peak.amplitude / (dft_.is_real ? 2 : 1) / median_around(nearest_bin(peak.frequency));
    }
    std::erase_if(peaks, [&](const Peak& peak) { return peak.prominence < choice_.prominence; });
    return peaks;
  }

  /// A quick test, which most bins fail.
  bool is_maximum(Bin& bin, Taper taper, double height) const {
    for (std::size_t move = 0; move < 2 * bin.size(); ++move) {
      const Extent start = std::exchange(bin[move / 2], bin[move / 2] + (move % 2 == 0 ? 1 : -1));
      const bool is_lower = dft_.interpolates(move / 2) && level(bin, taper) > height * (1 + 1e-9);
      bin[move / 2] = start;
      if (is_lower) return false;
    }
    return true;
  }

  /// Whether a bin stands clear on all sides. With `listed`, those count as higher ground.
  bool is_peak(Bin& bin, Taper taper, const std::vector<Peak>& listed = {}) const {
    for (std::size_t move = 0; move < 2 * bin.size(); ++move) {
      const std::size_t axis = move / 2;
      const auto along = [&](Extent distance) {
        const Extent start = bin[axis];
        bin[axis] += move % 2 == 0 ? distance : -distance;
        const bool meets = std::ranges::any_of(listed, [&](const Peak& peak) {
          return dft_.separation(frequency_of(bin), peak.frequency) < 1.5 + (distance / 32.0);
        });
        const double value = meets ? NAN : level(bin, taper);
        bin[axis] = start;
        return value;
      };
      if (dft_.interpolates(axis) && !stands_clear(along, dft_.lengths[axis] / 2, 0.25)) {
        return false;
      }
    }
    return true;
  }

  /// Keeps a bin if it is a peak, or if it is one once a window has lowered the leakage around it.
  void consider(Bin& bin) {
    const double least =
        candidates_.size() < most_candidates_ ? floor_ : candidates_.begin()->first;
    double strength = level(bin, Taper::none);
    if (strength <= least || !choice_.admits(frequency_of(bin), PeakChoice::leaking_margin)) return;
    if (!is_maximum(bin, Taper::none, strength) || !is_peak(bin, Taper::none)) {
      const double windowed = level(bin, Taper::hann);
      if (windowed <= least || !is_maximum(bin, Taper::hann, windowed) ||
          !is_peak(bin, Taper::hann))
        return;
      strength = std::min(strength, windowed);
    }
    if (choice_.prominence > 0 && 2 * strength < choice_.prominence * median_around(bin)) return;
    std::erase_if(candidates_, [&](const auto& entry) { return entry.second == bin; });
    candidates_.emplace(strength, bin);
    if (candidates_.size() > most_candidates_) candidates_.erase(candidates_.begin());
  }

  /// Drops the humps that tones now explain, fits the trend afresh, and looks for what a
  /// subtraction has uncovered, within `reach` bins on a line.
  void look_again(const Frequency& centre, int reach = 48) {
    std::erase_if(model_, [](const Sinusoid& part) { return part.kind == Sinusoid::Kind::trend; });
    std::erase_if(humps_, [&](const Peak& hump) {
      return std::ranges::any_of(model_, [&](const Sinusoid& part) {
        return dft_.separation(part.frequency, hump.frequency) < 1;
      });
    });
    const int rank = static_cast<int>(zero_.size());
    Sinusoids trend;
    for (int axis = -1; axis < rank; ++axis) {
      if (axis < 0 || dft_.interpolates(axis))
        trend.push_back({Sinusoid::Kind::trend, zero_, 0, axis});
    }
    fit(dft_, trend, model_, dft_.around({nearest_bin(zero_)}, 2));
    model_.insert(model_.end(), trend.begin(), trend.end());
    levels_.clear();
    const int steps = std::max(reach / (rank * rank), 2);
    for (Bin& bin : dft_.around({nearest_bin(centre)}, steps)) consider(bin);
  }

  /// Moves to the top of the nearest maximum. False if that is not near, or is only a ripple.
  bool climb(Bin& bin, Taper taper) const {
    Bin top = bin;
    for (Bin& next : dft_.around({bin}, 1)) {
      if (level(next, taper) > level(top, taper)) top = next;
    }
    if (level(top, taper) <= floor_ || !is_peak(top, taper)) return false;
    bin = top;
    return true;
  }

  void examine(Bin bin) {
    if (take_on_bin(bin, 1e-5)) return;
    const Taper taper = climb(bin, Taper::none) ? Taper::none : Taper::hann;
    if (taper == Taper::hann && !climb(bin, taper)) return;
    const Frequency seed = frequency_of(bin);
    const auto is_seed = [&](const Frequency& other) { return dft_.separation(seed, other) == 0; };
    if (is_seed(zero_) || std::ranges::any_of(tried_, is_seed)) return;
    tried_.push_back(seed);
    // Noise would use up the time.
    const bool is_faint = level(bin, Taper::none) < 3 * noise_;
    const int most = failures_ < most_failures ? (is_faint ? 1 : most_added) : (is_faint ? 0 : 1);
    const std::optional<Frequency> unsteady = add_steady_tones(dft_, model_, bin, most);
    if (!unsteady) {
      tried_.clear();
      look_again(seed);
      return;
    }
    if (take_on_bin(bin, 0.05)) return;
    ++failures_;
    const bool is_drift =
        dft_.distance(seed, zero_) <= 2 && dft_.distance(*unsteady, zero_) < least_cycles;
    if (!is_drift && is_peak(bin, taper, peaks())) {
      humps_.push_back(top_of(bin, taper));
    }
  }

  /// A tone on a bin leaks nothing, and needs no fit. `leakage` is the share that counts as
  /// nothing.
  bool take_on_bin(Bin bin, double leakage) {
    const Frequency frequency = frequency_of(bin);
    const Complex value = dft_.at(bin, Taper::none);
    const auto near = dft_.around({bin}, 1);
    const auto leaks = [&](Bin next) {
      return std::abs(dft_.at(next, Taper::none)) > leakage * std::abs(value);
    };
    const auto is_here = [&](const Peak& peak) {
      return dft_.separation(frequency, peak.frequency) < 0.5;
    };
    if (std::abs(value) <= floor_ || std::any_of(near.begin() + 1, near.end(), leaks) ||
        std::ranges::any_of(peaks(), is_here)) {
      return false;
    }
    Sinusoid part{Sinusoid::Kind::on_bin, frequency, 1};
    part.amplitude = value / part.response(dft_, bin, Taper::none);
    model_.push_back(part);
    look_again(frequency, 8);
    return true;
  }

  /// The top of a maximum, to a twentieth of a bin, by interpolating the DFT along each axis.
  Peak top_of(const Bin& bin, Taper taper) const {
    Bin at = bin;
    const double height = level(at, taper);
    Peak peak{frequency_of(bin), height};
    for (std::size_t axis = 0; axis < bin.size(); ++axis) {
      if (!dft_.interpolates(axis)) continue;
      std::vector<Complex> near(std::min<Extent>(dft_.lengths[axis], 65));
      const Extent first = -(std::ssize(near) / 2);
      for (Extent i = 0; i < std::ssize(near); ++i) {
        at[axis] = bin[axis] + first + i;
        // Cut off sharply, the sum would take in a strong peak that lies at its end.
        const double fade =
            std::ssize(near) < dft_.lengths[axis] ? std::pow((first + i) / 33.0, 2) : 0;
        near[i] = (1 - fade) * residual(dft_, model_, at, taper);
      }
      at[axis] = bin[axis];
      double top = height;
      for (const double step : {0.05, -0.05}) {
        for (int steps = 1; steps <= 10; ++steps) {
          Complex sum = 0;
          for (Extent i = 0; i < std::ssize(near); ++i) {
            sum += near[i] * std::conj(dirichlet(steps * step, first + i, dft_.lengths[axis]));
          }
          if (std::abs(sum) <= top) break;
          top = std::abs(sum);
          peak.frequency[axis] = bin[axis] + (steps * step);
        }
      }
      peak.amplitude *= top / height;
    }
    if (dft_.is_real && dft_.distance(peak.frequency, peak.frequency, -1) > 0.5)
      peak.amplitude *= 2;
    return peak;
  }

  /// All that is found so far. If `rounded`, a tone within its error of a bin is put on it.
  std::vector<Peak> peaks(bool rounded = false) const {
    std::vector<Peak> all = humps_;
    for (const Sinusoid& part : model_) {
      if (part.kind == Sinusoid::Kind::trend) continue;
      all.push_back({part.frequency, (dft_.is_real ? 2 : 1) * std::abs(part.amplitude)});
      if (!rounded) continue;
      double error = 1e-7;
      for (Bin& bin : dft_.around({nearest_bin(part.frequency)}, 2)) {
        error = std::max(error, 3 * level(bin, Taper::hann) / std::abs(part.amplitude));
      }
      for (double& f : all.back().frequency) {
        if (std::abs(f - std::round(f)) < std::min(error, 0.01)) f = std::round(f);
      }
    }
    return all;
  }

  /// Of a frequency and its mirror image, the one whose last part is positive.
  void fold(Frequency& frequency) const {
    double sign = dft_.is_real ? 0 : 1;
    for (auto axis = std::ssize(frequency) - 1; axis >= 0; --axis) {
      const double length = dft_.lengths[axis];
      double& f = frequency[axis];
      f = std::remainder(f, length);
      if (2 * std::abs(f) == length) {
        f = (dft_.is_real ? length : -length) / 2;
        continue;
      }
      if (sign == 0 && std::abs(f) > 0.1) sign = f < 0 ? -1 : 1;
      f = (sign < 0 ? -f : f) + 0.0;
    }
  }

  const Dft& dft_;
  const PeakChoice& choice_;
  std::size_t most_candidates_;
  Frequency zero_;
  double floor_;
  /// The weakest of the strongest maxima, where there are many.
  double noise_ = 0;
  /// Maxima that are still to be examined, by their strength.
  std::multimap<double, Bin> candidates_;
  /// Those that were examined since the model last changed.
  std::vector<Frequency> tried_;
  /// What is subtracted: the steady tones, and then the mean and trend.
  Sinusoids model_;
  /// What the model leaves of the bins that were looked at, most of them many times.
  mutable std::unordered_map<Extent, double> levels_;
  /// Peaks that are not steady.
  std::vector<Peak> humps_;
  int failures_ = 0;
};

}  // namespace

PeakChoice::PeakChoice(const Questions& questions, const formats::Description& input,
                       const std::vector<int>& axes, std::vector<Extent> dft_lengths)
    : count(questions.peaks.value_or(5)),
      prominence(questions.prominence),
      lengths(std::move(dft_lengths)),
      is_signed(input.is_complex && axes.size() == 1) {
  for (const int axis : axes) rates.push_back(input.rate_along(axis));
  const double nyquist = std::ranges::min(rates) / 2;
  whole = {is_signed ? -nyquist : 0, nyquist};
  range = questions.range(input.sampling, whole);
}

bool PeakChoice::admits(const Frequency& frequency, double margin) const {
  if (std::isinf(range.low) && std::isinf(range.high)) return true;
  double place = 0;
  double slack = 0;
  for (std::size_t axis = 0; axis < frequency.size(); ++axis) {
    const double step = rates[axis] / static_cast<double>(lengths[axis]);
    double bins = std::remainder(frequency[axis], lengths[axis]);
    if (2 * bins == static_cast<double>(lengths[axis])) bins = -bins;
    place = is_signed ? bins * step : std::hypot(place, bins * step);
    slack = std::max(slack, margin * step);
  }
  return place >= range.low - slack && place <= range.high + slack;
}

std::vector<Extent> neighbours_of(Extent bin, Extent length) {
  const double stride = std::max(1.0, std::abs(std::remainder(bin, length)) / 128);
  const Extent reach = std::min<Extent>(32, length / 2);
  std::vector<Extent> bins;
  for (Extent i = -reach; i <= reach; ++i) bins.push_back(bin + std::lround(i * stride));
  return bins;
}

void keep_strongest(std::vector<Peak>& peaks, std::size_t count) {
  std::ranges::stable_sort(peaks, std::greater(), &Peak::amplitude);
  peaks.resize(std::min(peaks.size(), count));
}

std::vector<Peak> find_peaks(Dft dft, const PeakChoice& choice) {
  dft.unit = std::max(dft.largest(), dft.array.magnitude(dft.first));
  return dft.unit > 0 ? PeakSearch(dft, choice).run() : std::vector<Peak>{};
}

}  // namespace wingbeat::cli

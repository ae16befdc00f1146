#include "cli/analysis/answers.hpp"

#include <algorithm>
#include <cmath>

namespace wingbeat::cli {
namespace {

constexpr int highest_harmonic = 10;

/// The mean, the tone, and its harmonics wherever they are aliased to. Of those that fall on one
/// another, on the mean or on their own mirror images, the fit could not tell the parts.
Sinusoids fit_harmonics(const Dft& dft, double frequency) {
  using enum Sinusoid::Kind;
  Sinusoids parts{{trend, {0}}, {on_bin, {frequency}}};
  std::vector<int> orders{0, 1};
  for (int order = 2; order <= highest_harmonic; ++order) {
    const Frequency place{order * frequency};
    const auto is_there = [&](const Sinusoid& part) {
      return dft.separation(place, part.frequency) < 1;
    };
    if (dft.distance(place, place, -1) < 1 || std::ranges::any_of(parts, is_there)) continue;
    parts.push_back({on_bin, place});
    orders.push_back(order);
  }
  std::vector<Bin> bins;
  for (const Sinusoid& part : parts) bins.push_back(nearest_bin(part.frequency));
  bins = dft.around(bins, 3);
  // The harmonics follow the tone, whose frequency is free in every other round.
  for (int round = 0; round < 7; ++round) {
    parts[1].kind = round % 2 == 1 ? tone : on_bin;
    fit(dft, parts, {}, bins);
    for (std::size_t i = 2; i < parts.size(); ++i) {
      parts[i].frequency[0] = orders[i] * parts[1].frequency[0];
    }
  }
  return parts;
}

}  // namespace

Trace Trace::within(Range range) const {
  const auto index = [&](double position) {
    return static_cast<Extent>(std::clamp(position, 0.0, static_cast<double>(size - 1)));
  };
  const Extent first = index(std::ceil(((range.low - start) / step) - 1e-6));
  const Extent last = std::max(first, index(((range.high - start) / step) + 1e-6));
  if (first == 0 && last == size - 1) return *this;
  return {channel, place(first), step, last - first + 1,
          [whole = at, first](Extent i) { return whole(first + i); }};
}

std::vector<BandPower> band_powers(const Trace& powers, const std::vector<Band>& bands) {
  std::vector<BandPower> all;
  all.reserve(bands.size());
  for (const Band& band : bands) all.push_back({band});
  double total = 0;
  for (Extent i = 0; i < powers.size && !bands.empty(); ++i) {
    const double power = powers.at(i);
    const double low = powers.place(i) - (i > 0 ? powers.step / 2 : 0);
    const double high = powers.place(i) + (i == 0 || i + 1 < powers.size ? powers.step / 2 : 0);
    total += power;
    for (BandPower& sum : all) {
      const double inside = std::min(high, sum.band.range.high) - std::max(low, sum.band.range.low);
      if (inside > 0) sum.power += power * (inside / (high - low));
    }
  }
  for (BandPower& sum : all) sum.share = total > 0 ? sum.power / total : 0;
  return all;
}

std::optional<Distortion> measure_distortion(Dft dft, double frequency, const PeakChoice& choice) {
  const Extent length = dft.lengths[0];
  if (frequency < 2 || 2 * frequency > static_cast<double>(length - 2)) return std::nullopt;
  dft.unit = dft.largest();
  const Sinusoids parts = fit_harmonics(dft, frequency);
  // Nothing can be told from rounding under this.
  const double least = std::pow(noise_floor(dft.array.precision()) / 1000, 2);
  double harmonics = least;
  for (std::size_t i = 2; i < parts.size(); ++i) {
    if (choice.admits(parts[i].frequency)) harmonics += std::norm(parts[i].amplitude);
  }
  double noise = least;
  for (Bin bin{1}; 2 * bin[0] <= length; ++bin[0]) {
    if (!choice.admits(frequency_of(bin))) continue;
    noise += std::norm(residual(dft, parts, bin, Taper::none)) * (2 * bin[0] == length ? 0.5 : 1);
  }
  const auto under_tone = [&](double power) {
    return 10 * std::log10(std::norm(parts[1].amplitude) / power);
  };
  return Distortion{-under_tone(harmonics), under_tone(noise), under_tone(noise + harmonics)};
}

}  // namespace wingbeat::cli

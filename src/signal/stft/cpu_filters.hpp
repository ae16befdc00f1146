#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numbers>

#include "signal/stft/problem.hpp"

namespace wingbeat::signal {

/// The frames that the CPU takes at a time.
inline constexpr int frames_in_group = 16;

/// Replaces each value by its binary logarithm times `factor`.
inline void take_logarithms(double* values, Extent count, double factor) {
  for (Extent i = 0; i < count; ++i) values[i] = std::log2(values[i]) * factor;
}

/// The C library's would take longer than a short frame's transform. This one is vectorised: it is
/// the series of 2 artanh((m - 1) / (m + 1)), for a mantissa m within a factor of root 2 from 1.
inline void take_logarithms(float* __restrict values, Extent count, float factor) {
  std::uint32_t abnormal = 0;
  for (Extent i = 0; i < count; ++i) {
    abnormal |= std::bit_cast<std::uint32_t>(values[i]) - 0x800000U >= 0x7f000000U;
  }
  const auto by_series = [factor](float value) {
    const auto bits = std::bit_cast<std::int32_t>(value);
    const int exponent =
        (bits - std::bit_cast<std::int32_t>(std::numbers::sqrt2_v<float> / 2)) >> 23;
    const auto mantissa = std::bit_cast<float>(bits - exponent * (1 << 23));
    const float s = (mantissa - 1) / (mantissa + 1);
    const float t = s * s;
    const float half = s + s * t * (1 / 3.F + t * (1 / 5.F + t * (1 / 7.F + t * (1 / 9.F))));
    return (static_cast<float>(exponent) + half * (2 * std::numbers::log2e_v<float>)) * factor;
  };
  if (abnormal == 0) {
    for (Extent i = 0; i < count; ++i) values[i] = by_series(values[i]);
    return;
  }
  for (Extent i = 0; i < count; ++i) {
    const float value = values[i];
    values[i] = value > 0 && std::isnormal(value) ? by_series(value) : std::log2(value) * factor;
  }
}

/// The filters of a mel spectrogram, on a group of frames. Their sums are [filter][frame].
template <class T>
struct GroupFilters {
  const gpu::FrameGrid& grid;
  const gpu::StftNumbers& numbers;
  const T* weights;
  /// Those of the filters, and for a gradient then those of the bins.
  const gpu::FilterBand* bands;

  void find_bands(gpu::FilterBand* found, bool of_bins) const {
    const int bins = grid.bins();
    if (of_bins) std::fill_n(found + grid.filters, bins, gpu::FilterBand{});
    for (int filter = 0; filter < grid.filters; ++filter) {
      const T* row = weights + filter * bins;
      int end = bins;
      while (end > 0 && row[end - 1] == 0) --end;
      const auto first = static_cast<int>(std::find_if(row, row + end, std::identity()) - row);
      found[filter] = {first, end - first};
      for (int k = first; of_bins && k < end; ++k) {
        gpu::FilterBand& band = found[grid.filters + k];
        if (band.count == 0) band.first = filter;
        band.count = filter + 1 - band.first;
      }
    }
  }

  /// Writes a frame's magnitudes, each to the power.
  void raise(const T* __restrict spectrum, T* __restrict powers) const {
    const Extent bins = grid.bins();
    for (Extent k = 0; k < bins; ++k) {
      powers[k] = spectrum[2 * k] * spectrum[2 * k] + spectrum[2 * k + 1] * spectrum[2 * k + 1];
    }
    if (grid.exponent == 1) {
      for (Extent k = 0; k < bins; ++k) powers[k] = std::sqrt(powers[k]);
    } else if (grid.exponent == 0) {
      const auto half = static_cast<T>(numbers.power / 2);
      for (Extent k = 0; k < bins; ++k) powers[k] = std::pow(powers[k], half);
    }
  }

  /// From the powers as [frame][bin].
  void sum(const T* __restrict powers, T* __restrict sums) const {
    // As many sums as stay in registers share each weight.
    constexpr int at_once = 8;
    const Extent bins = grid.bins();
    for (int first = 0; first < frames_in_group; first += at_once, powers += at_once * bins) {
      for (int filter = 0; filter < grid.filters; ++filter) {
        const T* row = weights + filter * bins;
        T totals[at_once] = {};
        for (Extent k = bands[filter].first, end = k + bands[filter].count; k < end; ++k) {
          for (int lane = 0; lane < at_once; ++lane)
            totals[lane] += row[k] * powers[lane * bins + k];
        }
        std::copy_n(totals, at_once, sums + filter * frames_in_group + first);
      }
    }
  }

  /// Finishes the sums, and writes those of `count` frames. `output` is at the first of them.
  void write(T* __restrict sums, int count, T* __restrict output) const {
    const Extent all = Extent{grid.filters} * frames_in_group;
    const auto floor = static_cast<T>(numbers.floor);
    if (grid.has_floor) {
      for (Extent i = 0; i < all; ++i) sums[i] = sums[i] < floor ? floor : sums[i];
    }
    if (grid.has_log) take_logarithms(sums, all, static_cast<T>(numbers.log_factor));
    for (Extent i = 0; i < all; i += frames_in_group, output += grid.frames) {
      if (count == frames_in_group) std::copy_n(sums + i, frames_in_group, output);
      if (count < frames_in_group) std::copy_n(sums + i, count, output);
    }
  }

  /// Replaces the sums of `count` frames by their gradients, given those of the results.
  void find_slopes(T* sums, int count, const T* gradient) const {
    const auto floor = static_cast<T>(numbers.floor);
    const auto factor = static_cast<T>(numbers.log_factor * std::numbers::log2e);
    for (int filter = 0; filter < grid.filters; ++filter) {
      for (int i = 0; i < count; ++i) {
        const T slope = grid.has_log ? gradient[i] * factor / sums[i] : gradient[i];
        sums[i] = grid.has_floor && sums[i] < floor ? 0 : slope;
      }
      sums += frames_in_group;
      gradient += grid.frames;
    }
  }

  /// Replaces the spectra of `count` frames by their gradients.
  void differentiate(const T* slopes, const T* powers, int count, T* spectra) const {
    const Extent bins = grid.bins();
    const auto power = static_cast<T>(numbers.power);
    for (Extent k = 0; k < bins; ++k) {
      const auto [first, filters] = bands[grid.filters + k];
      T totals[frames_in_group] = {};
      for (int filter = first; filter < first + filters; ++filter) {
        const T weight = weights[filter * bins + k] * power;
#pragma omp simd
        for (int i = 0; i < frames_in_group; ++i) {
          totals[i] += weight * slopes[filter * frames_in_group + i];
        }
      }
      for (int i = 0; i < count; ++i) {
        T* bin = spectra + 2 * (i * bins + k);
        T factor = totals[i];
        if (grid.exponent != 2) {
          const T square = bin[0] * bin[0] + bin[1] * bin[1];
          factor = square == 0 ? 0 : powers[i * bins + k] / square * factor;
        }
        bin[0] *= factor;
        bin[1] *= factor;
      }
    }
  }
};

}  // namespace wingbeat::signal

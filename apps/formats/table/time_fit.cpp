#include "formats/table/time_fit.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "formats/array.hpp"
#include "formats/text.hpp"

namespace wingbeat::formats {
namespace {

/// How far apart the earliest and the latest start are that the rows call for, less their
/// rounding. It is a convex function of the step.
Time misfit(const std::vector<TimedRow>& rows, Time step) {
  Time latest = -std::numeric_limits<Time>::infinity();
  Time earliest = -latest;
  for (const TimedRow& row : rows) {
    const Time start = row.time - rows.front().time - (step * row.index);
    latest = std::max(latest, start - (row.resolution / 2));
    earliest = std::min(earliest, start + (row.resolution / 2));
  }
  return latest - earliest;
}

/// By how many steps each row is late.
std::vector<double> delays_of(const std::vector<TimedRow>& rows, Time step) {
  std::vector<double> delays;
  delays.reserve(rows.size());
  for (const TimedRow& row : rows) {
    delays.push_back(static_cast<double>(((row.time - rows.front().time) / step) - row.index));
  }
  return delays;
}

}  // namespace

double simplest_rate(double rate, const std::function<bool(double)>& fits) {
  for (int digits = 0; digits < 15; ++digits) {
    const auto rounded = [&](double value) {
      return to_double(text("{:.{}e}", value, digits)).value_or(value);
    };
    for (const double candidate : {rounded(rate), 1 / rounded(1 / rate)}) {
      if (fits(candidate)) return candidate;
    }
  }
  return rate;
}

Time best_step(const std::vector<TimedRow>& rows) {
  Time from = 0;
  Time to = 3 * (rows.back().time - rows.front().time) / rows.back().index;
  for (int i = 0; i < 80; ++i) {  // Ternary search.
    const Time third = (to - from) / 3;
    if (misfit(rows, from + third) < misfit(rows, to - third)) {
      to -= third;
    } else {
      from += third;
    }
  }
  return to;
}

bool is_rounded_from(const std::vector<TimedRow>& rows, Time step) {
  // The times passed through doubles, and a tie may be rounded either way.
  return misfit(rows, step) <= (1e-6L * std::abs(step)) + (1e-15L * std::abs(rows.back().time));
}

bool scatters_about(const std::vector<TimedRow>& rows, Time step) {
  constexpr double most_drift = 0.002;
  const Extent count = std::ssize(rows);
  if (count < 12) return false;
  // Compares the median delays of blocks of rows, which a few late rows do not move.
  const Extent blocks = std::clamp<Extent>(count / 16, 3, 16);
  const auto block_medians = [&](const std::vector<double>& values) {
    std::vector<double> medians;
    medians.reserve(blocks);
    for (Extent b = 0; b < blocks; ++b) {
      medians.push_back(median_of(
          {values.begin() + (b * count / blocks), values.begin() + ((b + 1) * count / blocks)}));
    }
    return medians;
  };
  auto delays = delays_of(rows, step);
  auto medians = block_medians(delays);
  const double drift = medians.back() - medians.front();
  const double rise = drift * static_cast<double>(blocks) / static_cast<double>(blocks - 1);
  for (Extent i = 0; i < count; ++i) {
    delays[i] -= rise * static_cast<double>(i) / static_cast<double>(count);
  }
  medians = block_medians(delays);
  const double usual = median_of(medians);
  std::vector<double> distances(count);
  for (Extent i = 0; i < count; ++i)
    distances[i] = std::abs(delays[i] - medians[i * blocks / count]);
  // Eight standard deviations, of one row and of a block's median.
  const double noise = 8 * 1.5 * median_of(distances);
  const double block_noise = noise / std::sqrt(static_cast<double>(count) / blocks);
  const auto [lowest, highest] = std::ranges::minmax_element(medians);
  // Rows lost near either end move no median, but leave the first rows early or the last late.
  return std::abs(drift) <= (most_drift * static_cast<double>(rows.back().index)) + block_noise &&
         *highest - *lowest <= 0.5 + block_noise && usual - delays.front() <= 0.5 + noise &&
         std::abs(delays.back() - usual) <= 0.5 + noise;
}

double scatter_of(const std::vector<TimedRow>& rows, Time step) {
  const auto delays = delays_of(rows, step);
  const auto count = static_cast<double>(delays.size());
  const double mean = std::accumulate(delays.begin(), delays.end(), 0.0) / count;
  double squares = 0;
  for (const double delay : delays) squares += (delay - mean) * (delay - mean);
  return std::sqrt(squares / count);
}

}  // namespace wingbeat::formats

#include "bench/common/statistics.hpp"

#include <algorithm>
#include <cmath>

namespace wingbeat::bench {

double quantile(std::vector<double> values, double fraction) {
  std::erase_if(values, [](double value) { return std::isnan(value); });
  if (values.empty()) return absent;
  std::sort(values.begin(), values.end());
  const double position = fraction * static_cast<double>(values.size() - 1);
  const double below = std::floor(position);
  const auto index = static_cast<std::size_t>(below);
  if (position == below) return values[index];
  return std::lerp(values[index], values[index + 1], position - below);
}

double median(const std::vector<double>& values) { return quantile(values, 0.5); }

double geometric_mean(const std::vector<double>& values) {
  double logs = 0;
  double count = 0;
  for (const double value : values) {
    if (value > 0) {
      logs += std::log(value);
      ++count;
    }
  }
  return count > 0 ? std::exp(logs / count) : absent;
}

double spread(const std::vector<double>& values) {
  return (quantile(values, 0.75) - quantile(values, 0.25)) / median(values);
}

}  // namespace wingbeat::bench

#pragma once

#include <limits>
#include <vector>

namespace wingbeat::bench {

/// A figure that was not measured.
inline constexpr double absent = std::numeric_limits<double>::quiet_NaN();

// Each of these leaves out absent values, and is absent where none is left.

/// Interpolated; 0 gives the least and 1 the greatest.
double quantile(std::vector<double> values, double fraction);
double median(const std::vector<double>& values);
/// Of the positive values.
double geometric_mean(const std::vector<double>& values);
/// The interquartile range over the median.
double spread(const std::vector<double>& values);

}  // namespace wingbeat::bench

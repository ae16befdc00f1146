#pragma once

// Whether times whose steps are uneven still come from even sampling: they may have been rounded,
// or taken when each sample arrived.

#include <functional>
#include <vector>

#include "formats/table/time_axis.hpp"

namespace wingbeat::formats {

struct TimedRow {
  Extent line = 0;
  /// Among the file's rows, and in the signal, which also has the absent ones.
  Extent index = -1;
  Extent position = -1;
  Time time = 0;
  /// The size of the time's last digit.
  Time resolution = 0;
};

/// The number with the fewest digits, or the inverse of one, near `rate` that passes the test.
double simplest_rate(double rate, const std::function<bool(double)>& fits);

/// The step of the even times that come nearest to these, within their digits.
Time best_step(const std::vector<TimedRow>& rows);
/// Whether even times with this step could have been rounded to these.
bool is_rounded_from(const std::vector<TimedRow>& rows, Time step);
/// Whether the times scatter about even ones with this step, with no lasting jump such as lost
/// rows leave. The two clocks may drift apart a little.
bool scatters_about(const std::vector<TimedRow>& rows, Time step);
/// The standard deviation, in steps, of the times from even ones.
double scatter_of(const std::vector<TimedRow>& rows, Time step);

}  // namespace wingbeat::formats

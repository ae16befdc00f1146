#pragma once

#include <optional>
#include <string>
#include <vector>

#include "formats/table/layout.hpp"

namespace wingbeat::formats {

/// Wide enough for microseconds since 1970.
using Time = long double;

/// One way to read the time of a row.
struct TimeAxis {
  enum class Form {
    number,
    /// A date, a time of day, or both.
    stamp,
    /// A date in steps of whole months, which are even only when counted as twelfths of a year.
    months,
    /// Columns of year, month and day, and perhaps of hour, minute and second.
    calendar,
  };

  Form form = Form::number;
  std::size_t column = 0;
  /// The time of day that goes with a date, or the finer parts that go with a year.
  std::vector<std::size_t> further_columns = {};
  int parts_of_year = 12;
  Marks marks = {};
  std::string order = "dmy";
  /// The times are multiplied by `scale` to be in `unit`, as `Sampling` names it.
  double scale = 1;
  std::string unit = "s";
  bool unit_is_known = true;
  /// The usual step in the first rows, before scaling.
  Time step = 0;

  /// Nothing where the row has no such time. `previous` lets a time of day pass midnight.
  std::optional<Time> read(const Cells& cells, std::optional<Time> previous) const;
};

struct TimeColumns {
  /// None; one; or two, for dates that can be read in either order.
  std::vector<TimeAxis> axes;
  /// For each column, whether it counts time or rows, and so is no channel.
  std::vector<bool> is_axis;
};

TimeColumns find_time_columns(const Layout& layout, const ReadOptions& options);

}  // namespace wingbeat::formats

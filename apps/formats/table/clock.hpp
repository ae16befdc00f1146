#pragma once

#include <optional>
#include <string>
#include <vector>

#include "formats/table/time_axis.hpp"

namespace wingbeat::formats {

/// Rows that the time column shows to be absent: `count` of them, from row `first` of the signal.
struct AbsentRows {
  Extent first;
  Extent count;
};

/// Checks, row by row, that a table is evenly sampled, and measures its rate.
class Clock {
 public:
  Clock(TimeAxis axis, std::string name, bool allows_gaps);

  /// After the first fault the clock takes no further notice of rows.
  void add(Extent line, const Cells& cells);
  /// Checks the whole for drift.
  void finish();

  /// Empty while all is well.
  const std::string& fault() const { return fault_; }
  Extent last_line() const { return last_.line; }
  const TimeAxis& axis() const { return axis_; }
  const std::vector<AbsentRows>& gaps() const { return gaps_; }
  Extent absent_rows() const { return absent_; }
  /// Nothing for a table of one row.
  std::optional<Sampling> sampling() const;
  std::vector<std::string> warnings() const;

 private:
  struct Mark {
    Extent line = 0;
    Extent row = -1;
    Time time = 0;
  };

  Time step() const;
  std::string span_text(Time span) const;
  void keep(const Mark& mark);

  TimeAxis axis_;
  std::string name_;
  bool allows_gaps_;
  /// A bounded number of rows, spread evenly from the first on.
  std::vector<Mark> marks_;
  Extent mark_distance_ = 1;
  Mark last_;
  std::vector<AbsentRows> gaps_;
  Extent absent_ = 0;
  /// The farthest that a time lies from its even place, in steps.
  Time jitter_ = 0;
  std::string fault_;
};

}  // namespace wingbeat::formats

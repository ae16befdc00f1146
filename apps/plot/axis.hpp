#pragma once

#include <limits>
#include <string>
#include <vector>

#include "plot/plot.hpp"

namespace wingbeat::plot {

/// Whether the value has a place on such an axis.
bool is_drawable(double value, Scale scale);

/// The least and the greatest drawable value.
struct DataRange {
  double low = std::numeric_limits<double>::infinity();
  double high = -std::numeric_limits<double>::infinity();

  void include(double value, Scale scale);
};

/// A minor tick has no text.
struct Tick {
  double value;
  std::string text;
};

/// An axis whose ends are settled.
class Ruler {
 public:
  /// An end that the axis leaves open lies past the data by `margin`, a part of the whole length.
  /// Throws std::invalid_argument where the given ends are the wrong way round.
  Ruler(const Axis& axis, DataRange data, double margin);

  /// 0 at the low end, and 1 at the high one.
  double position(double value) const;
  double value_at(double position) const;
  /// Round values, of which at most about `most` have text.
  std::vector<Tick> ticks(int most) const;

  const std::string& label() const { return label_; }
  Scale scale() const { return scale_; }

 private:
  double warp(double value) const;

  std::string label_;
  Scale scale_;
  /// As logarithms, on such an axis.
  double low_ = 0;
  double high_ = 1;
};

}  // namespace wingbeat::plot

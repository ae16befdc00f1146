#pragma once

#include <optional>
#include <string>

#include "cli/arguments/command.hpp"
#include "formats/source.hpp"

namespace wingbeat::cli {

/// A time or a frequency as it was typed. A bare number is in the unit of the file's sampling.
class Measure {
 public:
  /// The exponent of time. A time is such as `1.5`, `20ms`, `3days` or `1:30`, and a frequency such
  /// as `50`, `2.5k`, `100MHz` or `2/day`.
  enum Dimension { time = 1, frequency = -1 };

  Measure(Dimension dimension, const Flag& flag, std::string_view typed);
  /// Nothing where the flag was not given.
  static std::optional<Measure> given(Dimension dimension, const Arguments& arguments,
                                      const Flag& flag);

  double in_unit_of(const formats::Sampling& sampling) const;

 private:
  std::string spelling_;
  Dimension dimension_;
  double value_ = 0;
  /// The size of the unit of time that was named.
  std::optional<double> seconds_;
};

}  // namespace wingbeat::cli

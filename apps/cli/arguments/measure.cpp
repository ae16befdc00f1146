#include "cli/arguments/measure.hpp"

#include <cmath>

#include "formats/rate_names.hpp"

namespace wingbeat::cli {

Measure::Measure(Dimension dimension, const Flag& flag, std::string_view typed)
    : spelling_(text("--{} {}", flag.name, formats::quote(typed))), dimension_(dimension) {
  const auto end = typed.find_last_of("0123456789.") + 1;
  const std::string_view unit = formats::trim(typed.substr(end));
  const auto parts = formats::split(typed.substr(0, end), ':');
  for (const auto part : parts) value_ = (60 * value_) + formats::to_double(part).value_or(NAN);
  const bool is_bare = unit.empty() && parts.size() == 1;
  if (parts.size() > 1) {
    if (dimension == time && unit.empty()) seconds_ = 1;
  } else if (dimension == time) {
    seconds_ = formats::seconds_in_any(unit);
  } else if (unit.starts_with('/')) {
    seconds_ = formats::seconds_in_any(unit.substr(1));
  } else if (const auto hertz = formats::sampling_from(
                 "rate", 1,
                 formats::is_one_of(unit, "k K M G") ? text("{}Hz", unit) : std::string(unit));
             hertz && !is_bare) {
    value_ *= hertz->rate;
    seconds_ = 1;
  }
  if (std::isfinite(value_) && (is_bare || seconds_)) return;
  throw UsageError("{} is not {}", spelling_,
                   dimension == time ? "a time, such as 1.5, 20ms, 3days or 1:30"
                                     : "a frequency, such as 50, 2.5k, 100MHz or 2/day");
}

std::optional<Measure> Measure::given(Dimension dimension, const Arguments& arguments,
                                      const Flag& flag) {
  if (!arguments.has(flag)) return std::nullopt;
  return Measure(dimension, flag, arguments.string(flag));
}

double Measure::in_unit_of(const formats::Sampling& sampling) const {
  if (!seconds_) return value_;
  const auto unit = formats::seconds_in_any(sampling.unit);
  if (!unit) {
    formats::fail("{} needs a rate in a unit of time; give --rate, or a bare number", spelling_);
  }
  return value_ * std::pow(*seconds_ / *unit, int{dimension_});
}

}  // namespace wingbeat::cli

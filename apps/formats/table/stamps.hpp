#pragma once

#include <array>
#include <optional>
#include <string_view>

namespace wingbeat::formats {

struct Date {
  int year = 0;
  int month = 0;
  int day = 0;

  /// The days since 1970.
  long days() const;
};

/// A date, a time of day, or both.
struct Stamp {
  /// Year, month and day where `order_is_known`; else the three numbers as they are written.
  std::optional<std::array<int, 3>> fields;
  bool order_is_known = false;
  /// Since midnight, in UTC where the stamp has an offset.
  std::optional<double> seconds;

  /// `order` is dmy, mdy or ymd. Nothing where there is no such day.
  std::optional<Date> date(std::string_view order) const;
};

/// Reads ISO 8601, `31.12.2024 18:00`, `12/31/24 6:00 PM`, `31 Dec 2024`, `2024-12`, `2024Q4`,
/// `18:00:00.25` and their like.
std::optional<Stamp> parse_stamp(std::string_view cell);

}  // namespace wingbeat::formats

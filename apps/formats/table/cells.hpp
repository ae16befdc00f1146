#pragma once

// The fields of a line, and the numbers in them.

#include <optional>
#include <string_view>
#include <vector>

namespace wingbeat::formats {

using Cells = std::vector<std::string_view>;

/// Splits a line into cells, without their quotes and padding. A space as the separator stands
/// for any run of spaces and tabs.
void split_cells(std::string_view line, char separator, Cells& cells);

/// The cell of a column; empty where the row is too short.
inline std::string_view cell_at(const Cells& cells, std::size_t column) {
  return column < cells.size() ? cells[column] : std::string_view();
}

bool is_comment(std::string_view line);

/// `missing` is a word for an absent value, such as NA. `stamp` is a date or a time of day.
enum class CellKind { empty, missing, number, stamp, text };
CellKind kind_of(std::string_view cell);

/// A cell's value if the point is the decimal mark, and if the comma is. The other mark may group
/// digits in threes, so only a cell such as 1,234 has two values.
struct Readings {
  std::optional<double> with_point;
  std::optional<double> with_comma;

  bool is_number() const { return with_point || with_comma; }
  bool is_ambiguous() const { return with_point && with_comma && *with_point != *with_comma; }
};
Readings readings_of(std::string_view cell);

/// Which of the marks is taken as decimal in a cell that could be read both ways.
struct Marks {
  bool point = true;
  bool comma = false;
};

/// Nothing where the cell is no number, or is ambiguous and `marks` does not settle it.
std::optional<double> number_of(std::string_view cell, Marks marks);

}  // namespace wingbeat::formats

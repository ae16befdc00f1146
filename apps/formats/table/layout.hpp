#pragma once

// What the first rows of a table show of its form. Nothing here knows any one maker's lines.

#include <string>
#include <vector>

#include "formats/bytes/bytes.hpp"
#include "formats/source.hpp"
#include "formats/table/cells.hpp"

namespace wingbeat::formats {

/// A line that is not blank.
struct Row {
  Extent line = 0;
  std::string text;
  bool is_comment = false;
  std::vector<std::string> cells = {};
  std::vector<CellKind> kinds = {};

  CellKind kind(std::size_t column) const {
    return column < kinds.size() ? kinds[column] : CellKind::empty;
  }
  std::string_view cell(std::size_t column) const {
    return column < cells.size() ? std::string_view(cells[column]) : std::string_view();
  }
  Cells views() const { return {cells.begin(), cells.end()}; }
};

struct Column {
  Channel label;
  /// `empty` for a column with no values, and `text` also for one of settings beside the data.
  CellKind kind = CellKind::empty;
  NumberFormat format;
  /// Neither mark may be taken as decimal in a cell such as 1,234.
  bool in_doubt() const { return !format.point && !format.comma; }
};

struct Layout {
  char separator = ',';
  bool has_decimal_commas = false;
  std::vector<Column> columns;
  /// The columns' names stand right above the data, with at most their units between.
  bool has_header = false;
  /// The numbers that `--missing` names.
  std::vector<double> missing_values;
  /// The columns by which a row of data is known.
  std::vector<std::size_t> core;
  /// The lines above the data, and the first rows of the data.
  std::vector<Row> preamble;
  std::vector<Row> data;

  bool is_named(std::size_t column) const {
    return column < columns.size() && !columns[column].label.name.empty();
  }
  /// "'CH1'", or "column 2" for one with no name.
  std::string column_name(std::size_t column) const;
};

Layout find_layout(const BytesPtr& bytes, const ReadOptions& options);

/// separator.cpp
char find_separator(const std::vector<Row>& rows, const ReadOptions& options);
/// header.cpp: sets the label of each column.
void read_header(Layout& layout);

}  // namespace wingbeat::formats

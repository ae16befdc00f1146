#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace wingbeat::bench {

/// Cells of plain text. Each rendering escapes them as it must.
struct Table {
  std::string title = {};
  std::vector<std::string> header = {};
  std::vector<std::vector<std::string>> rows = {};
  /// The leading columns that hold words, and are set to the left.
  std::size_t text_columns = 1;
};

std::string to_text(const std::vector<Table>& tables);
std::string to_markdown(const std::vector<Table>& tables);

// Figures for cells. An absent one is a dash.

std::string ratio_text(double ratio);
std::string rounded_text(double value, const std::string& unit = "");
std::string duration_text(double seconds);
std::string bytes_text(double bytes);
std::string error_text(double error);
std::string percent_text(double fraction);

}  // namespace wingbeat::bench

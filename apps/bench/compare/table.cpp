#include "bench/compare/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <string_view>

#include "bench/common/fields.hpp"

namespace wingbeat::bench {
namespace {

/// Line breaks would tear a table, and other control characters could drive a terminal.
std::string one_line(std::string text) {
  std::ranges::replace_if(
      text, [](char c) { return static_cast<unsigned char>(c) < ' '; }, ' ');
  return text;
}

std::string markdown_text(const std::string& text) {
  std::string escaped;
  for (const char c : one_line(text)) {
    if (std::string_view("\\`*_[]<>|&~$").find(c) != std::string_view::npos) escaped += '\\';
    escaped += c;
  }
  return escaped;
}

std::string markdown_row(const std::vector<std::string>& cells) {
  std::string line = "|";
  for (const auto& cell : cells) line += " " + markdown_text(cell) + " |";
  return line + "\n";
}

std::string text_table(const Table& table) {
  auto rows = table.rows;
  rows.insert(rows.begin(), table.header);
  std::vector<std::size_t> widths(table.header.size());
  for (const auto& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::string text = "\n" + one_line(table.title) + "\n";
  for (const auto& row : rows) {
    std::string line;
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::string padding(widths[i] - row[i].size(), ' ');
      line += "  " + (i < table.text_columns ? row[i] + padding : padding + row[i]);
    }
    line.erase(line.find_last_not_of(' ') + 1);
    text += one_line(line) + "\n";
  }
  return text;
}

}  // namespace

std::string to_text(const std::vector<Table>& tables) {
  std::string text;
  for (const auto& table : tables) text += text_table(table);
  return text;
}

std::string to_markdown(const std::vector<Table>& tables) {
  std::vector<std::string> blocks;
  for (const auto& table : tables) {
    std::string block = markdown_text(table.title) + ":\n\n" + markdown_row(table.header) + "|";
    for (std::size_t i = 0; i < table.header.size(); ++i) {
      block += i < table.text_columns ? "---|" : "--:|";
    }
    block += "\n";
    for (const auto& row : table.rows) block += markdown_row(row);
    blocks.push_back(block);
  }
  return join(blocks, "\n");
}

std::string ratio_text(double ratio) {
  return std::isnan(ratio) ? "-" : fmt::format("{:.2f}", ratio);
}

std::string rounded_text(double value, const std::string& unit) {
  if (std::isnan(value)) return "-";
  const int decimals = value >= 99.95 || value == 0 ? 0 : value >= 9.995 ? 1 : 2;
  return fmt::format("{:.{}f}{}{}", value, decimals, unit.empty() ? "" : " ", unit);
}

std::string duration_text(double seconds) {
  if (seconds >= 1) return rounded_text(seconds, "s");
  if (seconds >= 1e-3) return rounded_text(seconds * 1e3, "ms");
  return seconds >= 1e-6 ? rounded_text(seconds * 1e6, "us") : rounded_text(seconds * 1e9, "ns");
}

std::string bytes_text(double bytes) {
  if (bytes >= 0x1p30) return rounded_text(bytes * 0x1p-30, "GiB");
  if (bytes >= 0x1p20) return rounded_text(bytes * 0x1p-20, "MiB");
  if (bytes >= 0x1p10) return rounded_text(bytes * 0x1p-10, "KiB");
  return std::isnan(bytes) ? "-" : fmt::format("{:.0f} B", bytes);
}

std::string error_text(double error) {
  return std::isnan(error) ? "-" : fmt::format("{:.1e}", error);
}

std::string percent_text(double fraction) {
  return std::isnan(fraction) ? "-" : fmt::format("{:.1f}%", 100 * fraction);
}

}  // namespace wingbeat::bench

#include <algorithm>
#include <string_view>

#include "bench/report/section.hpp"

namespace wingbeat::bench {
namespace {

constexpr const char* head = R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>FFT benchmark</title>
<style>
body { font: 15px/1.45 system-ui, sans-serif; color: #222; background: #fff;
       max-width: 1100px; margin: 2em auto; padding: 0 1em; }
h2 { margin-top: 2em; border-bottom: 1px solid #ccc; }
h3, summary { font-size: 1em; font-weight: 600; margin: 1.5em 0 .4em; }
summary { cursor: pointer; }
.scroll { overflow-x: auto; }
table { border-collapse: collapse; font-size: 13px; font-variant-numeric: tabular-nums; }
th, td { padding: .2em .6em; text-align: left; vertical-align: top; }
th { border-bottom: 1px solid #888; }
tr:nth-child(even) { background: #f4f6f8; }
.number { text-align: right; white-space: nowrap; }
figure { margin: 2em 0; }
img { width: 100%; max-width: 960px; }
figcaption { color: #555; max-width: 960px; }
</style>
</head>
<body>
<h1>FFT benchmark</h1>
)";

std::string escaped(std::string_view text) {
  std::string html;
  for (const char c : text) {
    if (std::string_view("&<>\"'").find(c) == std::string_view::npos) {
      html += c;
    } else {
      html += "&#" + std::to_string(static_cast<int>(c)) + ";";
    }
  }
  return html;
}

std::string element(const std::string& tag, std::string_view text, const char* attributes = "") {
  return "<" + tag + attributes + ">" + escaped(text) + "</" + tag + ">";
}

std::string base64(std::string_view bytes) {
  constexpr std::string_view digits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  for (std::size_t at = 0; at < bytes.size(); at += 3) {
    const std::string_view group = bytes.substr(at, 3);
    unsigned bits = 0;
    for (std::size_t i = 0; i < 3; ++i) {
      bits = bits << 8U | (i < group.size() ? static_cast<unsigned char>(group[i]) : 0U);
    }
    for (std::size_t i = 0; i < 4; ++i) {
      text += i <= group.size() ? digits[bits >> (18 - 6 * i) & 63U] : '=';
    }
  }
  return text;
}

std::string table_html(const Table& table) {
  std::string html = "<div class=\"scroll\"><table>\n";
  const auto add_row = [&](const std::vector<std::string>& cells, const char* tag) {
    html += "<tr>";
    for (std::size_t i = 0; i < cells.size(); ++i) {
      html += element(tag, cells[i], i < table.text_columns ? "" : " class=\"number\"");
    }
    html += "</tr>\n";
  };
  add_row(table.header, "th");
  for (const auto& row : table.rows) add_row(row, "td");
  return html + "</table></div>\n";
}

/// As an image: Cairo numbers each drawing's glyphs from 0, so inline ones would share names.
std::string figure_html(const Figure& figure) {
  return "<figure><img alt=\"" + escaped(figure.plot.title) +
         "\" src=\"data:image/svg+xml;base64," + base64(plot::to_svg(figure.plot)) + "\">\n" +
         element("figcaption", figure.caption) + "</figure>\n";
}

}  // namespace

std::string to_html(const std::vector<Section>& sections) {
  std::string html = head;
  for (const auto& section : sections) {
    html += element("h2", section.title) + "\n";
    for (const auto& table : section.tables) html += element("h3", table.title) + table_html(table);
    for (const auto& figure : section.figures) html += figure_html(figure);
    for (const auto& table : section.details) {
      html += "<details>" + element("summary", table.title) + table_html(table) + "</details>\n";
    }
  }
  return html + "</body>\n</html>\n";
}

}  // namespace wingbeat::bench

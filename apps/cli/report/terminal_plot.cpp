#include "cli/report/terminal_plot.hpp"

#include <algorithm>
#include <cmath>

#include "cli/report/console.hpp"
#include "cli/report/units.hpp"

namespace wingbeat::cli {
namespace {

constexpr int bar_rows = 10;
constexpr int margin = 10;
constexpr double tallest_bar_db = 100;

int plot_columns() { return std::clamp(console_columns() - margin - 1, 20, 100); }

std::vector<double> bar_levels(const std::vector<Trace>& traces, Extent columns) {
  std::vector<double> levels(columns);
  for (const Trace& trace : traces) {
    for (Extent column = 0; column < columns; ++column) {
      const Extent first = column * trace.size / columns;
      const Extent end = std::max(first + 1, (column + 1) * trace.size / columns);
      for (Extent i = first; i < end; ++i) levels[column] = std::max(levels[column], trace.at(i));
    }
  }
  for (double& level : levels) level = 20 * std::log10(level);
  return levels;
}

void append_cell(std::string& out, double share, bool utf8) {
  const long eighths = std::lround(8 * std::clamp(share, 0.0, 1.0));
  if (eighths == 0) {
    out += ' ';
  } else if (utf8) {
    out += {'\xE2', '\x96', static_cast<char>(0x80 + eighths)};  // The blocks from U+2581 on.
  } else {
    out += eighths > 4 ? '#' : '.';
  }
}

std::string axis_labels(const Trace& trace, std::size_t columns, std::string_view unit) {
  const double low = trace.start;
  const double high = trace.place(trace.size - 1);
  std::string line = frequency_text(low, 5);
  const std::string middle = frequency_text(low < 0 ? 0 : (low + high) / 2, 5);
  const std::string last = text("{} {}", frequency_text(high, 5), unit);
  if (2 * (last.size() + middle.size()) < columns) {
    line = padded(line, (columns - middle.size() + 1) / 2) + middle;
  }
  return std::string(margin, ' ') + padded(line + ' ', columns - std::min(columns, last.size())) +
         last + '\n';
}

}  // namespace

std::string terminal_plot(std::vector<Trace> traces, Range shown,
                          const formats::Sampling& sampling) {
  for (Trace& trace : traces) trace = trace.within(shown);
  const int columns = plot_columns();
  const auto levels = bar_levels(traces, columns);
  const auto [lowest, highest] = std::ranges::minmax_element(levels);
  if (traces[0].size < 2 || !std::isfinite(*highest)) return {};
  const double top = 10 * std::ceil(*highest / 10);
  const double range = std::clamp(10 * std::ceil((top - *lowest) / 10), 20.0, tallest_bar_db);
  const bool utf8 = console_is_utf8();

  std::string out = text("{:{}}{}\n", "", margin,
                         traces.size() == 1 ? traces[0].channel.name
                                            : text("the largest of {} channels", traces.size()));
  for (int row = 0; row < bar_rows; ++row) {
    const double ceiling = top - (range * row / bar_rows) + 0.0;  // Never -0.
    out += row % 2 == 0 ? text("{:5.0f} dB ", ceiling) : std::string(margin - 1, ' ');
    out += utf8 ? "\xE2\x94\x82" : "|";
    for (const double level : levels)
      append_cell(out, 1 + ((level - ceiling) * bar_rows / range), utf8);
    out.erase(out.find_last_not_of(' ') + 1);
    out += '\n';
  }
  return out + axis_labels(traces[0], columns, frequency_unit(sampling));
}

std::string terminal_map(const PowerMap& map, const formats::Sampling& sampling) {
  constexpr Extent lines = 16;
  constexpr double range_db = 60;
  const Extent columns = plot_columns();
  const double strongest = *std::ranges::max_element(map.values);
  if (strongest == 0) return {};
  const auto shades =
      formats::split(console_is_utf8() ? " |\u2591|\u2592|\u2593|\u2588" : " |.|:|*|#", '|');
  std::string out = text("{:>{}} the top {} dB\n", frequency_unit(sampling), margin - 1, range_db);
  for (Extent line = lines - 1; line >= 0; --line) {
    const Extent low = line * map.rows / lines;
    const Extent high = std::max(low + 1, (line + 1) * map.rows / lines);
    const double middle =
        std::lerp(map.lowest_frequency, map.highest_frequency, (line + 0.5) / lines);
    out += text("{:>{}} ", line % 3 == 0 ? frequency_text(middle, 3) : "", margin - 1);
    const auto band = [&](Extent column) {
      const double* const cells = &map.values[column * map.rows];
      return std::sqrt(*std::max_element(cells + low, cells + high) / strongest);
    };
    for (const double level :
         bar_levels({{.channel = {}, .size = map.columns, .at = band}}, columns)) {
      out += shades[std::lround(4 * std::max(0.0, 1 + (level / range_db)))];
    }
    out.erase(out.find_last_not_of(' ') + 1);
    out += '\n';
  }
  const Trace span{{}, std::max(map.start, 0.0), map.end - std::max(map.start, 0.0), 2};
  return out + axis_labels(span, columns, sampling.unit);
}

}  // namespace wingbeat::cli

#include "cli/report/figure.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "cli/report/plot_module.hpp"
#include "cli/report/units.hpp"
#include "formats/module.hpp"

namespace wingbeat::cli {
namespace {

constexpr Extent most_series = 8;
/// Along each side of a map.
constexpr Extent most_cells = 1024;
constexpr std::size_t labelled_peaks = 3;
/// The range of a level's axis, under its largest value.
constexpr double widest_range_db = 140;

double decibels(double amplitude) { return 20 * std::log10(amplitude); }

/// The unit that all channels share, if they do.
std::string common_unit(const std::vector<formats::Channel>& channels) {
  const auto differs = [&](const formats::Channel& c) { return c.unit != channels.front().unit; };
  const bool none = channels.empty() || std::ranges::any_of(channels, differs);
  return none ? "" : channels.front().unit;
}

std::string level_label(Level level, const formats::Description& input, bool in_decibels = true) {
  std::string unit = level_unit(level, common_unit(input.channels), input.sampling);
  if (const auto square = unit.rfind("^2"); square != std::string::npos)
    unit.replace(square, 2, "\u00B2");
  const char* const name = level == Level::amplitude ? "Amplitude"
                           : level == Level::power   ? "Power"
                                                     : "Power density";
  if (!in_decibels)
    return unit.empty() ? name : text("{} ({}{})", name, unit[0] == '/' ? "1" : "", unit);
  return text("{} (dB{}{})", name, unit.empty() || unit[0] == '/' ? "" : " re 1 ", unit);
}

std::string title_of(const Input& input) {
  return input.name().substr(input.name().rfind('/') + 1);
}

const PlotModule& drawing() { return formats::load_module<PlotModule>("cairo"); }

/// The colours span at most `range` decibels, and start no lower than the noise, which most cells
/// hold. `top` is the highest level that matters.
void fit_colours(plot::HeatMap& map, double range, double top) {
  if (!std::isfinite(top)) return;
  std::vector<double> some;
  for (std::size_t i = 0; i < map.values.size(); i += 1 + (map.values.size() / 9973)) {
    some.push_back(map.values[i]);
  }
  map.colour.max = top;
  map.colour.min = std::clamp(formats::median_of(std::move(some)) - 10, top - range, top - 20);
}

void fit_colours(plot::HeatMap& map, double range) {
  fit_colours(map, range, *std::ranges::max_element(map.values));
}

std::string title_of_lines(const std::string& title, Extent lines) {
  if (lines <= most_series) return title;
  return text("{} (the first {} of {} channels)", title, most_series, lines);
}

/// Keeps the lowest and the highest of each run of values that is narrower than a pixel, on a
/// linear axis or a logarithmic one.
plot::Series series_of(const Trace& trace) {
  plot::Series series{trace.channel.name};
  for (Extent first = 0, end = 0; first < trace.size; first = end) {
    end = std::min(trace.size, first + 1 + std::min(first / 512, trace.size / 4096));
    std::pair low{trace.at(first), first};
    std::pair high = low;
    for (Extent i = first + 1; i < end; ++i) {
      const std::pair next{trace.at(i), i};
      low = std::min(low, next);
      high = std::max(high, next);
    }
    if (high.second < low.second) std::swap(low, high);
    for (const auto& [value, index] : {low, high}) {
      series.x.push_back(trace.place(index));
      series.y.push_back(value);
      if (low == high) break;
    }
  }
  return series;
}

/// A signal, or the coefficients of a DCT or DST.
plot::LinePlot signal_lines(const Spectrum& spectrum, const std::string& title) {
  const Transformed& result = spectrum.result();
  const bool is_signal = result.problem.direction() == Direction::inverse;
  const Extent lines = spectrum.line_count();
  plot::LinePlot figure{title_of_lines(title, lines),
                        {"Coefficient"},
                        {result.array.is_complex() ? "Real part" : "Value"}};
  for (Extent line = 0; line < std::min(lines, most_series); ++line) {
    Trace trace = spectrum.waveform(line);
    const AxisUnit unit = time_axis_unit(trace.place(trace.size), result.input.sampling);
    if (is_signal) figure.x.label = text("Time ({})", unit.name);
    trace.step = is_signal ? trace.step / unit.size : 1;
    figure.series.push_back(series_of(trace));
  }
  return figure;
}

/// The last two transformed axes, at index 0 of the others.
struct Plane {
  Plane(const Spectrum& spectrum, const std::string& title)
      : y(spectrum.axes().end()[-2]),
        x(spectrum.axes().back()),
        row_stride(spectrum.line(0).strides.end()[-2]),
        column_stride(spectrum.line(0).strides.back()) {
    const bool has_others = spectrum.result().array.shape().size() > 2;
    map.title = has_others ? title + " (at index 0 of the other axes)" : title;
    map.equal_aspect = true;
    map.y_downwards = true;
  }

  /// Of the array, at a row and a column of the plane.
  Extent element(Extent row, Extent column) const {
    return (row * row_stride) + (column * column_stride);
  }

  /// Gives each cell the largest `value(row, column)` that falls in it.
  template <class Value>
  void fill(Extent rows, Extent columns, const Value& value) {
    map.rows = std::min(rows, most_cells);
    map.columns = std::min(columns, most_cells);
    map.values.assign(map.rows * map.columns, -INFINITY);
    for (Extent row = 0; row < rows; ++row) {
      float* const cells = &map.values[row * map.rows / rows * map.columns];
      for (Extent column = 0; column < columns; ++column) {
        float& cell = cells[column * map.columns / columns];
        cell = std::max(cell, static_cast<float>(value(row, column)));
      }
    }
  }

  int y;
  int x;
  Extent row_stride;
  Extent column_stride;
  plot::HeatMap map;
};

/// Frequency 0 is in the middle, and a real image's other half is its mirror image.
plot::HeatMap spectrum_map(const Spectrum& spectrum, double highest, const std::string& title) {
  const Transformed& result = spectrum.result();
  Plane plane(spectrum, title);
  const auto& lengths = result.problem.shape();
  const auto lay_out = [&](int axis, plot::Axis& label, plot::Interval& extent) {
    const double step = spectrum.step(axis);
    const Extent half = lengths[axis] / 2;
    const auto reach = static_cast<Extent>(std::min<double>(highest / step, half));
    const Extent count = std::min((2 * reach) + 1, lengths[axis]);
    label.label = text("Frequency along axis {} ({})", axis, frequency_unit(result.input.sampling));
    extent = {(-reach - 0.5) * step, (count - reach - 0.5) * step};
    return count;
  };
  plot::HeatMap& map = plane.map;
  const Extent rows = lay_out(plane.y, map.y, map.y_extent);
  const Extent columns = lay_out(plane.x, map.x, map.x_extent);
  // The mean would take up the top of the colours.
  double top = -HUGE_VAL;
  plane.fill(rows, columns, [&](Extent row, Extent column) {
    const Extent sign = result.problem.kind() == Kind::r2c && column < columns / 2 ? -1 : 1;
    const auto bin = [&](Extent k, int axis) {
      return ((sign * k) + lengths[axis]) % lengths[axis];
    };
    const Extent element =
        plane.element(bin(row - (rows / 2), plane.y), bin(column - (columns / 2), plane.x));
    const double level = decibels(spectrum.amplitude(element));
    if (element != 0) top = std::max(top, level);
    return level;
  });
  fit_colours(map, widest_range_db, top);
  map.colour.label = level_label(Level::amplitude, result.input);
  return std::move(map);
}

/// A signal, or the coefficients of a DCT or DST.
plot::HeatMap signal_map(const Spectrum& spectrum, const std::string& title) {
  const formats::Array& array = spectrum.result().array;
  const bool is_signal = spectrum.result().problem.direction() == Direction::inverse;
  Plane plane(spectrum, title);
  const auto lay_out = [&](int axis, plot::Axis& label, plot::Interval& extent) {
    label.label =
        is_signal ? text("Axis {} (samples)", axis) : text("Coefficient along axis {}", axis);
    extent = {-0.5, static_cast<double>(array.shape()[axis]) - 0.5};
    return array.shape()[axis];
  };
  plot::HeatMap& map = plane.map;
  const Extent rows = lay_out(plane.y, map.y, map.y_extent);
  const Extent columns = lay_out(plane.x, map.x, map.x_extent);
  plane.fill(rows, columns, [&](Extent row, Extent column) {
    const Extent element = plane.element(row, column);
    return is_signal ? array.real(element) : decibels(array.magnitude(element));
  });
  map.colour.label = !is_signal ? "Magnitude (dB)" : array.is_complex() ? "Real part" : "Value";
  if (!is_signal) fit_colours(map, widest_range_db);
  return std::move(map);
}

}  // namespace

void draw_traces(const std::vector<Trace>& traces, const Answers& answers,
                 const Questions& questions, const Input& input, const std::string& path) {
  const auto& about = input.description();
  const Trace first = traces[0].within(answers.choice.range);
  const AxisUnit unit =
      frequency_axis_unit(std::max(-first.start, first.place(first.size - 1)), about.sampling);
  plot::LinePlot figure{title_of_lines(title_of(input), std::ssize(traces)),
                        {text("Frequency ({})", unit.name)},
                        {level_label(answers.level, about, questions.decibels)}};
  const bool spans_decades = first.start >= 0 && first.size > 32 && !questions.has_range();
  if (questions.logarithmic_frequency.value_or(spans_decades)) figure.x.scale = plot::Scale::log10;
  const auto level_of = [&](double amplitude) {
    if (questions.decibels) return decibels(amplitude);
    return answers.level == Level::amplitude ? amplitude : amplitude * amplitude;
  };
  const std::size_t labelled = questions.peaks.value_or(traces.size() == 1 ? labelled_peaks : 1);
  for (const Peak& peak : answers.channels[0].peaks) {
    if (figure.annotations.size() == labelled || answers.rings) break;
    const double frequency = answers.choice.cycles(peak.frequency, 0) / unit.size;
    figure.annotations.push_back({frequency, level_of(peak.amplitude),
                                  text("{} {}", frequency_text(frequency, 5), unit.name)});
  }
  for (Extent index = 0; index < std::min(std::ssize(traces), most_series); ++index) {
    plot::Series& series =
        figure.series.emplace_back(series_of(traces[index].within(answers.choice.range)));
    const double floor = std::ranges::max(series.y) * std::pow(10, -widest_range_db / 20);
    for (double& value : series.y) value = level_of(std::max(value, floor));
    for (double& frequency : series.x) frequency /= unit.size;
    if (traces.size() == 1 &&
        formats::is_one_of(formats::key_of(series.label), "signal channel0")) {
      series.label.clear();
    }
  }
  drawing().save_lines(figure, path);
}

void draw_transform(const Transformed& result, const Questions& questions, const Input& input,
                    const std::string& path) {
  const Spectrum spectrum(result);
  const std::string title = title_of(input);
  const auto& answers = result.answers;
  if (spectrum.axes().size() > 1) {
    drawing().save_map(answers ? spectrum_map(spectrum, answers->choice.range.high, title)
                               : signal_map(spectrum, title),
                       path);
  } else if (answers) {
    draw_traces(spectrum.traces(), *answers, questions, input, path);
  } else {
    drawing().save_lines(signal_lines(spectrum, title), path);
  }
}

void draw_power_map(const PowerMap& powers, Level level, const Questions& questions,
                    const Input& input, const std::string& path) {
  constexpr double range_db = 80;
  const auto& about = input.description();
  const AxisUnit time = time_axis_unit(powers.end, about.sampling);
  const AxisUnit frequency = frequency_axis_unit(
      std::max(-powers.lowest_frequency, powers.highest_frequency), about.sampling);
  plot::HeatMap map{
      title_of(input),
      {text("Time ({})", time.name)},
      {text("Frequency ({})", frequency.name)},
      {level_label(level, about)},
      {powers.start / time.size, powers.end / time.size},
      {powers.lowest_frequency / frequency.size, powers.highest_frequency / frequency.size}};
  if (questions.logarithmic_frequency.value_or(false)) map.y.scale = plot::Scale::log10;
  if (about.channels.size() > 1)
    map.title += text(" (the largest of {} channels)", about.channels.size());
  map.rows = powers.rows;
  map.columns = powers.columns;
  for (Extent row = 0; row < powers.rows; ++row) {
    for (Extent column = 0; column < powers.columns; ++column) {
      map.values.push_back(
          static_cast<float>(10 * std::log10(powers.values[(column * powers.rows) + row])));
    }
  }
  fit_colours(map, range_db);
  drawing().save_map(map, path);
}

}  // namespace wingbeat::cli

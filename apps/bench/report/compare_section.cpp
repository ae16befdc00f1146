#include <algorithm>
#include <cmath>
#include <functional>

#include "bench/compare/summary.hpp"
#include "bench/report/section.hpp"

namespace wingbeat::bench {
namespace {

using plot::Scale;
using Value = std::function<double(const Row&, const Measurement&)>;

constexpr std::size_t black = 6;

/// A point for each problem and library, over the transform's size.
plot::LinePlot scatter(const Results& results, std::size_t first_library, const std::string& title,
                       const plot::Axis& y, const Value& value) {
  plot::LinePlot chart{.title = title, .x = {"points in one transform", Scale::log2}, .y = y};
  for (std::size_t i = first_library; i < results.libraries.size(); ++i) {
    plot::Series series{
        .label = results.libraries[i].text("label"), .style = plot::Style::points, .colour = i};
    for (const auto& row : results.rows) {
      const double figure = value(row, row.measurements[i]);
      if (!(figure > 0)) continue;
      series.x.push_back(static_cast<double>(row.problem.transform.points()));
      series.y.push_back(figure);
    }
    if (!series.x.empty()) chart.series.push_back(series);
  }
  return chart;
}

/// Adds a dashed line across the sizes that the chart has.
plot::LinePlot with_guide(plot::LinePlot chart, const std::string& label,
                          const std::function<double(double)>& height) {
  if (chart.series.empty()) return chart;
  plot::Series guide{.label = label, .style = plot::Style::dashed, .colour = black};
  for (const auto& series : chart.series) {
    guide.x.insert(guide.x.end(), series.x.begin(), series.x.end());
  }
  std::sort(guide.x.begin(), guide.x.end());
  for (const double points : guide.x) guide.y.push_back(height(points));
  chart.series.push_back(guide);
  return chart;
}

Figure accuracy(const Results& results, bool is_double) {
  const std::string precision = is_double ? "double" : "float";
  const auto chart =
      scatter(results, 0, "Accuracy in " + precision, {"relative L2 error", Scale::log10},
              [&](const Row& row, const Measurement& m) {
                return row.problem.transform.is_double == is_double ? m.error : absent;
              });
  const auto bound = [&](double points) {
    return Transform{.is_double = is_double, .shape = {static_cast<Index>(points)}}.error_bound();
  };
  return {"accuracy-" + precision, with_guide(chart, "2.5 u sqrt(1 + log2 N)", bound),
          "The error of one transform of random data, on a sample of bins summed in a wider type."};
}

Table machine_table(const Results& results) {
  Table table{.title = "Machine and settings", .header = {"", ""}, .text_columns = 2};
  for (const Fields* fields : {&results.machine, &results.settings}) {
    for (const auto& [key, value] : fields->entries()) table.rows.push_back({key, value});
  }
  return table;
}

}  // namespace

Section compare_section(const std::string& name, const Results& results) {
  const std::string subject = results.libraries.front().text("label");
  const auto one = [](double) { return 1.0; };
  const auto floors = [](const Row&, const Measurement& m) { return m.over_floor(); };
  const auto first_plan = [](const Row&, const Measurement& m) {
    return 1e3 * (std::isnan(m.cold_plan_seconds) ? m.cached_plan_seconds : m.cold_plan_seconds);
  };

  Section section{.title = "Steady state: " + name,
                  .tables = summary_tables(results),
                  .details = {detail_table(results), machine_table(results)}};
  // A terminal shows its last lines, and a page its first.
  std::rotate(section.tables.begin() + 1, section.tables.end() - 1, section.tables.end());
  section.figures = {
      {"ratio",
       with_guide(scatter(results, 1, "The peer's time over that of " + subject,
                          {"ratio", Scale::log2}, &Row::over_subject),
                  "equal", one),
       "Each point is a problem. Below the line, the peer is faster."},
      {"speed", scatter(results, 0, "Speed", {"GFLOP/s", Scale::log10}, &Row::gflops),
       "A complex transform counts as 5 N log2 N operations, and a real one as half that."},
      {"floor",
       with_guide(scatter(results, 0, "Time over the floor", {"ratio", Scale::log2}, floors),
                  "a plain copy", one),
       "The floor is a copy that reads and writes as many bytes as the input and the output hold."},
      {"first-plan", scatter(results, 0, "Time to plan", {"ms", Scale::log10}, first_plan),
       "Cold where that was measured, and otherwise with kernels or wisdom from the disk."},
      accuracy(results, false),
      accuracy(results, true)};
  return section;
}

}  // namespace wingbeat::bench

#include "bench/compare/summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <stdexcept>

namespace wingbeat::bench {
namespace {

using Cells = std::vector<std::string>;
using RowFigure = std::function<double(const Row&)>;

/// A peer, or the fastest of several.
struct Rival {
  std::string name;
  std::vector<std::size_t> libraries;
};

bool has_figure(const Cells& cells) {
  return std::any_of(cells.begin() + 1, cells.end(), [](const auto& cell) { return cell != "-"; });
}

class Summary {
 public:
  Summary(const Results& results, const SummaryOptions& options)
      : results_(results), best_round_(options.best_round) {
    for (const auto& row : results.rows) {
      if (std::ranges::find(groups_, row.problem.group) == groups_.end()) {
        groups_.push_back(row.problem.group);
      }
    }
    Rival fastest{"the fastest peer", {}};
    for (std::size_t i = 1; i < results.libraries.size(); ++i) {
      rivals_.push_back({label(i), {i}});
      fastest.libraries.push_back(i);
    }
    if (!options.best_of.empty()) {
      fastest = {"the faster of " + join(options.best_of, ", "), {}};
      for (const auto& name : options.best_of) fastest.libraries.push_back(index_of(name));
    }
    if (fastest.libraries.size() > 1 || !options.best_of.empty()) rivals_.push_back(fastest);
  }

  std::vector<Table> tables() const {
    std::vector<Table> all{libraries(), over_floor(), costs(), failures(), worst(), ratios()};
    std::erase_if(all, [](const Table& table) { return table.rows.empty(); });
    return all;
  }

 private:
  std::string label(std::size_t library) const { return results_.libraries[library].text("label"); }

  std::size_t index_of(const std::string& name) const {
    for (std::size_t i = 0; i < results_.libraries.size(); ++i) {
      if (label(i) == name) return i;
    }
    throw std::invalid_argument("--best-of: no library has the label '" + name + "'");
  }

  double time(const Row& row, std::size_t library) const {
    const Measurement& measurement = row.measurements[library];
    return best_round_ ? measurement.best_seconds : measurement.seconds;
  }

  double ratio(const Row& row, const Rival& rival) const {
    double least = absent;
    for (const std::size_t library : rival.libraries) least = std::fmin(least, time(row, library));
    return least / time(row, 0);
  }

  std::vector<double> values(const RowFigure& figure, const std::string* group = nullptr) const {
    std::vector<double> found;
    for (const auto& row : results_.rows) {
      const double value = figure(row);
      if ((group == nullptr || row.problem.group == *group) && !std::isnan(value)) {
        found.push_back(value);
      }
    }
    return found;
  }

  Table by_group(const std::string& title) const {
    Table table{.title = title, .header = {""}};
    table.header.insert(table.header.end(), groups_.begin(), groups_.end());
    table.header.insert(table.header.end(), {"all", "worst", "problems"});
    return table;
  }

  Cells group_means(const std::string& name, const RowFigure& figure, double worst_quantile) const {
    Cells cells{name};
    for (const auto& group : groups_) {
      cells.push_back(ratio_text(geometric_mean(values(figure, &group))));
    }
    const auto all = values(figure);
    cells.insert(cells.end(),
                 {ratio_text(geometric_mean(all)), ratio_text(quantile(all, worst_quantile)),
                  std::to_string(all.size()) + " of " + std::to_string(results_.rows.size())});
    return cells;
  }

  Table libraries() const {
    Table table{.title = "Libraries",
                .header = {"", "version", "device", "instruction set", "effort", "threads", "file"},
                .text_columns = 7};
    for (const auto& library : results_.libraries) {
      Cells& cells = table.rows.emplace_back();
      for (const char* key :
           {"label", "version", "device", "instruction_set", "rigor", "threads", "file"}) {
        cells.push_back(library.text(key, "-"));
        if (key == std::string_view("rigor") && library.has("time_limit")) {
          cells.back() += ", for " + library.text("time_limit") + " s at most";
        }
      }
    }
    return table;
  }

  Table ratios() const {
    const auto unsteady = std::ranges::count(results_.rows, false, &Row::steady);
    Table table = by_group("The peer's time over that of " + label(0) + ", geometric means of " +
                           (best_round_ ? "best rounds" : "medians"));
    if (results_.settings.integer("launch") != 0) table.title += ", launch included";
    if (unsteady > 0) table.title += " (" + std::to_string(unsteady) + " problems were unsteady)";
    for (const auto& rival : rivals_) {
      table.rows.push_back(group_means(
          rival.name, [&](const Row& row) { return ratio(row, rival); }, 0));
    }
    return table;
  }

  Table over_floor() const {
    Table table = by_group("Time over the floor, geometric means");
    for (std::size_t i = 0; i < results_.libraries.size(); ++i) {
      const auto floors = [&](const Row& row) { return row.measurements[i].over_floor(); };
      table.rows.push_back(group_means(label(i), floors, 1));
    }
    return table;
  }

  Table costs() const {
    using M = const Measurement&;
    using T = const Transform&;
    using V = const std::vector<double>&;
    Table table{.title = "Planning, memory and accuracy", .header = {""}};
    for (std::size_t i = 0; i < results_.libraries.size(); ++i) table.header.push_back(label(i));
    // A row with a cell for each library, unless none has the figure.
    const auto add = [&](const char* name, std::string (*summarise)(V), double (*figure)(M, T)) {
      Cells cells{name};
      for (std::size_t i = 0; i < results_.libraries.size(); ++i) {
        const auto found = values([&](const Row& row) {
          M m = row.measurements[i];
          return m.status == Status::ok ? figure(m, row.problem.transform) : absent;
        });
        cells.push_back(found.empty() ? "-" : summarise(found));
      }
      if (has_figure(cells)) table.rows.push_back(cells);
    };
    const auto durations = [](V v) {
      return duration_text(median(v)) + ", " + duration_text(quantile(v, 1));
    };
    const auto excess = [](V v) {
      return percent_text(geometric_mean(v) - 1) + ", " + percent_text(quantile(v, 1) - 1);
    };
    const auto most = [](V v) { return ratio_text(quantile(v, 1)); };
    const auto mean = [](V v) { return rounded_text(geometric_mean(v)); };
    const auto mean_error = [](V v) { return error_text(geometric_mean(v)); };
    const auto count = [](V v) { return std::to_string(std::ranges::count(v, 1.0)); };

    add("cold plan: median, most", durations, [](M m, T) { return m.cold_plan_seconds; });
    add("plan from disk: median, most", durations, [](M m, T) { return m.cached_plan_seconds; });
    add("warm plan: median, most", durations, [](M m, T) { return m.warm_plan_seconds; });
    add("workspace over the input, most", most,
        [](M m, T t) { return m.workspace_bytes / static_cast<double>(t.input().data_bytes()); });
    add("problems whose input was overwritten", count,
        [](M m, T) { return m.overwrote_input ? 1.0 : 0.0; });
    add("error in float, geometric mean", mean_error,
        [](M m, T t) { return t.is_double ? absent : m.error; });
    add("error in double, geometric mean", mean_error,
        [](M m, T t) { return t.is_double ? m.error : absent; });
    add("error over the bound, most", most, [](M m, T t) { return m.error / t.error_bound(); });
    add("GFLOP for a joule, geometric mean", mean,
        [](M m, T t) { return t.flops() * 1e-9 / m.joules; });
    add("time added to a bare loop: mean, most", excess,
        [](M m, T) { return m.seconds / m.bare_seconds; });
    return table;
  }

  Table worst() const {
    if (rivals_.empty()) return {};
    const Rival& rival = rivals_.back();
    std::multimap<double, const Row*> ranked;
    for (const auto& row : results_.rows) {
      if (!std::isnan(ratio(row, rival))) ranked.emplace(ratio(row, rival), &row);
    }
    Table table{.title = "The worst problems for " + label(0) + ", against " + rival.name,
                .header = {"group", "problem", "time", "over the floor", "peer's time", "ratio"},
                .text_columns = 2};
    for (const auto& [value, row] : ranked) {
      if (table.rows.size() == 10) break;
      const double own = time(*row, 0);
      table.rows.push_back({row->problem.group, row->problem.transform.to_string(),
                            duration_text(own),
                            ratio_text(own / row->measurements[0].floor_seconds),
                            duration_text(value * own), ratio_text(value)});
    }
    return table;
  }

  /// One row for each library and reason.
  Table failures() const {
    std::map<Cells, Cells> problems;
    for (const auto& row : results_.rows) {
      for (std::size_t i = 0; i < row.measurements.size(); ++i) {
        const Measurement& measurement = row.measurements[i];
        if (measurement.status == Status::ok) continue;
        problems[{label(i), status_name(measurement.status), measurement.message.substr(0, 160)}]
            .push_back(row.problem.transform.to_string());
      }
    }
    Table table{.title = "Not timed, and left out of the means",
                .header = {"", "status", "problems", "reason"},
                .text_columns = 4};
    for (const auto& [key, list] : problems) {
      const std::string more =
          list.size() > 1 ? " and " + std::to_string(list.size() - 1) + " more" : "";
      table.rows.push_back({key[0], key[1], list.front() + more, key[2]});
    }
    return table;
  }

  const Results& results_;
  bool best_round_;
  Cells groups_;
  std::vector<Rival> rivals_;
};

}  // namespace

std::vector<Table> summary_tables(const Results& results, const SummaryOptions& options) {
  return Summary(results, options).tables();
}

Table detail_table(const Results& results) {
  Table table{.title = "Every problem",
              .header = {"group", "problem", "library", "time", "spread", "GFLOP/s",
                         "over the first", "over the floor", "cold plan", "from disk", "warm plan",
                         "workspace", "tables", "error", "energy"},
              .text_columns = 3};
  for (const auto& row : results.rows) {
    for (std::size_t i = 0; i < row.measurements.size(); ++i) {
      const Measurement& m = row.measurements[i];
      table.rows.push_back(
          {i == 0 ? row.problem.group : "", i == 0 ? row.problem.transform.to_string() : "",
           results.libraries[i].text("label"),
           m.status == Status::ok ? duration_text(m.seconds) : status_name(m.status),
           percent_text(m.spread), rounded_text(row.gflops(m)), ratio_text(row.over_subject(m)),
           ratio_text(m.over_floor()), duration_text(m.cold_plan_seconds),
           duration_text(m.cached_plan_seconds), duration_text(m.warm_plan_seconds),
           bytes_text(m.workspace_bytes), bytes_text(m.table_bytes), error_text(m.error),
           m.joules >= 1e-3 ? rounded_text(m.joules * 1e3, "mJ")
                            : rounded_text(m.joules * 1e6, "uJ")});
    }
  }
  return table;
}

std::string row_text(const Row& row, const std::vector<Fields>& libraries) {
  const Transform& transform = row.problem.transform;
  std::string text = fmt::format("{:6} {:26}", row.problem.group, transform.to_string());
  for (std::size_t i = 0; i < row.measurements.size(); ++i) {
    const Measurement& m = row.measurements[i];
    std::string cell = m.status == Status::ok ? duration_text(m.seconds) : status_name(m.status);
    if (m.status == Status::ok && i == 0) {
      cell += ", " + rounded_text(row.gflops(m), "GFLOP/s") + ", " + ratio_text(m.over_floor()) +
              " floors";
    } else if (m.status == Status::ok && row.measurements[0].status == Status::ok) {
      cell = "x" + ratio_text(row.over_subject(m));
    }
    if (m.status == Status::ok && m.error > transform.error_bound()) cell += " (inexact)";
    text += fmt::format(" {} {:{}}", libraries[i].text("label"), cell, i == 0 ? 36 : 6);
  }
  return std::string(trim(row.steady ? text : text + " unsteady"));
}

}  // namespace wingbeat::bench

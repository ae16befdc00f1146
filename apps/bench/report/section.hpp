#pragma once

#include <string>
#include <vector>

#include "bench/compare/results.hpp"
#include "bench/compare/table.hpp"
#include "bench/lifecycle/csv.hpp"
#include "plot/plot.hpp"

namespace wingbeat::bench {

struct Figure {
  /// The stem of its files.
  std::string name;
  plot::LinePlot plot;
  std::string caption;
};

struct Section {
  std::string title;
  std::vector<Table> tables = {};
  std::vector<Figure> figures = {};
  /// Long tables, which start folded.
  std::vector<Table> details = {};
};

struct NamedRunFile {
  std::string name;
  RunFile file;
};

/// The plots of the gearshifft paper, over all the files at once.
Section lifecycle_section(const std::vector<NamedRunFile>& files);

Section compare_section(const std::string& name, const Results& results);

/// One page that loads nothing and runs nothing.
std::string to_html(const std::vector<Section>& sections);

}  // namespace wingbeat::bench

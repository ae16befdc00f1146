#pragma once

#include <string>
#include <vector>

#include "bench/compare/results.hpp"
#include "bench/compare/table.hpp"

namespace wingbeat::bench {

struct SummaryOptions {
  /// Labels of peers, of which the fastest for each problem makes one further rival. By default
  /// all the peers, where there are several.
  std::vector<std::string> best_of = {};
  /// Compares the best round of each library in place of its median.
  bool best_round = false;
};

/// Throws where `best_of` names a library that the results do not have.
std::vector<Table> summary_tables(const Results& results, const SummaryOptions& options = {});

/// A row for each library on each problem.
Table detail_table(const Results& results);

/// One problem in one line, for the progress of a run.
std::string row_text(const Row& row, const std::vector<Fields>& libraries);

}  // namespace wingbeat::bench

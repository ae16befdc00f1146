#pragma once

// gearshifft's result files: three lines of context, a header, and a row for each run.

#include <array>
#include <string>
#include <vector>

#include "bench/common/columns.hpp"
#include "bench/common/fields.hpp"
#include "bench/common/transform.hpp"

namespace wingbeat::bench {

struct CsvRow {
  std::string library;
  /// Kept apart from `transform`, since gearshifft also has `float16`.
  std::string precision;
  Transform transform;
  Index run = 0;
  Index id = 0;
  /// `Warmup`, `Success`, `Skipped`, or the reason for a failure.
  std::string outcome = {};
  std::array<double, column_count> values = {};

  bool has_failed() const {
    return outcome != "Warmup" && outcome != "Success" && outcome != "Skipped";
  }
};

struct RunFile {
  /// The first line, without its `; `.
  std::string context;
  double create_ms = 0;
  double destroy_ms = 0;
  std::vector<CsvRow> runs;

  /// The keys and values of the first line. A leading name has the key `Device`.
  Fields context_fields() const;
};

/// In double quotes, on one line.
std::string csv_text(const std::string& text);
/// With 11 significant digits.
std::string csv_number(double value);

std::string csv_row(const CsvRow& run);
std::string to_csv(const RunFile& file);
/// Throws std::runtime_error with `source` and the line.
RunFile parse_csv(const std::string& text, const std::string& source);

/// Into gearshifft's order: precision, placement, domain, kind of size, rank and size.
void sort_runs(std::vector<CsvRow>& runs);

}  // namespace wingbeat::bench

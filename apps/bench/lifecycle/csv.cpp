#include "bench/lifecycle/csv.hpp"

#include <algorithm>
#include <charconv>
#include <stdexcept>
#include <tuple>

#include "bench/lifecycle/benchmarks.hpp"

namespace wingbeat::bench {
namespace {

using Cells = std::vector<std::string>;

constexpr std::array key_columns{"library", "inplace", "complex", "precision", "dim", "kind",
                                 "nx",      "ny",      "nz",      "run",       "id",  "success"};

Cells split_cells(std::string_view line) {
  Cells cells(1);
  bool quoted = false;
  for (std::size_t i = 0; i < line.size(); ++i) {
    const char c = line[i];
    if (c == '"' && quoted && line.substr(i + 1).starts_with('"')) {
      cells.back() += line[++i];
    } else if (c == '"') {
      quoted = !quoted;
    } else if (c == ',' && !quoted) {
      cells.emplace_back();
    } else if (quoted || (c != ' ' && c != '\r')) {
      cells.back() += c;
    }
  }
  return cells;
}

Cells header_cells() {
  Cells names(key_columns.begin(), key_columns.end());
  names.insert(names.end(), column_names.begin(), column_names.end());
  return names;
}

double number_in(const std::string& cell) {
  if (const auto value = parse_number(cell)) return *value;
  throw std::invalid_argument("'" + cell + "' is not a number");
}

Index count_in(const std::string& cell) {
  const Index value = parse_integer(cell).value_or(-1);
  if (value < 0) throw std::invalid_argument("'" + cell + "' is not a count");
  return value;
}

CsvRow parse_run(const Cells& cells) {
  if (cells.size() != key_columns.size() + column_count) {
    throw std::invalid_argument("expected 26 columns, not " + std::to_string(cells.size()));
  }
  const Index rank = count_in(cells[4]);
  if (rank < 1 || rank > 3) throw std::invalid_argument("dim must be 1, 2 or 3");
  CsvRow run{.library = cells[0],
             .precision = cells[3],
             .transform = {.kind = cells[2] == "Complex" ? Kind::c2c : Kind::r2c,
                           .is_double = cells[3] == "double",
                           .shape = parse_extents(join({&cells[6], &cells[6] + rank}, "x")),
                           .in_place = cells[1] == "Inplace"},
             .run = count_in(cells[9]),
             .id = count_in(cells[10]),
             .outcome = cells[11]};
  for (std::size_t column = 0; column < column_count; ++column) {
    run.values[column] = number_in(cells[key_columns.size() + column]);
  }
  return run;
}

void parse_line(RunFile& file, std::size_t index, std::string_view line) {
  if (index < 3 && !line.starts_with(';')) {
    throw std::invalid_argument("a gearshifft CSV begins with three lines that start with ';'");
  }
  if (index == 0) {
    file.context = trim(line.substr(1));
  } else if (index < 3) {
    (index == 1 ? file.create_ms : file.destroy_ms) = number_in(split_cells(line).back());
  } else if (index == 3) {
    if (split_cells(line) != header_cells()) {
      throw std::invalid_argument("this is not gearshifft's header of 26 columns");
    }
  } else if (!trim(line).empty()) {
    file.runs.push_back(parse_run(split_cells(line)));
  }
}

}  // namespace

Fields RunFile::context_fields() const {
  const Cells cells = split_cells(context);
  Fields fields;
  if (cells.size() % 2 == 1) fields.set("Device", cells.front());
  for (std::size_t i = cells.size() % 2; i < cells.size(); i += 2) {
    fields.set(cells[i], cells[i + 1]);
  }
  return fields;
}

std::string csv_text(const std::string& text) {
  std::string cell = "\"";
  for (const char c : text) {
    if (c == '"') cell += c;
    cell += static_cast<unsigned char>(c) < ' ' ? ' ' : c;
  }
  return cell + '"';
}

std::string csv_number(double value) {
  std::array<char, 32> digits{};
  char* const first = digits.data();
  return {first,
          std::to_chars(first, first + digits.size(), value, std::chars_format::general, 11).ptr};
}

std::string csv_row(const CsvRow& run) {
  const Transform& transform = run.transform;
  Cells cells{csv_text(run.library),
              csv_text(transform.in_place ? "Inplace" : "Outplace"),
              csv_text(transform.kind == Kind::c2c ? "Complex" : "Real"),
              csv_text(run.precision),
              std::to_string(transform.shape.size()),
              csv_text(size_kind(transform.shape))};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    cells.push_back(std::to_string(axis < transform.shape.size() ? transform.shape[axis] : 0));
  }
  cells.insert(cells.end(),
               {std::to_string(run.run), std::to_string(run.id), csv_text(run.outcome)});
  for (const double value : run.values) cells.push_back(csv_number(value));
  return join(cells, ",") + "\n";
}

std::string to_csv(const RunFile& file) {
  Cells names = header_cells();
  for (auto& name : names) name = csv_text(name);
  std::string text = "; " + file.context + "\n";
  text += "; \"Time_ContextCreate [ms]\", " + csv_number(file.create_ms) + "\n";
  text += "; \"Time_ContextDestroy [ms]\", " + csv_number(file.destroy_ms) + "\n";
  text += join(names, ",") + "\n";
  for (const auto& run : file.runs) text += csv_row(run);
  return text;
}

RunFile parse_csv(const std::string& text, const std::string& source) {
  Cells lines = split(text, "\n");
  lines.resize(std::max<std::size_t>(lines.size(), 4));
  RunFile file;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    try {
      parse_line(file, i, lines[i]);
    } catch (const std::invalid_argument& error) {
      throw std::runtime_error(source + ", line " + std::to_string(i + 1) + ": " + error.what());
    }
  }
  return file;
}

void sort_runs(std::vector<CsvRow>& runs) {
  const auto key = [](const CsvRow& run) {
    const Transform& t = run.transform;
    return std::tuple(t.is_double, !t.in_place, t.kind != Kind::c2c,
                      std::string_view(size_kind(t.shape)), t.shape.size(), t.points(), run.id,
                      run.run);
  };
  std::sort(runs.begin(), runs.end(),
            [&](const CsvRow& a, const CsvRow& b) { return key(a) < key(b); });
}

}  // namespace wingbeat::bench

// Finds the sample rate among an instrument's settings.

#include <algorithm>

#include "formats/rate_names.hpp"
#include "formats/table/layout.hpp"
#include "formats/text.hpp"

namespace wingbeat::formats {
namespace {

constexpr auto none = std::string_view::npos;
constexpr std::string_view dividers = ",;\t|\"";
constexpr std::size_t longest_setting = 4096;

/// The word after a value, in its cell or in the next, unless that starts another setting.
std::string_view unit_after(std::string_view rest) {
  rest.remove_prefix(std::min(rest.find_first_not_of(",;\t|\" (["), rest.size()));
  const auto word = rest.substr(0, rest.find_first_of(",;\t|\" )]"));
  const bool is_other = word.find_first_of("=:") != none && !word.starts_with(':');
  return word.empty() || is_other || is_digit(word[0]) ? std::string_view() : word;
}

/// Reads `Sample Interval,2e-6`, `# fs = 1 kHz` and their like.
std::optional<Sampling> setting_in(std::string_view line, const Layout& layout) {
  line = line.substr(0, longest_setting);
  for (std::size_t at = 1; at < line.size(); ++at) {
    const bool starts_number =
        is_digit(line[at]) && std::string_view(",;\t|\" :=+").find(line[at - 1]) != none;
    if (!starts_number) continue;
    const std::size_t name_end = line.substr(0, at).find_last_not_of(",;\t|\" :=+") + 1;
    auto name = line.substr(0, name_end);
    name.remove_prefix(name.find_last_of(dividers) + 1);
    name.remove_prefix(std::min(name.find_first_not_of("#%/ "), name.size()));
    if (!names_a_rate(name)) continue;
    // A comma ends the number where commas divide this line's cells.
    const bool in_cells =
        line.substr(name_end, at - name_end).find(',') != none && line[at - 1] != '"';
    auto number = line.substr(at);
    number = number.substr(
        0, number.find_first_not_of(in_cells ? "0123456789.eE+-" : "0123456789.eE+-,"));
    number = number.substr(0, number.find_last_of("0123456789") + 1);
    const auto value = number_of(number, {!layout.has_decimal_commas, layout.has_decimal_commas});
    if (!value) continue;
    if (auto found = sampling_from(name, *value, unit_after(line.substr(at + number.size())))) {
      return found;
    }
  }
  return std::nullopt;
}

/// A name in one row of the header, with its value in the row below.
std::optional<Sampling> setting_below(const Row& names, const Row& values, const Layout& layout) {
  for (std::size_t column = 0; column < names.cells.size(); ++column) {
    if (names.kind(column) != CellKind::text || values.kind(column) != CellKind::number) continue;
    const auto value =
        number_of(values.cell(column), {!layout.has_decimal_commas, layout.has_decimal_commas});
    if (auto found = sampling_from(names.cells[column], value.value_or(0))) return found;
  }
  return std::nullopt;
}

}  // namespace

std::optional<Sampling> find_rate_setting(const Layout& layout) {
  const auto found_at = [](Sampling sampling, const Row& row) {
    sampling.origin += text(" in line {}", row.line);
    return sampling;
  };
  const auto& above = layout.preamble;
  for (std::size_t i = 0; i < above.size(); ++i) {
    auto found = setting_in(above[i].text, layout);
    if (!found && i > 0) found = setting_below(above[i - 1], above[i], layout);
    if (found) return found_at(*found, above[i]);
  }
  constexpr std::size_t most_rows_beside = 100;
  for (std::size_t i = 0; i < std::min(layout.data.size(), most_rows_beside); ++i) {
    const Row& row = layout.data[i];
    std::string beside;
    for (std::size_t column = 0; column < row.cells.size(); ++column) {
      if (layout.columns[column].kind == CellKind::text) beside += row.cells[column] + '\t';
    }
    if (const auto found = setting_in(beside, layout)) return found_at(*found, row);
  }
  return std::nullopt;
}

}  // namespace wingbeat::formats

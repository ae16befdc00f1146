#include "formats/table/units.hpp"

#include <utility>

#include "formats/rate_names.hpp"
#include "formats/text.hpp"

namespace wingbeat::formats {
namespace {

constexpr std::size_t longest_unit = 16;

std::optional<double> prefix_size(std::string_view prefix) {
  return look_up<double>(prefix, {{"p", 1e-12},
                                  {"n", 1e-9},
                                  {"u \xC2\xB5 \xCE\xBC \xB5", 1e-6},
                                  {"m", 1e-3},
                                  {"c", 1e-2},
                                  {"h", 1e2},
                                  {"k", 1e3},
                                  {"M", 1e6},
                                  {"G", 1e9}});
}

/// The base of a unit, and how many of those it is.
std::pair<std::string_view, double> split_prefix(std::string_view unit) {
  constexpr std::string_view bases =
      "V A W Hz Pa bar g m N Nm T F J Wh Vpp Vrms m/s Ohm ohm \xCE\xA9 \xE2\x84\xA6";
  if (const auto seconds = seconds_in(unit)) return {"s", *seconds};
  for (std::size_t length = 1; length <= 2 && length < unit.size(); ++length) {
    if (!is_one_of(unit.substr(length), bases)) continue;
    if (const auto size = prefix_size(unit.substr(0, length))) return {unit.substr(length), *size};
  }
  return {unit, 1};
}

}  // namespace

bool is_bracketed(std::string_view cell) {
  return (cell.starts_with('(') && cell.ends_with(')')) ||
         (cell.starts_with('[') && cell.ends_with(']'));
}

bool is_unit(std::string_view cell) {
  const std::string name = lower(cell);
  const auto numerator = cell.substr(0, cell.find('/'));
  const bool is_degrees = is_one_of(name.substr(0, 4), "degc degf degk") ||
                          name.starts_with("deg ") || name.starts_with("\xC2\xB0") ||
                          name.starts_with('\xB0');
  return is_bracketed(cell) || seconds_in(cell) || is_degrees ||
         is_one_of(lower(numerator),
                   "v mv uv \xC2\xB5v kv volt volts ma ua amp amps ampere w mw kw hz khz db dbm pa "
                   "kpa hpa mpa bar mbar psi mm cm km um meters rad deg degrees rpm kg mg kn nm "
                   "ohm ppm counts year years days unit units sequence ts rn % -") ||
         is_one_of(numerator, "A g m N K");
}

std::optional<Quantity> quantity_in(std::string_view cell) {
  constexpr std::string_view minus_sign = "\xE2\x88\x92";
  const std::size_t start = cell.starts_with(minus_sign) ? minus_sign.size() : 0;
  const auto end = cell.find_first_not_of("0123456789+-.,eE", start);
  if (end == npos) return std::nullopt;
  const auto number = cell.substr(0, cell.substr(0, end).find_last_not_of("eE") + 1);
  const auto unit = trim(cell.substr(number.size()));
  if (number.size() <= start || unit.empty() || unit.size() > longest_unit) return std::nullopt;
  const char first = static_cast<char>(unit[0] | 0x20);
  const bool is_word = ((first >= 'a' && first <= 'z') || first == '%' || (first & 0x80) != 0) &&
                       unit.find_first_of(" ,:=") == npos &&
                       (unit.find('/') != npos || !has_digit(unit));
  if (!is_word && !lower(unit).starts_with("deg ")) return std::nullopt;
  return Quantity{number, unit};
}

std::string_view base_unit(std::string_view unit) { return split_prefix(unit).first; }

std::optional<double> unit_ratio(std::string_view from, std::string_view to) {
  if (from == to) return 1;
  const auto [from_base, from_size] = split_prefix(from);
  const auto [to_base, to_size] = split_prefix(to);
  return from_base == to_base ? std::optional(from_size / to_size) : std::nullopt;
}

}  // namespace wingbeat::formats

#include "formats/table/stamps.hpp"

#include <algorithm>
#include <sstream>
#include <unordered_map>

#ifdef WINGBEAT_HAS_DATE
#include <date/date.h>
#endif

#include "formats/text.hpp"

namespace wingbeat::formats {
namespace {

using Days = decltype(Stamp::days);
using std::chrono::minutes;

/// Reads the whole of `raw` by a format like strptime's. `%z` sets `offset`.
template <class T>
std::optional<T> parse_as([[maybe_unused]] const std::string& raw,
                          [[maybe_unused]] const std::string& format,
                          [[maybe_unused]] minutes* offset = nullptr) {
#ifdef WINGBEAT_HAS_DATE
  thread_local std::istringstream stream;
  stream.clear();
  stream.str(raw);
  T value{};
  date::from_stream(stream, format.c_str(), value, static_cast<std::string*>(nullptr), offset);
  if (!stream.fail() && stream.rdbuf()->in_avail() <= 0) return value;
#endif
  return std::nullopt;
}

/// Calls `Read`, unless it has seen `raw` lately: rows share their dates, minutes and zones, and
/// the library is slow. The result is valid until the next call.
template <auto Read>
const auto& remembered(std::string_view raw) {
  constexpr std::size_t most = 4096;
  thread_local std::unordered_map<std::string, decltype(Read({}))> seen;
  if (seen.size() > most) seen.clear();
  const auto [entry, is_new] = seen.try_emplace(std::string(raw));
  if (is_new) entry->second = Read(entry->first);
  return entry->second;
}

/// The hours by which a named zone is ahead of UTC. Only changes of zone matter, so a name with
/// several meanings is harmless if it is an hour from its partner, as IST is from GMT and IDT.
std::optional<double> hours_ahead(std::string_view name) {
  return look_up<double>(name, {{"hst", -10},
                                {"akst hdt", -9},
                                {"pst akdt", -8},
                                {"mst pdt", -7},
                                {"cst mdt", -6},
                                {"est cdt", -5},
                                {"ast edt clt", -4},
                                {"nst", -3.5},
                                {"adt clst brt", -3},
                                {"ndt", -2.5},
                                {"brst", -2},
                                {"z ut utc gmt wet wez", 0},
                                {"cet met mez bst ist west wesz", 1},
                                {"eet cest mest mesz idt", 2},
                                {"eest msk", 3},
                                {"msd", 4},
                                {"awst", 8},
                                {"acst", 9.5},
                                {"aest", 10},
                                {"acdt", 10.5},
                                {"aedt", 11},
                                {"nzst", 12},
                                {"nzdt", 13}});
}

/// What follows the digits of a time.
struct TimeSuffix {
  std::optional<bool> is_afternoon;
  double seconds_ahead = 0;
  std::string unknown_zone;
};

std::optional<TimeSuffix> read_suffix(const std::string& raw) {
  const std::string lowered = lower(trim(raw));
  std::string_view zone = lowered;
  TimeSuffix suffix;
  if (zone.starts_with("am") || zone.starts_with("pm")) {
    suffix.is_afternoon = zone[0] == 'p';
    zone.remove_prefix(2);
  }
  const auto sign = std::min(zone.find_first_of("+-"), zone.size());
  const auto name = trim(zone.substr(0, sign));
  const auto is_letter = [](char c) { return c >= 'a' && c <= 'z'; };
  if (name.size() > 4 || !std::ranges::all_of(name, is_letter)) return std::nullopt;
  if (sign < zone.size()) {
    // The library reads an offset only as a part of a time, and overflows on a broken negative one.
    const std::string time = text("0+{}", zone.substr(sign + 1));
    minutes offset{};
    if (!parse_as<minutes>(time, "%H%Ez", &offset) && !parse_as<minutes>(time, "%H%z", &offset)) {
      return std::nullopt;
    }
    suffix.seconds_ahead = (zone[sign] == '-' ? -60.0 : 60.0) * static_cast<double>(offset.count());
  } else if (const auto hours = hours_ahead(name)) {
    suffix.seconds_ahead = 3600 * *hours;
  } else {
    suffix.unknown_zone = name;
  }
  return suffix;
}

std::optional<minutes> read_minutes(const std::string& raw) {
  return parse_as<minutes>(raw, raw.find(':') == npos ? "%M" : "%4H:%M");
}

bool read_time(std::string_view time, Stamp& stamp) {
  auto digits = leading(time, "0123456789:.,");
  const auto& suffix = remembered<read_suffix>(time.substr(digits.size()));
  std::optional<double> seconds = 0;
  // 12:34 is hours and minutes, but spreadsheets write minutes and seconds as 12:34.5.
  const auto colon = digits.rfind(':');
  if (digits.find(':') != colon || digits.find_first_of(".,") != npos) {
    std::string number(digits.substr(colon + 1));
    std::ranges::replace(number, ',', '.');
    seconds = to_double(number);
    digits = digits.substr(0, colon);
  }
  auto whole = remembered<read_minutes>(digits);
  if (!suffix || !whole || !seconds || *seconds >= 61) return false;
  constexpr minutes half_day(12 * 60);
  if (suffix->is_afternoon) *whole = (*whole % half_day) + (*suffix->is_afternoon * half_day);
  stamp.seconds = (60.0 * static_cast<double>(whole->count())) + *seconds - suffix->seconds_ahead;
  stamp.unknown_zone = suffix->unknown_zone;
  return true;
}

Days read_date(const std::string& raw) {
  // The shape has Y for four digits, n for one or two, and b for a word.
  std::string shape;
  std::string plain;
  const auto add = [&](std::string_view word) {
    shape += !is_digit(word[0]) ? 'b' : word.size() == 4 ? 'Y' : word.size() <= 2 ? 'n' : '?';
    plain.append(word) += ' ';
  };
  for (const std::string_view word : words(raw)) {
    const auto end = word.substr(std::max<std::size_t>(word.size(), 2) - 2);
    if (end[0] == 'q' && (word.size() == 2 || word.size() == 6) && is_one_of(end, "q1 q2 q3 q4")) {
      if (word.size() == 6) add(word.substr(0, 4));
      add(split("jan apr jul oct", ' ')[end[1] - '1']);
    } else if (is_digit(word[0]) || !is_one_of(word.substr(0, 3), "mon tue wed thu fri sat sun")) {
      add(word == "sept" ? "sep" : word);
    }
  }
  if (shape.find('b') == npos) {
    // One mark divides the numbers, and 2024.12 is no date.
    const char mark = *std::find_if_not(raw.c_str(), raw.c_str() + raw.size(), is_digit);
    const auto belongs = [&](char c) { return is_digit(c) || c == mark; };
    if (!std::ranges::all_of(raw, belongs) ||
        !is_one_of({&mark, 1}, shape.size() == 2 ? "- /" : "- / .")) {
      return {};
    }
  }
  const auto parse = [&](const std::string& format) {
    using std::chrono::sys_days;
    return shape.size() == 2 ? parse_as<sys_days>(plain + "1 ", format + " %d ")
                             : parse_as<sys_days>(plain, format + ' ');
  };
  if (shape == "nnY") return {parse("%d %m %Y"), parse("%m %d %Y"), {}};
  if (shape == "nnn" && is_digit(raw[raw.size() - 2])) {
    return {parse("%d %m %y"), parse("%m %d %y"), parse("%y %m %d")};
  }
  const auto format = look_up<const char*>(shape, {{"Ynn", "%Y %m %d"},
                                                   {"Ybn", "%Y %b %d"},
                                                   {"Ynb", "%Y %d %b"},
                                                   {"nbY", "%d %b %Y"},
                                                   {"nbn", "%d %b %y"},
                                                   {"bnY", "%b %d %Y"},
                                                   {"bnn", "%b %d %y"},
                                                   {"Yn", "%Y %m"},
                                                   {"nY", "%m %Y"},
                                                   {"Yb", "%Y %b"},
                                                   {"bY", "%b %Y"},
                                                   {"nb", "%y %b"},
                                                   {"bn", "%b %y"}});
  const auto day = format ? parse(*format) : std::nullopt;
  return {day, day, day};
}

}  // namespace

#ifdef WINGBEAT_HAS_DATE
const bool can_read_stamps = true;
#else
const bool can_read_stamps = false;
#endif

std::optional<Stamp> parse_stamp(std::string_view cell) {
  constexpr std::size_t longest_stamp = 64;
  if (cell.size() > longest_stamp || !has_digit(cell)) {
    return std::nullopt;
  }
  // Dates that were formatted for a locale may have no-break spaces.
  for (const std::string_view space : {"\xC2\xA0", "\xE2\x80\xAF"}) {
    const auto at = cell.find(space);
    if (at != npos) return parse_stamp(std::string(cell).replace(at, space.size(), " "));
  }
  Stamp stamp;
  if (auto time = cell.find(':'); time != npos) {
    while (time > 0 && is_digit(cell[time - 1])) --time;
    if (!read_time(cell.substr(time), stamp)) return std::nullopt;
    cell = cell.substr(0, time);
    cell = cell.substr(0, cell.find_last_not_of("T ,_") + 1);
    if (cell.empty()) return stamp;
  }
  stamp.days = remembered<read_date>(cell);
  return stamp.has_date() ? std::optional(stamp) : std::nullopt;
}

std::optional<Stamp> parse_stamp_or_digits(std::string_view cell) {
  if (cell.size() == 8 && std::ranges::all_of(cell, is_digit)) {
    return parse_stamp(text("{}-{}-{}", cell.substr(0, 4), cell.substr(4, 2), cell.substr(6)));
  }
  return parse_stamp(cell);
}

std::optional<double> time_of_day(std::string_view cell) {
  std::string time(cell);
  if (std::ranges::count(cell, '.') == 2 && cell.size() <= 8) {
    std::ranges::replace(time, '.', ':');
    if (to_integer(cell.substr(0, cell.find('.'))) > 24) return std::nullopt;
  }
  if (time.find(':') == npos) return std::nullopt;
  const auto stamp = parse_stamp(time);
  return stamp && !stamp->has_date() ? stamp->seconds : std::nullopt;
}

}  // namespace wingbeat::formats

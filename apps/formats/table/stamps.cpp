#include "formats/table/stamps.hpp"

#include <algorithm>
#include <chrono>
#include <string>
#include <vector>

#include "formats/text.hpp"

namespace wingbeat::formats {
namespace {

constexpr auto none = std::string_view::npos;

/// A number of up to four digits, or -1.
int small_number(std::string_view digits) {
  const bool sound =
      !digits.empty() && digits.size() <= 4 && std::all_of(digits.begin(), digits.end(), is_digit);
  return sound ? static_cast<int>(to_integer(digits).value_or(-1)) : -1;
}

/// From 1, or 0 for another word.
int month_named(std::string_view word) {
  const auto names = split(
      "january february march april may june july august september october november december", ' ');
  for (int month = 0; month < 12 && word.size() >= 3; ++month) {
    if (names[month].starts_with(word)) return month + 1;
  }
  return 0;
}

/// The seconds that a zone is ahead of UTC. A zone that has only a name counts as UTC.
std::optional<double> read_offset(std::string_view zone) {
  const auto sign = zone.find_first_of("+-");
  const auto name = trim(zone.substr(0, sign));
  if (name.size() > 4 || name.find_first_not_of("abcdefghijklmnopqrstuvwxyz") != none) {
    return std::nullopt;
  }
  if (sign == none) return 0;
  std::string digits(zone.substr(sign + 1));
  std::erase(digits, ':');
  const int value = small_number(digits);
  if (value < 0) return std::nullopt;
  const int minutes = digits.size() <= 2 ? 60 * value : (60 * (value / 100)) + (value % 100);
  return (zone[sign] == '-' ? -60 : 60) * minutes;
}

std::optional<double> read_time(std::string_view time) {
  const auto end = std::min(time.find_first_not_of("0123456789:.,"), time.size());
  std::string digits(time.substr(0, end));
  std::replace(digits.begin(), digits.end(), ',', '.');
  auto parts = split(digits, ':');
  // Spreadsheets write minutes and seconds as 12:34.5.
  if (parts.size() == 2)
    parts.insert(parts[1].find('.') != none ? parts.begin() : parts.end(), "0");
  if (parts.size() != 3) return std::nullopt;
  int hours = small_number(parts[0]);
  const int minutes = small_number(parts[1]);
  const double seconds = to_double(parts[2]).value_or(-1);
  if (hours < 0 || minutes < 0 || minutes > 59 || seconds < 0 || seconds >= 61) return std::nullopt;
  const std::string tail = lower(trim(time.substr(end)));
  std::string_view zone = tail;
  if (zone.starts_with("am") || zone.starts_with("pm")) {
    hours = (hours % 12) + (zone[0] == 'p' ? 12 : 0);
    zone.remove_prefix(2);
  }
  const auto offset = read_offset(zone);
  if (!offset) return std::nullopt;
  return (3600.0 * hours) + (60.0 * minutes) + seconds - *offset;
}

bool read_date_in_words(std::string_view date, Stamp& stamp) {
  int month = 0;
  std::vector<std::string> numbers;
  for (const auto& word : words(date)) {
    if (word.size() == 6 && word[4] == 'q' && word[5] >= '1' && word[5] <= '4') {
      numbers.push_back(word.substr(0, 4));
      month = (3 * (word[5] - '1')) + 1;
    } else if (is_one_of(word, "q1 q2 q3 q4")) {
      month = (3 * (word[1] - '1')) + 1;
    } else if (small_number(word) >= 0) {
      numbers.push_back(word);
    } else if (month == 0 && month_named(word) > 0) {
      month = month_named(word);
    } else if (!is_one_of(word.substr(0, 3), "mon tue wed thu fri sat sun")) {
      return false;
    }
  }
  if (month == 0 || numbers.empty() || numbers.size() > 2) return false;
  if (numbers.size() == 1) numbers.insert(numbers.begin(), "1");
  if (numbers[0].size() == 4) std::swap(numbers[0], numbers[1]);
  stamp.fields = {small_number(numbers[1]), month, small_number(numbers[0])};
  stamp.order_is_known = true;
  return true;
}

bool read_date(std::string_view date, Stamp& stamp) {
  if (date.find_first_not_of("0123456789-/.") != none) return read_date_in_words(date, stamp);
  const auto mark = date.find_first_of("-/.");
  if (mark == none) return false;
  auto parts = split(date, date[mark]);
  if (parts.size() == 2 && date[mark] != '.') {
    if (parts[1].size() == 4) std::swap(parts[0], parts[1]);
    if (parts[0].size() == 4) parts.emplace_back("1");
  }
  const auto bad = [](std::string_view part) { return small_number(part) < 0 || part.size() == 3; };
  if (parts.size() != 3 || std::any_of(parts.begin(), parts.end(), bad) || parts[1].size() > 2) {
    return false;
  }
  stamp.fields = {small_number(parts[0]), small_number(parts[1]), small_number(parts[2])};
  stamp.order_is_known = parts[0].size() == 4;
  return stamp.order_is_known || parts[2].size() > 1;
}

std::chrono::year_month_day calendar_day(const Date& date) {
  return std::chrono::year(date.year) / date.month / date.day;
}

}  // namespace

long Date::days() const {
  return std::chrono::sys_days(calendar_day(*this)).time_since_epoch().count();
}

std::optional<Date> Stamp::date(std::string_view order) const {
  if (!fields) return std::nullopt;
  if (order_is_known) order = "ymd";
  Date date{(*fields)[order.find('y')], (*fields)[order.find('m')], (*fields)[order.find('d')]};
  if (date.year < 100) date.year += date.year < 69 ? 2000 : 1900;  // As POSIX has it.
  if (date.month > 12 || date.day > 31 || !calendar_day(date).ok()) return std::nullopt;
  return date;
}

std::optional<Stamp> parse_stamp(std::string_view cell) {
  constexpr std::size_t longest_stamp = 64;
  if (cell.size() > longest_stamp || std::none_of(cell.begin(), cell.end(), is_digit)) {
    return std::nullopt;
  }
  Stamp stamp;
  auto time = cell.find(':');
  if (time != none) {
    while (time > 0 && is_digit(cell[time - 1])) --time;
    stamp.seconds = read_time(cell.substr(time));
    if (!stamp.seconds) return std::nullopt;
    cell = cell.substr(0, time);
    cell = cell.substr(0, cell.find_last_not_of("T ,_") + 1);
    if (cell.empty()) return stamp;
  }
  if (!read_date(cell, stamp)) return std::nullopt;
  return stamp;
}

}  // namespace wingbeat::formats

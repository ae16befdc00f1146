#define FMT_HEADER_ONLY
#include "formats/text.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <cmath>
#include <system_error>

#include <fmt/format.h>

namespace wingbeat::formats {
namespace {

/// Takes one character off the front of `raw`.
char32_t take_character(std::string_view& raw) {
  const auto lead = static_cast<unsigned char>(raw[0]);
  const std::size_t length = lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : lead >= 0xC0 ? 2 : 1;
  constexpr std::array<char32_t, 5> smallest{0, 0, 0x80, 0x800, 0x10000};
  char32_t code = lead & (0xFFU >> (length + 1));
  bool valid = length > 1 && length <= raw.size() && lead < 0xF8;
  for (std::size_t i = 1; valid && i < length; ++i) {
    const auto next = static_cast<unsigned char>(raw[i]);
    valid = (next & 0xC0) == 0x80;
    code = (code << 6) | (next & 0x3FU);
  }
  valid = valid && code >= smallest[length] && code <= 0x10FFFF && (code >> 11) != (0xD800 >> 11);
  raw.remove_prefix(valid ? length : 1);
  return valid ? code : lead;
}

template <class T>
std::optional<T> to_number(std::string_view raw) {
  if (raw.size() > 1 && raw[0] == '+' && raw[1] != '-') raw.remove_prefix(1);
  T value{};
  const char* const end = raw.data() + raw.size();
  const auto result = std::from_chars(raw.data(), end, value);
  if (result.ec != std::errc{} || result.ptr != end) return std::nullopt;
  return value;
}

}  // namespace

std::string render(fmt::string_view pattern, fmt::format_args arguments) {
  return fmt::vformat(pattern, arguments);
}

void append_utf8(std::string& out, char32_t code_point) {
  const int tail = code_point < 0x80 ? 0 : code_point < 0x800 ? 1 : code_point < 0x10000 ? 2 : 3;
  constexpr std::array<char32_t, 4> lead{0, 0xC0, 0xE0, 0xF0};
  out += static_cast<char>(lead[tail] | (code_point >> (6 * tail)));
  for (int i = tail - 1; i >= 0; --i) {
    out += static_cast<char>(0x80 | ((code_point >> (6 * i)) & 0x3F));
  }
}

std::string printable(std::string_view raw) {
  std::string out;
  while (!raw.empty()) {
    const char32_t c = take_character(raw);
    const bool control = c < 0x20 || (c >= 0x7F && c < 0xA0) || (c >= 0x2028 && c <= 0x202E);
    const bool noncharacter = (c & 0xFFFE) == 0xFFFE || (c >= 0xFDD0 && c <= 0xFDEF);
    append_utf8(out, control || noncharacter ? U' ' : c);
  }
  return out;
}

std::string quote(std::string_view raw) {
  constexpr int most = 40;
  std::string_view rest = raw;
  for (int i = 0; i < most && !rest.empty(); ++i) take_character(rest);
  return text("'{}{}'", printable(raw.substr(0, raw.size() - rest.size())),
              rest.empty() ? "" : "...");
}

std::string_view trim(std::string_view raw) {
  constexpr std::string_view no_break_space = "\xC2\xA0";
  const auto blank = [](char c) { return c == ' ' || (c >= '\t' && c <= '\r') || c == '\0'; };
  while (!raw.empty() && (blank(raw.front()) || raw.starts_with(no_break_space))) {
    raw.remove_prefix(blank(raw.front()) ? 1 : 2);
  }
  while (!raw.empty() && (blank(raw.back()) || raw.ends_with(no_break_space))) {
    raw.remove_suffix(blank(raw.back()) ? 1 : 2);
  }
  return raw;
}

std::string lower(std::string_view raw) {
  std::string out(raw);
  for (char& c : out) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return out;
}

std::vector<std::string> words(std::string_view raw) {
  std::vector<std::string> found;
  bool inside = false;
  for (const char c : lower(raw)) {
    const bool letter = (c >= 'a' && c <= 'z') || is_digit(c) || (c & 0x80) != 0;
    if (letter && !inside) found.emplace_back();
    if (letter) found.back() += c;
    inside = letter;
  }
  return found;
}

std::vector<std::string_view> split(std::string_view raw, char separator) {
  std::vector<std::string_view> parts;
  for (;;) {
    const auto end = raw.find(separator);
    parts.push_back(raw.substr(0, end));
    if (end == std::string_view::npos) return parts;
    raw.remove_prefix(end + 1);
  }
}

std::string join(const std::vector<std::string>& items, std::string_view separator,
                 std::size_t most) {
  std::string out;
  for (std::size_t i = 0; i < std::min(items.size(), most); ++i) {
    if (i > 0) out += separator;
    out += items[i];
  }
  if (items.size() > most) out += text(" and {} more", items.size() - most);
  return out;
}

bool is_one_of(std::string_view word, std::string_view list) {
  while (!list.empty()) {
    const auto end = std::min(list.find(' '), list.size());
    if (list.substr(0, end) == word) return true;
    list.remove_prefix(std::min(end + 1, list.size()));
  }
  return false;
}

std::optional<Extent> to_integer(std::string_view raw) { return to_number<Extent>(raw); }

std::optional<double> to_double(std::string_view raw) {
  const auto value = to_number<double>(raw);
  return value && std::isfinite(*value) ? value : std::nullopt;
}

std::string shape_text(const std::vector<Extent>& shape) {
  std::string out;
  for (const Extent extent : shape) out += text("{}{}", out.empty() ? "" : " x ", extent);
  return out;
}

std::string bytes_text(double bytes) {
  constexpr std::array units{"bytes", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  std::size_t unit = 0;
  for (; bytes >= 1024 && unit + 1 < units.size(); ++unit) bytes /= 1024;
  return text("{:.4g} {}", bytes, units[unit]);
}

std::string seconds_text(double seconds) {
  struct Unit {
    double from;
    double size;
    const char* name;
  };
  constexpr std::array<Unit, 7> units{{{172800, 86400, "d"},
                                       {7200, 3600, "h"},
                                       {120, 60, "min"},
                                       {1, 1, "s"},
                                       {1e-3, 1e-3, "ms"},
                                       {1e-6, 1e-6, "us"},
                                       {0, 1e-9, "ns"}}};
  for (const Unit& unit : units) {
    if (seconds >= unit.from) return text("{:.4g} {}", seconds / unit.size, unit.name);
  }
  return text("{:.4g} s", seconds);
}

std::string count_text(Extent count, std::string_view noun) {
  return text("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string system_error_text() { return std::generic_category().message(errno); }

}  // namespace wingbeat::formats

#define FMT_HEADER_ONLY
#include "formats/text.hpp"

#include <iconv.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <cmath>
#include <system_error>

#include <fmt/format.h>

#include "system/text.hpp"

namespace wingbeat::formats {
namespace {

/// Converts by iconv. Where `raw` is not valid, `replace` takes some off its front, and returns a
/// character to put in its place.
template <class String, class Replace>
String recode(std::string_view raw, const char* from, const char* to, Replace replace) {
  String out(raw.size(), 0);  // No conversion here gives more characters than it takes bytes.
  iconv_t converter = iconv_open(to, from);
  if (reinterpret_cast<std::intptr_t>(converter) == -1) fail("this system cannot read {}", from);
  auto* end = out.data();
  while (!raw.empty()) {
    char* input = const_cast<char*>(raw.data());
    char* output = reinterpret_cast<char*>(end);
    std::size_t left = raw.size();
    std::size_t room = (out.data() + out.size() - end) * sizeof *end;
    iconv(converter, &input, &left, &output, &room);
    end = reinterpret_cast<decltype(end)>(output);
    raw = {input, left};
    if (!raw.empty()) *end++ = replace(raw);
  }
  iconv_close(converter);
  out.resize(end - out.data());
  return out;
}

std::string to_utf8(std::wstring_view characters) {
  const std::string_view raw(reinterpret_cast<const char*>(characters.data()),
                             characters.size() * sizeof(wchar_t));
  return recode<std::string>(raw, "WCHAR_T", "UTF-8", [](std::string_view& rest) {
    rest.remove_prefix(sizeof(wchar_t));
    return '?';
  });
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

std::string from_utf16(std::string_view raw, bool big_endian) {
  const char* const encoding = big_endian ? "UTF-16BE" : "UTF-16LE";
  return to_utf8(recode<std::wstring>(raw, encoding, "WCHAR_T", [](std::string_view& rest) {
    rest.remove_prefix(std::min<std::size_t>(2, rest.size()));
    return L'\uFFFD';
  }));
}

std::string printable(std::string_view raw) {
  if (std::ranges::all_of(raw, [](char c) { return c >= ' ' && c <= '~'; })) {
    return std::string(raw);
  }
  auto characters = recode<std::wstring>(raw, "UTF-8", "WCHAR_T", [](std::string_view& rest) {
    const wchar_t latin_1 = static_cast<unsigned char>(rest[0]);
    rest.remove_prefix(1);
    return latin_1;
  });
  for (wchar_t& c : characters) {
    const bool control = c < 0x20 || (c >= 0x7F && c < 0xA0) || (c >= 0x2028 && c <= 0x202E);
    const bool noncharacter = (c & 0xFFFE) == 0xFFFE || (c >= 0xFDD0 && c <= 0xFDEF);
    if (control || noncharacter || c > 0x10FFFF) c = L' ';
  }
  return to_utf8(characters);
}

std::string quote(std::string_view raw) {
  constexpr int most = 40;
  std::string start = printable(raw.substr(0, 4 * (most + 1)));
  int count = 0;
  const auto cut =
      std::ranges::find_if(start, [&](char c) { return (c & 0xC0) != 0x80 && ++count > most; });
  if (cut != start.end()) start.replace(cut, start.end(), "...");
  return text("'{}'", start);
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

std::string key_of(std::string_view raw) { return join(words(raw), ""); }

std::string_view leading(std::string_view raw, std::string_view allowed) {
  return raw.substr(0, raw.find_first_not_of(allowed));
}

std::vector<std::string_view> split(std::string_view raw, char separator) {
  std::vector<std::string_view> parts;
  for (;;) {
    const auto end = raw.find(separator);
    parts.push_back(raw.substr(0, end));
    if (end == npos) return parts;
    raw.remove_prefix(end + 1);
  }
}

std::string join(const std::vector<std::string>& items, std::string_view separator,
                 std::size_t most) {
  if (items.size() <= most) return system::join(items, separator);
  const std::vector first(items.data(), items.data() + most);
  return text("{} and {} more", system::join(first, separator), items.size() - most);
}

bool is_one_of(std::string_view word, std::string_view list) {
  while (!list.empty()) {
    const auto end = std::min(list.find(' '), list.size());
    if (list.substr(0, end) == word) return true;
    list.remove_prefix(std::min(end + 1, list.size()));
  }
  return false;
}

bool has_word(std::string_view raw, std::string_view list) {
  const auto parts = words(raw);
  return std::ranges::any_of(parts, [&](const auto& w) { return is_one_of(w, list); });
}

bool has_digit(std::string_view raw) { return std::ranges::any_of(raw, is_digit); }

std::string extension(std::string_view path) {
  const auto dot = path.find_last_of("./");
  return dot == npos || path[dot] == '/' ? "" : lower(path.substr(dot + 1));
}

std::optional<Extent> to_integer(std::string_view raw) { return to_number<Extent>(raw); }

std::optional<double> to_double(std::string_view raw) {
  const auto value = to_number<double>(raw);
  return value && std::isfinite(*value) ? value : std::nullopt;
}

std::string shape_text(const std::vector<Extent>& shape) { return system::join(shape, " x "); }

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

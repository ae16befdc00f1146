#pragma once

// Small tools for messages and for text that comes from files.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include <wingbeat/error.hpp>

namespace wingbeat::formats {

inline constexpr auto npos = std::string_view::npos;

/// The one place where fmt's formatting code is compiled, so the program needs no libfmt to run.
std::string render(fmt::string_view pattern, fmt::format_args arguments);

template <class... Args>
std::string text(fmt::format_string<const Args&...> pattern, const Args&... arguments) {
  return render(pattern, fmt::make_format_args(arguments...));
}

/// Reports a file that cannot be read or written. Whoever knows the file's name adds it.
template <class... Args>
[[noreturn]] void fail(fmt::format_string<const Args&...> pattern, const Args&... arguments) {
  throw IoError(render(pattern, fmt::make_format_args(arguments...)));
}

/// Valid UTF-8 on one line, with no control characters. Stray bytes are read as Latin-1.
std::string printable(std::string_view raw);
/// The printable start of `raw` in quotes, for a message.
std::string quote(std::string_view raw);
/// As UTF-8. A stray half of a surrogate pair is read as U+FFFD.
std::string from_utf16(std::string_view raw, bool big_endian);

/// Without the spaces, NULs and no-break spaces at either end.
std::string_view trim(std::string_view raw);
std::string lower(std::string_view raw);
/// The runs of letters and digits in lower case: "Sample_Rate (Hz)" has sample, rate and hz.
std::vector<std::string> words(std::string_view raw);
/// The `words` run together, by which names are compared: "sampleratehz".
std::string key_of(std::string_view raw);
/// The start of `raw`, as far as it consists of `allowed`.
std::string_view leading(std::string_view raw, std::string_view allowed);
std::vector<std::string_view> split(std::string_view raw, char separator);
/// Joins the first `most` items, and counts the others.
std::string join(const std::vector<std::string>& items, std::string_view separator = ", ",
                 std::size_t most = SIZE_MAX);
/// Whether `word` is in `list`, whose entries are separated by spaces.
bool is_one_of(std::string_view word, std::string_view list);
/// The value that goes with the first such list to hold `word`.
template <class T>
std::optional<T> look_up(std::string_view word,
                         std::initializer_list<std::pair<std::string_view, T>> table) {
  for (const auto& [list, value] : table) {
    if (is_one_of(word, list)) return value;
  }
  return std::nullopt;
}
/// Whether any of the `words` of `raw` is in such a list.
bool has_word(std::string_view raw, std::string_view list);
constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool has_digit(std::string_view raw);
/// The ending of a file's name in lower case, without the dot.
std::string extension(std::string_view path);

/// These read the whole of `raw`, in any locale. A double is finite.
std::optional<Extent> to_integer(std::string_view raw);
std::optional<double> to_double(std::string_view raw);

/// "512 x 512"
std::string shape_text(const std::vector<Extent>& shape);
/// "1.5 GiB"
std::string bytes_text(double bytes);
/// "23.99 h"
std::string seconds_text(double seconds);
/// "1 row", "2 rows"
std::string count_text(Extent count, std::string_view noun);
/// The system's words for `errno`.
std::string system_error_text();

}  // namespace wingbeat::formats

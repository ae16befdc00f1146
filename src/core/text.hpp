#pragma once

#include <charconv>
#include <concepts>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace wingbeat::core {

inline void append(std::string& text, std::string_view piece) { text += piece; }

template <std::integral Integer>
void append(std::string& text, Integer number) {
  text += std::to_string(number);
}

/// Strings and integers, one after another, whatever the locale.
template <class... Pieces>
std::string concat(const Pieces&... pieces) {
  std::string text;
  (append(text, pieces), ...);
  return text;
}

template <class Item>
std::string join(const std::vector<Item>& items, std::string_view separator) {
  std::string text;
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (i > 0) text += separator;
    append(text, items[i]);
  }
  return text;
}

/// The pieces between separators, empty ones too.
std::vector<std::string_view> split(std::string_view text, char separator);

/// The number, if that is all of `text` and it fits.
template <std::integral Integer>
std::optional<Integer> parse_integer(std::string_view text) {
  Integer number = 0;
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, number);
  if (error != std::errc() || stop != end) return std::nullopt;
  return number;
}

/// A user's text for a message: in quotes, with control characters spelled out, and cut if long.
std::string quote(std::string_view text);

/// "512 B", "1.5 MiB".
std::string format_bytes(std::size_t bytes);

}  // namespace wingbeat::core

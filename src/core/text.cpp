#include "core/text.hpp"

#include <array>
#include <cmath>

namespace wingbeat::core {

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  for (;;) {
    const std::size_t end = text.find(separator);
    pieces.push_back(text.substr(0, end));
    if (end == std::string_view::npos) return pieces;
    text.remove_prefix(end + 1);
  }
}

std::string quote(std::string_view text) {
  constexpr std::size_t longest = 400;
  constexpr std::string_view digits = "0123456789abcdef";
  std::string quoted = "'";
  for (const char character : text.substr(0, longest)) {
    const auto code = static_cast<unsigned char>(character);
    if (code >= 0x20 && code != 0x7f) {
      quoted += character;
    } else {
      quoted += {'\\', 'x', digits[code / 16], digits[code % 16]};
    }
  }
  return quoted + (text.size() > longest ? "...'" : "'");
}

std::string format_bytes(std::size_t bytes) {
  constexpr std::array units{"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  auto amount = static_cast<double>(bytes);
  std::size_t unit = 0;
  for (; amount >= 1024; ++unit) amount /= 1024;
  const long long tenths = std::llround(amount * 10);
  if (tenths % 10 == 0) return concat(tenths / 10, " ", units[unit]);
  return concat(tenths / 10, ".", tenths % 10, " ", units[unit]);
}

}  // namespace wingbeat::core
